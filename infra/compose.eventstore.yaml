# An API node and two workers on EventStoreDB and Redis. See docs/deployment.md.
name: drawledger-eventstore

x-ledger: &ledger
  DRAWLEDGER_LEDGER: esdb://eventstore:2113?tls=false

services:
  api:
    extends: { file: compose.common.yaml, service: api }
    environment: *ledger
    volumes: ['read-models:/data']
    depends_on:
      eventstore: { condition: service_healthy }

  worker:
    extends: { file: compose.common.yaml, service: worker }
    environment: *ledger
    # The first API node creates the ledger.
    depends_on:
      api: { condition: service_healthy }
      redis: { condition: service_healthy }

  redis:
    extends: { file: compose.common.yaml, service: redis }

  eventstore:
    image: eventstore/eventstore:24.10.0-bookworm-slim
    environment:
      # No TLS and no password, so its port must stay unpublished.
      EVENTSTORE_INSECURE: 'true'
    volumes: ['log:/var/lib/eventstore']
    restart: unless-stopped
    healthcheck: { test: [CMD, curl, --fail, 'http://127.0.0.1:2113/health/live'], interval: 5s, retries: 24 }

volumes:
  log:
  read-models:
