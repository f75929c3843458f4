#!/usr/bin/env bash
# For a Compute Engine startup script:  bash gcp-start.sh [SIDECAR OPTIONS] -- COMMAND...
# Set DRAWLEDGER_URL, and either DRAWLEDGER_TOKEN or DRAWLEDGER_TOKEN_SECRET, the name of a Secret Manager secret.
set -euo pipefail

# The boot disk outlives a STOP. To outlive a DELETE, name a folder on a persistent disk that is not auto-deleted.
export DRAWLEDGER_HOME="${DRAWLEDGER_HOME:-/var/lib/drawledger}"
if [ -z "${DRAWLEDGER_TOKEN:-}" ] && [ -n "${DRAWLEDGER_TOKEN_SECRET:-}" ]; then
  DRAWLEDGER_TOKEN="$(gcloud secrets versions access latest --secret="$DRAWLEDGER_TOKEN_SECRET")"
  export DRAWLEDGER_TOKEN
fi
exec bash "$(dirname "$0")/sidecar-start.sh" --platform gcp "$@"
