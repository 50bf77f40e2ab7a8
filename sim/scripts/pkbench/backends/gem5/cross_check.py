"""Whether the guest did on gem5 what it does on the built-in engine, which takes a moment to ask.

gem5's system calls differ between versions, and a guest that gets a wrong answer may carry on.
"""

from dataclasses import replace

from pkbench.backends import load_backend
from pkbench.errors import PkbenchError
from pkbench.job import Job, Output
from pkbench.machine import load_machine

_CAUSES = (
    "the program may read the clock, or meet a system call that gem5 gets wrong, "
    "such as a backward lseek"
)


def notes(job: Job, output: Output, instructions: int) -> list[str]:
    try:
        engine = load_backend("fast").run(replace(job, machines=(load_machine(),)))
    except PkbenchError:
        # gem5 may run what the engine cannot.
        return []
    expected = engine.counters[0].instructions
    if instructions != expected:
        return [f"gem5 ran {instructions:,} instructions, and the engine {expected:,}: {_CAUSES}"]
    # On gem5, /tmp is the host's, and what the guest leaves there is not collected.
    files = {name: data for name, data in engine.output.files.items() if not name.startswith("/")}
    if output != replace(engine.output, files=files):
        return [f"the guest's output on gem5 is not its output on the engine: {_CAUSES}"]
    return []
