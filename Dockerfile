# One image for the worker, the sandbox and the panel. It also builds with Docker's classic builder.

# The full image brings git and ssh. The default box image starts from it too, so it is pulled once.
ARG NODE_IMAGE=node:24.21.0-trixie

FROM ${NODE_IMAGE} AS runtime
# The worker needs git-lfs to reach a Git LFS server. Without Debian's packages, `doctor` says that it is missing.
RUN command -v git-lfs || { apt-get update && apt-get install -y --no-install-recommends git-lfs && rm -rf /var/lib/apt/lists/*; } || true
COPY docker/git-as-owner /usr/local/bin/git
# Mounted repositories belong to users of the host, which git would take for a danger.
RUN chmod 755 /usr/local/bin/git \
 && git config --system safe.directory '*' \
 && ln -s /app/dist/cli.js /usr/local/bin/beeverforge
ENV BEEVERFORGE_HOME=/data BEEVERFORGE_SECRETS_DIR=/secrets BEEVERFORGE_HOST=0.0.0.0
WORKDIR /app
ENTRYPOINT []
CMD ["beeverforge", "--help"]

# Takes a tree that was built outside, and downloads no npm package. The classic builder runs every stage above
# its target, so this one has to stay above `build`.
FROM runtime AS prebuilt
COPY . /app

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json /app/
# The optional packages are the embedded Postgres and native add-ons, which compose does not use.
RUN cd /app && npm ci --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The panel does not run as root, and a checkout may be closed to other users.
RUN npm run build && cp -r dist docker /app && chmod -R a+rX /app/dist /app/package.json

FROM runtime
COPY --from=build /app /app
