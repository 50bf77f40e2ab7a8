"""Whether the guest did on gem5 what it does on the built-in engine, which takes a moment to ask.

gem5's system calls differ between versions, and a guest that gets a wrong answer may carry on.
"""

from dataclasses import replace

from pkbench.backends import load_backend
from pkbench.errors import RunError
from pkbench.job import Job, Outcome
from pkbench.machine import load_machine


def compared(job: Job, outcome: Outcome) -> Outcome:
    """gem5's outcome, with any `disagreement`, and with what only the engine sees of a guest."""
    try:
        engine = load_backend("fast").run(replace(job, machines=(load_machine(),)))
    except RunError as error:
        cause = str(error).partition("\n")[0]
        return replace(outcome, disagreement=f"gem5 ran what fails on the engine ({cause})")
    seen = engine.output
    output = replace(outcome.output, use=seen.use, heap_was_full=seen.heap_was_full)
    outcome = replace(outcome, regions=engine.regions, left_undone=engine.left_undone)
    return replace(outcome, output=output, disagreement=_difference(outcome, engine))


def _difference(gem5: Outcome, engine: Outcome) -> str | None:
    expected = engine.counters[0].instructions
    for counters in gem5.counters:
        if counters.instructions != expected:
            return f"gem5 ran {counters.instructions:,} instructions, and the engine {expected:,}"
    # On gem5, /tmp is the host's, and what the guest leaves there is not collected.
    files = {name: data for name, data in engine.output.files.items() if not name.startswith("/")}
    if gem5.output != replace(engine.output, files=files):
        return "the guest's output on gem5 is not its output on the engine"
    return None
