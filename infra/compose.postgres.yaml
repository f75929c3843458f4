# An API node and two workers on PostgreSQL and Redis. See docs/deployment.md.
name: drawledger-postgres

x-ledger: &ledger
  DRAWLEDGER_LEDGER: postgres://drawledger@postgres/drawledger
  PGPASSWORD: ${POSTGRES_PASSWORD:?make one with openssl rand -hex 32}

services:
  api:
    extends: { file: compose.common.yaml, service: api }
    environment: *ledger
    volumes: ['read-models:/data']
    depends_on:
      postgres: { condition: service_healthy }

  worker:
    extends: { file: compose.common.yaml, service: worker }
    environment: *ledger
    # The first API node creates the ledger.
    depends_on:
      api: { condition: service_healthy }
      redis: { condition: service_healthy }

  redis:
    extends: { file: compose.common.yaml, service: redis }

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: drawledger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: ['log:/var/lib/postgresql/data']
    restart: unless-stopped
    # Over TCP, since the server that sets up a new database listens only on its socket.
    healthcheck: { test: [CMD, pg_isready, --host, 127.0.0.1, --username, drawledger], interval: 5s, retries: 12 }

volumes:
  log:
  read-models:
