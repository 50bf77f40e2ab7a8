"""The build profiles of sim/configs/builds.toml."""

from collections.abc import Iterable
from functools import cache

from pydantic import BaseModel

from pkbench.catalog.workload import Workload
from pkbench.errors import PkbenchError
from pkbench.paths import CONFIGS
from pkbench.userfile import fold, load_toml, suggestion

PREBUILT = "prebuilt"


class _Profile(BaseModel):
    name: str
    cflags: tuple[str, ...] = ()
    same_as: str | None = None


class _Builds(BaseModel):
    target: tuple[str, ...]
    profile: tuple[_Profile, ...]


@cache
def _builds() -> _Builds:
    return load_toml(CONFIGS / "builds.toml", _Builds)


def _find(name: str) -> _Profile:
    profiles = _builds().profile
    for profile in profiles:
        if fold(profile.name) == fold(name.strip().lstrip("-")):
            return profile
    raise PkbenchError(f"unknown build {name!r}; {suggestion(name, [p.name for p in profiles])}")


def builds_for(workload: Workload, builds: Iterable[str]) -> list[str]:
    """The builds' proper names. No profile applies to a finished binary, so it has one build."""
    if workload.elf:
        for name in builds:
            if name != PREBUILT:
                _find(name)
        return [PREBUILT]
    return list(dict.fromkeys(_find(name).name for name in builds))


def target_flags() -> tuple[str, ...]:
    return _builds().target


def flags_for(workload: Workload, build_name: str) -> tuple[str, ...]:
    """The target and optimisation flags of a build."""
    renamed = {_find(name).name: _find(other) for name, other in workload.profiles.items()}
    profile = _find(build_name)
    profile = renamed.get(profile.name, profile)
    if profile.same_as:
        profile = _find(profile.same_as)
    return (*target_flags(), *profile.cflags)
