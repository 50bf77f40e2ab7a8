"""A target is all that Python knows of one family of cores. No other module asks which it has.

Each module or folder here that defines `TARGET` is one, and is found without being listed.
`pkbench cc` loads them once for every source file, so they import nothing that is slow.
"""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from pkbench.errors import PkbenchError
from pkbench.targets.target import Target, Toolchain
from pkbench.userfile import suggestion

__all__ = ["DEFAULT_CORE", "Target", "Toolchain", "cores", "every", "of"]

# The core of the paper, and of every machine that names no other.
DEFAULT_CORE = "xscale"


@cache
def every() -> tuple[Target, ...]:
    """The default core's target comes first."""
    names = [f"{__name__}.{each.name}" for each in pkgutil.iter_modules(__path__)]
    found = [each.TARGET for each in map(importlib.import_module, names) if hasattr(each, "TARGET")]
    return tuple(sorted(found, key=lambda target: DEFAULT_CORE not in target.cores))


@cache
def cores() -> Mapping[str, Target]:
    """Each value of `core.model`, and its target."""
    return {core: target for target in every() for core in target.cores}


def of(core: str) -> Target:
    """The target of a core, whose name may go on with extensions, each after a plus sign."""
    model = core.partition("+")[0]
    if model not in cores():
        raise PkbenchError(f"unknown core {model!r}; {suggestion(model, cores())}")
    return cores()[model]
