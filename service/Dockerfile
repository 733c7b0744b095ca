# Build from the project's root: docker build -f service/Dockerfile .
FROM python:3.12-slim AS service
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1
WORKDIR /build
COPY service/requirements.txt service/
RUN pip install -r service/requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY service/comfortd service/comfortd
COPY training training
COPY models models
RUN pip install --no-deps .
# A new named volume starts as a copy of this folder, so it holds the shipped bundle.
RUN useradd --uid 10001 --create-home comfortd \
    && mkdir /data && cp -r models /data/models && chown -R comfortd /data
USER 10001
WORKDIR /data
ENV COMFORTD_HOST=0.0.0.0 COMFORTD_MODELS=/data/models
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s CMD ["comfortd", "health"]
CMD ["comfortd", "serve"]

FROM service AS training
USER root
RUN pip install "/build[train]"
USER 10001
HEALTHCHECK NONE
ENTRYPOINT ["comfortd-train"]
CMD ["all", "--out", "/data/models"]

# The last stage is what a build without --target gives.
FROM service
