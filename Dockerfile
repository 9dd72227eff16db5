# docs/deployment.md says how to run this image.
FROM debian:12-slim AS build
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates gcc libc6-dev libmariadb-dev pkg-config python3-dev python3-venv
WORKDIR /source
COPY requirements.txt requirements-mysql.txt ./
RUN python3 -m venv /opt/docflow \
    && /opt/docflow/bin/pip install --no-cache-dir --requirement requirements-mysql.txt
COPY . .
RUN /opt/docflow/bin/pip install --no-cache-dir --no-deps . \
    && DOCFLOW_SPACY_MODELS=/opt/docflow/share/spacy /opt/docflow/bin/docflow models install spacy

FROM debian:12-slim
# Debian's names for Tesseract's language files, such as spa or chi-sim.
ARG LANGUAGES="eng fra deu"
# For Office files and mail. The first three have the widths of Microsoft's usual fonts.
ARG FONTS="fonts-liberation fonts-crosextra-carlito fonts-crosextra-caladea fonts-dejavu-core \
    fonts-noto-core fonts-noto-cjk"
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates libmariadb3 python3 tini $(printf 'tesseract-ocr-%s ' $LANGUAGES) \
        libreoffice-writer-nogui libreoffice-calc-nogui libreoffice-impress-nogui libseccomp2 \
        $FONTS \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --no-create-home docflow \
    && install --directory --owner docflow --group docflow --mode 700 /data
COPY --from=build /opt/docflow /opt/docflow
ENV PATH=/opt/docflow/bin:$PATH HOME=/data DOCFLOW_DATA_DIR=/data DOCFLOW_BIND=0.0.0.0:8085
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8085
# tini reaps the engines that a killed worker leaves behind.
ENTRYPOINT ["tini", "--", "docflow"]
CMD ["serve"]
