"""qemu-arm, the independent judge of a guest's output."""

from pkbench.bench.qemu import run

__all__ = ["run"]
