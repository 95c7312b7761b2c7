#!/bin/sh
# Builds everything and runs the tests. Arguments are options for Meson, such as -Dwerror=true.
set -eu
cd "$(dirname "$0")/.."
build=${BUILD_DIR:-build}

.ci/install-packages build test
[ ! -f "$build/build.ninja" ] || set -- --reconfigure "$@"
meson setup "$build" -Dtests=enabled "$@"
ninja -C "$build"
meson test -C "$build" --print-errorlogs
