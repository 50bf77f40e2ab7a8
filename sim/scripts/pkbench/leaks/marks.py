"""Judging each mark of a secret alone: one that checked nothing must not hide behind the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import NamedTuple

from pkbench.leaks.model import Frame
from pkbench.leaks.places import Frames

_CALLERS_NAMED = 2


class Mark(NamedTuple):
    """An instruction that marks, under the same three calls. observers/leaks/marks.hpp has more."""

    address: int
    calls: tuple[int, ...]
    marked_bytes: int
    buffers: int
    unread: int
    constant: bool


def useless(marks: Sequence[Mark], frames: Frames, *, kernel: bool) -> Iterator[str]:
    """Why each line that marks a secret checked nothing, or cannot be trusted to have checked."""
    lines: dict[str, list[Mark]] = defaultdict(list)
    for mark in marks:
        lines[_places(mark, frames)[0]].append(mark)
    for line, own in lines.items():
        if any(mark.constant for mark in own):
            yield (
                f"the secret marked {line} is a constant, so the compiler may have worked with its "
                "value, which cannot be followed; drop the const"
            )
        elif all(mark.unread == mark.buffers for mark in own):
            yield _why(line, sum(mark.buffers for mark in own), kernel=kernel)


def partly_useless(marks: Sequence[Mark], frames: Frames, *, kernel: bool) -> Iterator[str]:
    """The same of a line that ran for several callers or buffers, and checked only some."""
    for mark in marks:
        if mark.unread or not mark.buffers:
            place = ", called ".join(_places(mark, frames)[: 1 + _CALLERS_NAMED])
            if mark.unread < mark.buffers:
                place += f" (for {mark.unread:,} of its {mark.buffers:,} buffers)"
            yield _why(place, mark.buffers, kernel=kernel)


def _why(place: str, buffers: int, *, kernel: bool) -> str:
    if not buffers:
        return f"the mark {place} has no bytes; give it the secret's size"
    return (
        f"the secret marked {place} is never loaded"
        f"{' before the kernel ends' if kernel else ''}; mark it after it is stored, and before "
        "anything copies, overwrites or declassifies it"
    )


def _places(mark: Mark, frames: Frames) -> list[str]:
    """From the line that marks outwards, without the functions that make the request."""
    calls = mark.calls[1:] if mark.calls[:1] == (mark.address,) else mark.calls
    stack = [(at, frame) for at in (mark.address, *calls) for frame in frames[at]]
    outside = dropwhile(lambda each: each[1].function.startswith("pkbench_request"), stack)
    stack = list(outside) or stack
    functions = [frame.function for _, frame in stack]
    end = functions.index("main") + 1 if "main" in functions else None
    return [_place(*each) for each in stack[:end]]


def _place(address: int, frame: Frame) -> str:
    if frame.file:
        return f"at {frame.file}:{frame.line} in {frame.function}"
    unnamed = frame.function.startswith("0x")
    return f"at 0x{address:08x}" + ("" if unnamed else f" in {frame.function}")
