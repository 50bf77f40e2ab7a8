#!/bin/sh
# Pins, by version and hash, what the make targets install in .venv/. Run it from the top of the
# checkout, with uv on PATH, after changing the dependencies in pyproject.toml.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
compile="uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate"

# The build tools stay in the environment, so that the next build compiles only what changed.
python3 -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["build-system"]["requires"], "cmake", "ninja", sep="\n")' \
    <pyproject.toml >"$scratch/tools.in"
$compile pyproject.toml "$scratch/tools.in" --all-extras >"$scratch/all.txt"

# For `make test-lowest`: each of our own dependencies at the floor that pyproject.toml gives it.
echo "pytest>=8" >"$scratch/pytest.in"
$compile pyproject.toml "$scratch/pytest.in" --extra cluster --resolution lowest-direct \
    --generate-hashes >requirements/lowest.txt

compile="$compile --generate-hashes --constraint $scratch/all.txt pyproject.toml"
$compile "$scratch/tools.in" >requirements/base.txt
in_base=$(sed -n 's/^\([a-z][^=]*\)==.*/--no-emit-package=\1/p' requirements/base.txt)
for extra in test lint cluster; do
    $compile --extra $extra $in_base >requirements/$extra.txt
done
