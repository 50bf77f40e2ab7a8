"""Choosing stored rows by conditions, such as `l1<=4KB`."""

import re
from collections.abc import Mapping, Sequence

from pkbench.api.values import Values, Words, listed
from pkbench.errors import PkbenchError
from pkbench.sizes import parse_size
from pkbench_analysis.rows.selection import Condition, Selection, canonical_key
from pkbench_analysis.rows.wording import is_size


def selection_of(
    patterns: Sequence[str] | None,
    build: str | None,
    backend: str | None,
    where: Sequence[str] | None,
) -> Selection:
    named = {"build": build, "backend": backend}
    typed = [f"{key}={value}" for key, value in named.items() if value is not None]
    return Selection(tuple(patterns or ()), tuple(map(_parsed, [*typed, *(where or ())])))


def baseline_of(given: Mapping[str, Values] | Words) -> list[Condition]:
    """One text may hold several settings, with commas or spaces between them."""
    if isinstance(given, Mapping):
        return [condition(key, values) for key, values in given.items()]
    texts = (re.split(r"[,\s]+(?=[\w.-]+\s*=)", text.strip()) for text in listed(given))
    return [_parsed(setting) for settings in texts for setting in settings]


def _parsed(text: str) -> Condition:
    match = re.fullmatch(r"\s*([\w.-]+)\s*(!=|<=|>=|==|=|<|>)(.*\S.*)", text, re.DOTALL)
    if not match:
        raise PkbenchError(f"{text!r} is not a condition; write it like mem_latency=96")
    return condition(match[1], match[3].split(","), match[2].replace("==", "="))


def condition(key: str, given: object, relation: str = "=") -> Condition:
    """A size may have any spelling, such as `4KB`. None is what was not measured."""
    each = [None] if given is None else listed(given)
    values = ["null" if value is None else str(value).strip() for value in each]
    if is_size(canonical_key(key)):
        values = [value if value.lower() == "null" else str(parse_size(value)) for value in values]
    return Condition(key, tuple(values), relation)
