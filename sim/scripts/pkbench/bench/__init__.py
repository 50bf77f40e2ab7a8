"""The speed and memory benchmark, which `make bench` runs. docs/speed.md explains it."""
