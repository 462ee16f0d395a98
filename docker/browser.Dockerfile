# The browser that takes pictures of previews where the toolbox's does not run, as on arm64.
# The sandbox builds it on first use, from the image that the default box image has pulled already.
ARG NODE_IMAGE=node:24.21.0-trixie

FROM ${NODE_IMAGE}
RUN apt-get update \
 && apt-get install -y --no-install-recommends chromium fonts-open-sans fonts-noto-color-emoji \
 && rm -rf /var/lib/apt/lists/*
