#!/usr/bin/env bash
# A RunPod pod's start command:  bash runpod-start.sh [SIDECAR OPTIONS] -- COMMAND...
# Set DRAWLEDGER_URL and DRAWLEDGER_TOKEN (a write token, as a RunPod secret) on the pod.
set -euo pipefail

# The container disk is wiped at every stop. /workspace is the pod's volume, or its network volume if it has one.
export DRAWLEDGER_HOME="${DRAWLEDGER_HOME:-/workspace/drawledger}"
if [ -z "${RUNPOD_VOLUME_ID:-}" ]; then
  echo "drawledger: this pod has no network volume, so events that are unsent when it is terminated are lost." >&2
fi
exec bash "$(dirname "$0")/sidecar-start.sh" --platform runpod "$@"
