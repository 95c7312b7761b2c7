#!/bin/sh
# Builds the tkgcn command, simulates a paced heart, trains on 1,200 frames, forecasts 300 more, prints
# their errors and writes a report.
set -eu
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}

.ci/install-packages build
[ -f "$build/build.ninja" ] || meson setup "$build"
ninja -C "$build" cli/tkgcn

PATH=$(realpath "$build/cli"):$PATH
mkdir -p "$build/quickstart"
cd "$build/quickstart"
echo "Writing to $PWD"

set -x
tkgcn simulate --mesh builtin --protocol 1 --out waves.npy
tkgcn train --mesh builtin --series waves.npy --frames 0:1200 --out model.safetensors
tkgcn forecast model.safetensors --series waves.npy --frames 0:1200 --horizon 300 --out forecast.npy
tkgcn evaluate model.safetensors --series waves.npy --frames 0:1200 --report "$PWD/report.html"
