# From the repository's root: docker build --file deploy/Dockerfile --tag polydrift:0.1.0 .
FROM python:3.11.13-slim-bookworm AS base
ENV PATH=/opt/polydrift/bin:$PATH

FROM base AS build
ARG EXTRAS=s3,delta,stem
WORKDIR /source
COPY . .
RUN python -m venv /opt/polydrift \
    && pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]"

FROM base
# Any other user finds the caches too.
ENV HOME=/home/polydrift NUMBA_CACHE_DIR=/var/cache/polydrift
# A mounted checkout belongs to a user of the host, and git would refuse to read it.
RUN apt-get update && apt-get install --yes --no-install-recommends git \
    && rm -r /var/lib/apt/lists/* \
    && git config --system safe.directory '*' \
    && useradd --uid 10001 --create-home polydrift \
    && chmod 755 /home/polydrift \
    && install --directory --owner polydrift "$NUMBA_CACHE_DIR"
COPY --from=build /opt/polydrift /opt/polydrift
COPY deploy/dask.yaml /etc/dask/polydrift.yaml
COPY deploy/compile_kernels.sh /opt/polydrift/
USER 10001
WORKDIR /home/polydrift
RUN sh /opt/polydrift/compile_kernels.sh
CMD ["polydrift", "--help"]
