#!/bin/sh
# Fuzzes the engine and its loader under ASan and UBSan.
# Usage: run.sh [FIRST_SEED [COUNT]]. The build is kept in $FUZZ_BUILD, or else in build/fuzz.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
build=${FUZZ_BUILD:-$root/build/fuzz}
PATH=$PATH:$root/.venv/bin

cmake -S "$here" -B "$build" >/dev/null
cmake --build "$build" --parallel "${FUZZ_JOBS:-$(nproc)}" >/dev/null
# Under the sanitizers a handler may call the next and not jump to it.
ulimit -s 262144 2>/dev/null || true
exec "$build/fuzz" "${1:-1}" "${2:-300}"
