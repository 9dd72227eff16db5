# docflow with MariaDB. It needs DATABASE_PASSWORD in deploy/.env: see docs/deployment.md.
name: docflow

x-docflow: &docflow
  build: ..
  restart: unless-stopped
  env_file: .env
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy
  environment:
    DATABASE_URL: mysql://docflow:${DATABASE_PASSWORD:?put it in deploy/.env}@database/docflow

services:
  web:
    <<: *docflow
    ports:
      - 127.0.0.1:8085:8085
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as web; web.urlopen("http://localhost:8085/healthz")
      start_period: 60s

  # `web` has workers of its own. For more: docker compose up --scale worker=2
  worker:
    <<: *docflow
    command: worker
    scale: 0

  database:
    image: mariadb:10.11
    restart: unless-stopped
    volumes:
      - database:/var/lib/mysql
    environment:
      MARIADB_DATABASE: docflow
      MARIADB_USER: docflow
      MARIADB_PASSWORD: ${DATABASE_PASSWORD}
      MARIADB_RANDOM_ROOT_PASSWORD: "yes"
    healthcheck:
      test: [CMD, healthcheck.sh, --connect, --innodb_initialized]
      interval: 5s
      start_period: 60s

volumes:
  data:
  database:
