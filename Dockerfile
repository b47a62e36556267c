FROM rust:1.96-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo install --locked --path server --root /built

FROM debian:bookworm-slim
# Root certificates for the systems that it calls, and curl for the health check.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 --user-group plure \
    && install --directory --owner plure --group plure --mode 700 /var/lib/plure
COPY --from=build /built/bin/plure /usr/local/bin/plure
USER 10001
ENV PLURE_ADDR=0.0.0.0:3000 PLURE_DATA_DIR=/var/lib/plure PLURE_LOG_FORMAT=json
VOLUME /var/lib/plure
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:3000/readyz"]
ENTRYPOINT ["plure"]
CMD ["serve"]
