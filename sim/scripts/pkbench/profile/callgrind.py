"""A profile in the callgrind format, version 1, with a line for each instruction."""

from collections.abc import Iterator, Sequence

from pkbench.profile.model import COUNTS, Cost, Profile
from pkbench_analysis.rows.wording import one_line


def callgrind_bytes(profile: Profile, workload: str, notes: Sequence[str]) -> bytes:
    return "".join(f"{line}\n" for line in _lines(profile, workload, notes)).encode()


def _lines(profile: Profile, workload: str, notes: Sequence[str]) -> Iterator[str]:
    yield "# callgrind format"
    yield "version: 1"
    yield "creator: pkbench"
    yield f"cmd: {one_line(workload)}"
    yield from (f"desc: Note: {one_line(note)}" for note in notes)
    yield "positions: instr"
    yield from (f"event: {event} : {title}" for title, event in COUNTS.values())
    yield f"events: {' '.join(event for _, event in COUNTS.values())}"
    yield f"summary: {_counts(profile.total)}"
    yield ""
    # Readers open the file that `fl` names, unless it is this mark for an unknown one.
    yield "fl=(1) ???"
    for number, function in enumerate(profile.functions, start=1):
        # After a number of our own, a name that starts like one is not taken for it.
        yield f"fn=({number}) {one_line(function.name)}"
        yield from (f"0x{site.address:x} {_counts(site.cost)}" for site in function.sites)
    yield f"totals: {_counts(profile.total)}"


def _counts(cost: Cost) -> str:
    return " ".join(str(cost[key]) for key in COUNTS)
