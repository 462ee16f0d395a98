# The default image for boxes. The sandbox builds it on first use, with Docker's classic builder.
ARG NODE_IMAGE=node:24.21.0-trixie
ARG UV_IMAGE=astral/uv:0.13.7

FROM ${UV_IMAGE} AS uv

# The full Node image brings git, gcc, make, Python and a user with id 1000, which boxes run as.
FROM ${NODE_IMAGE}
COPY --from=uv /uv /uvx /usr/local/bin/
# A box has its Git LFS files without git-lfs, which is only for a project's own `git lfs` commands.
RUN command -v git-lfs || { apt-get update && apt-get install -y --no-install-recommends git-lfs && rm -rf /var/lib/apt/lists/*; } || true
RUN corepack enable \
 && ln -sf "$(command -v python3)" /usr/local/bin/python \
 && git --version && cc --version && python --version && uv --version
ENV COREPACK_ENABLE_DOWNLOAD_PROMPT=0 UV_LINK_MODE=copy
