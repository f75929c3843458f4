#!/usr/bin/env bash
# Installs the Python that the trainer suite runs, from conda-forge. Running it again does nothing.
set -euo pipefail

prefix="${DRAWLEDGER_TRAINER_ENV:-$HOME/.cache/drawledger-trainer}"
if [ ! -e "$prefix/.complete" ]; then
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.12 pytorch-cpu transformers peft accelerate mypy
  touch "$prefix/.complete"
fi
echo "$prefix/bin/python"
