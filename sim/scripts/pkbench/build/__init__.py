"""Turning a workload into a program that the backends can run."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pkbench.build.profiles import PREBUILT, builds_for
    from pkbench.build.workloads import build, check, not_for_their_cores, prepare

__all__ = ["PREBUILT", "build", "builds_for", "check", "not_for_their_cores", "prepare"]


def __getattr__(name: str) -> object:
    """Loads these on first use: `pkbench cc` needs none, and starts once for each source file."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "profiles" if name in ("PREBUILT", "builds_for") else "workloads"
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
