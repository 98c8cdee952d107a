# Adds locmend to the image that your tests run in, since healing runs them again:
#
#   docker build --build-arg BASE=your-test-image --tag ui-tests .
#
# BASE has to be Debian 12, Ubuntu 24.04 or later. The default has no browser, and serves for triage and merge.
ARG BASE=debian:bookworm-slim

FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /built

FROM ${BASE}
# The versions are those of whichever system BASE is.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /built/bin/locmend /usr/local/bin/locmend
# No entry point, since CI systems start a shell in the image.
CMD ["locmend", "--help"]
