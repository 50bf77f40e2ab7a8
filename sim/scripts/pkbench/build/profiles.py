"""The build profiles of sim/configs/builds.toml."""

from collections.abc import Iterable
from functools import cache

from pydantic import BaseModel

from pkbench import targets
from pkbench.catalog.workload import Workload
from pkbench.errors import PkbenchError
from pkbench.paths import CONFIGS
from pkbench.targets import Target, Toolchain
from pkbench.userfile import fold, load_toml, suggestion

PREBUILT = "prebuilt"


class _Profile(BaseModel):
    name: str
    cflags: tuple[str, ...] = ()
    instruction_set: str = "usual"
    same_as: str | None = None


class _Builds(BaseModel):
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
    return list(dict.fromkeys(_label(workload, name) for name in builds))


def flags_for(workload: Workload, build_name: str) -> tuple[str, ...]:
    """The target and optimisation flags of a build."""
    profile = _profile_flags(workload, _asked(workload, build_name))
    given = (*workload.cflags, *workload.variant.cflags)
    return (*targets.of(workload.core).flags(workload.core, given), *profile)


def every_build(tools: Toolchain) -> list[tuple[str, ...]]:
    """The flags of each build that a workload can have with these tools, on any core."""
    return [
        (*target.flags(core), *target.instruction_sets[profile.instruction_set], *profile.cflags)
        for core, target in targets.cores().items()
        if target.toolchain.libc == tools.libc
        for profile in _profiles_of(target)
        if profile.cflags
    ]


def _profiles_of(target: Target) -> list[_Profile]:
    return [each for each in _builds().profile if each.instruction_set in target.instruction_sets]


def _asked(workload: Workload, build_name: str) -> _Profile:
    """The profile that a name given by the user, or by `_label`, starts from."""
    for flag in reversed(_own_choices(workload).values()):
        build_name = build_name.removesuffix(f"+{flag[1:]}")
    return _find(build_name)


def _profile_flags(workload: Workload, profile: _Profile) -> tuple[str, ...]:
    renamed = {_find(name).name: _find(other) for name, other in workload.profiles.items()}
    profile = renamed.get(profile.name, profile)
    profile = _find(profile.same_as) if profile.same_as else profile
    if profile not in _profiles_of(targets.of(workload.core)):
        raise PkbenchError(f"the {workload.core} has no {profile.name} build")
    return (*targets.of(workload.core).instruction_sets[profile.instruction_set], *profile.cflags)


def _label(workload: Workload, build_name: str) -> str:
    """The profile's name, unless the workload's own flags undo it: no O3 row may pass for O2."""
    profile = _asked(workload, build_name)
    chosen = _choices(workload, _profile_flags(workload, profile))
    own = _own_choices(workload)
    overrides = [flag for kind, flag in own.items() if flag != chosen.get(kind)]
    # Libraries keep the profile's flags, so with one the mixture is no profile's.
    if overrides and not workload.libraries:
        for other in _profiles_of(targets.of(workload.core)):
            if _choices(workload, _profile_flags(workload, other)) == chosen | own:
                return other.name
    return "+".join([profile.name, *(flag[1:] for flag in overrides)])


def _own_choices(workload: Workload) -> dict[str, str]:
    """A flag that the core always has chooses nothing."""
    always = targets.of(workload.core).flags(workload.core)
    return _choices(workload, tuple(flag for flag in workload.cflags if flag not in always))


def _choices(workload: Workload, flags: tuple[str, ...]) -> dict[str, str]:
    """The instruction set and the level that some flags choose. The last flag of a kind wins."""
    kinds = {
        "set": [
            flag for each in targets.of(workload.core).instruction_sets.values() for flag in each
        ],
        "level": [flag for flag in flags if flag[:2] == "-O"],
    }
    return {kind: flag for kind, members in kinds.items() for flag in flags if flag in members}
