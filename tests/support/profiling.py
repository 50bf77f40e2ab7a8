"""Profiling a program without the command line."""

from pkbench.job import Job
from pkbench.machine import load_machine
from pkbench.profile.measure import measure


def profile_of(program, settings=None, region="whole", plugins=()):
    """On 256-byte caches that fetch the executed path only, unless `settings` differ."""
    small = {"l1.icache_bytes": 256, "l1.dcache_bytes": 256, "core.fetch_ahead": 0}
    machine = load_machine(None, small | (settings or {}), plugins)

    def judge(outcome):
        assert outcome.output.exit_status == program.expect_exit
        return outcome

    return measure(Job(program, (machine,), region), judge)


def costs(profile):
    return {function.name: function.cost for function in profile.functions}


def function(name, body):
    """Assembly for a function that starts a 32-byte line and returns at its end."""
    return f"""
        .balign 32
        .global {name}
        .type {name}, %function
    {name}:
        {body}
        bx lr
        .ltorg
        .size {name}, . - {name}
    """
