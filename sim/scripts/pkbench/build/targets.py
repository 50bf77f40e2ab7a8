"""The compiler's flags for the simulated core."""

import tomllib
from functools import cache

from pkbench.paths import CONFIGS


@cache
def target_flags() -> tuple[str, ...]:
    return tuple(tomllib.loads((CONFIGS / "builds.toml").read_text())["target"])
