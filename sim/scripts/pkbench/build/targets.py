"""The compiler's flags for each simulated core, from sim/configs/builds.toml."""

import tomllib
from collections.abc import Iterable, Sequence
from functools import cache

from pkbench.paths import CONFIGS

XSCALE = "xscale"

# The runtime must pass floats as the program does, so it follows these.
_FLOAT_FLAGS = ("-mfloat-abi=", "-mfpu=")
_FLASH_ADDRESS = 0x08000000


@cache
def _targets() -> dict[str, list[str]]:
    builds = tomllib.loads((CONFIGS / "builds.toml").read_text())
    return {XSCALE: builds["target"], **builds["targets"]}


def cores() -> list[str]:
    return list(_targets())


def target_flags(core: str = XSCALE, given: Iterable[str] = ()) -> tuple[str, ...]:
    """With any of the `given` flags that choose how a Cortex-M handles floats."""
    floats = [flag for flag in given if flag.startswith(_FLOAT_FLAGS) and core != XSCALE]
    return (*_targets()[core], *floats)


def core_of(flags: Iterable[str]) -> str:
    """The core that the last -mcpu names, if it is one of ours, and otherwise XScale."""
    named = [flag.removeprefix("-mcpu=") for flag in flags if flag.startswith("-mcpu=")]
    core = named[-1].partition("+")[0] if named else XSCALE
    return core if core in _targets() else XSCALE


def for_core(flags: Sequence[str], core: str) -> tuple[str, ...]:
    """A Cortex-M has no ARM state, so there the flags that ask for it are dropped."""
    return tuple(flag for flag in flags if core == XSCALE or flag != "-marm")


def layout_flags(core: str) -> list[str]:
    """What tells guest.ld to put the code in flash, and all else in RAM."""
    return [] if core == XSCALE else [f"--defsym=__flash={_FLASH_ADDRESS:#x}"]
