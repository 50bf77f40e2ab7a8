"""Rows as CSV or JSON, written a page at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter

from pkbench_analysis.energy.metrics import assumptions
from pkbench_analysis.render import escaping
from pkbench_analysis.rows.caveats import row_caveats, stale_warnings, version_warning
from pkbench_analysis.rows.declarations import MACHINE_KEYS
from pkbench_analysis.rows.result import Result, Value, columns_of, machine_values, sampled
from pkbench_analysis.rows.versions import changed_workloads

# The values of some rows, by column. The last column is `notes`.
Page = Sequence[Sequence[Value]]

_JSON_COLUMNS = ("tags", "libraries", "inputs", "argv", "machine_json", "env", "plugin_counters")
_REMEMBERED_CELLS = 4096
# Every export ends with `notes`, which holds the row's own and its caveats.
ALL_COLUMNS = tuple(name for name in Result._fields if name != "notes")
# The measurements and the names of their conditions, without what changes from host to host.
COMPACT_COLUMNS = (
    *("workload", "suite", "build", "region", "seed", "backend", "machine_id"),
    *ALL_COLUMNS[ALL_COLUMNS.index("icache_bytes") : ALL_COLUMNS.index("mix_unit")],
)
_NOTED_BY = attrgetter(
    "workload", "build", "variant", "elf_sha256", "suite", "family", "replaces", "notes"
)


def later_keys(rows: Sequence[Result]) -> list[str]:
    """The optional and plug-in keys that some row's machine sets, which no column shows.

    A key that overrides `l1` for one cache brings the other cache's.
    """
    stored = list(machine_values(rows))
    leaders = {MACHINE_KEYS[key].follows for key in stored if key in MACHINE_KEYS} - {None}
    declared = [
        key
        for key, each in MACHINE_KEYS.items()
        if each.optional and (key in stored or each.follows in leaders)
    ]
    return [*declared, *(key for key in stored if "." in key and key not in MACHINE_KEYS)]


def caveats_among(rows: Sequence[Result]) -> Callable[[Result], list[str]]:
    """What to say of each row: its own caveats, and the warnings about standing among these."""
    changed = changed_workloads(sampled(rows))
    of_tools = [text for text in stale_warnings(rows) if text != version_warning(changed)]
    own = {name: [version_warning([name])] for name in changed}
    return lambda row: [*row_caveats(row), *of_tools, *own.get(row.workload, ())]


def noted_pages(
    rows: Sequence[Result],
    pages: Iterable[Sequence[Result]],
    keys: Sequence[str],
    *,
    states_costs: bool = True,
) -> Iterator[Page]:
    """With `states_costs`, each row's notes end with what energy and area assume."""
    caveats, assumed = caveats_among(rows), assumptions(rows, keys) if states_costs else []
    for page in pages:
        kinds = list(map(_NOTED_BY, page))
        distinct = dict(zip(kinds, page, strict=True))
        texts = {kind: _joined([*caveats(row), *assumed]) for kind, row in distinct.items()}
        yield [*columns_of(page, keys), [texts[kind] for kind in kinds]]


def _joined(notes: Sequence[str]) -> str:
    """A run's own notes have no full stop, and would run into the next."""
    return " ".join([*(f"{note.removesuffix('.')}." for note in notes[:-1]), *notes[-1:]])


def to_csv(pages: Iterable[Page], keys: Sequence[str]) -> Iterator[bytes]:
    """What was not measured is an empty cell."""
    yield (",".join(map(_csv_cell, (*keys, "notes"))) + "\n").encode()
    for lines in _encoded(pages, keys, lambda _, value: _csv_cell(value)):
        yield ("\n".join(map(",".join, lines)) + "\n").encode()


def to_json(pages: Iterable[Page], keys: Sequence[str]) -> Iterator[bytes]:
    """A list of objects, one a line. Columns that hold JSON are nested, not quoted."""
    labels = (json.dumps(key).replace("%", "%%") for key in (*keys, "notes"))
    template = "{" + ", ".join(f"{label}: %s" for label in labels) + "}"
    opening = "[\n"
    for lines in _encoded(pages, keys, _json_cell):
        yield (opening + ",\n".join(template % line for line in lines)).encode()
        opening = ",\n"
    yield b"\n]\n"


def _csv_cell(value: Value) -> str:
    if not isinstance(value, str):
        return "" if value is None else repr(value)
    text = escaping.csv_text(value)
    return '"' + text.replace('"', '""') + '"' if any(c in text for c in ',"\r\n') else text


def _json_cell(key: str, value: Value) -> str:
    return json.dumps(json.loads(str(value)) if value and key in _JSON_COLUMNS else value)


def _encoded(
    pages: Iterable[Page], keys: Sequence[str], cell: Callable[[str, Value], str]
) -> Iterator[Iterator[tuple[str, ...]]]:
    """Most columns repeat a few long values, so each distinct one is encoded once."""
    remembered = lru_cache(_REMEMBERED_CELLS)(cell)

    def texts(key: str, column: Sequence[Value]) -> Iterator[str]:
        known = {
            value: repr(value) if isinstance(value, int | float) else remembered(key, value)
            for value in set(column)
        }
        return map(known.__getitem__, column)

    for page in pages:
        yield zip(*map(texts, (*keys, "notes"), page), strict=True)
