"""Building a public-key kernel and running it on qemu-arm."""

from dataclasses import replace
from functools import cache

from support import qemu

from pkbench import build, catalog


def program_of(workload, seed=1, profile="O2"):
    build.prepare([workload], [profile])
    return build.build(workload, profile, seed).program


@cache
def run(name, seed=1, profile="O2"):
    """A built-in workload, its program, and its output."""
    (workload,) = catalog.select([name])
    program = program_of(workload, seed, profile)
    return workload, program, qemu.run(program)


def with_files(program, files):
    return replace(program, files={**program.files, **files})
