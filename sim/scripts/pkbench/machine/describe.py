"""Writes what derives from the declarations of keys and counters. `make declarations` runs it.

The analysis package never imports pkbench, so it reads them from a file that is made here.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pkbench import targets
from pkbench.machine import grid, load_machine
from pkbench.machine.counters import COUNTERS
from pkbench.machine.model import KEYS
from pkbench.machine.parts import part_of, parts_of
from pkbench.paths import DATA

_FOR_ANALYSIS = DATA / "analysis" / "pkbench_analysis" / "rows" / "declarations.json"


def derived_files() -> Iterator[tuple[Path, str]]:
    """Each file of a checkout that holds something derived, and the text that it should have."""
    yield _FOR_ANALYSIS, _declarations()
    yield _FOR_ANALYSIS.with_name("targets.json"), _targets()
    tables = {"keys": _keys_table(), "counters": _counters_table()}
    for page in sorted((DATA / "docs").rglob("*.md")):
        text = page.read_text(encoding="utf-8")
        table = r"(<!-- generated: (keys|counters) -->\n)(?:\|.*\n)*"
        text, found = re.subn(table, lambda match: match[1] + tables[match[2]], text)
        if found:
            yield page, text


def _declarations() -> str:
    usual = load_machine()
    keys = {
        name: {
            "title": key.about.title,
            "usual": usual.value(name),
            "optional": key.optional,
            "follows": key.about.follows,
            "needs": key.about.needs,
            "part": part_of(name),
        }
        for name, key in KEYS.items()
    }
    counters = {name: {"title": about.title} for name, about in COUNTERS.items()}
    return _json_lines(keys | counters)


def _targets() -> str:
    return _json_lines(
        {
            target.name: {
                "title": target.title,
                "cores": list(target.cores),
                "parts": sorted(parts_of(target)),
                "options": [asdict(option) for option in target.options],
                "reference": target.reference,
                "reference_values": target.reference_values,
            }
            for target in targets.every()
        }
    )


def _json_lines(table: Mapping[str, object]) -> str:
    lines = (f"{json.dumps(name)}: {json.dumps(each)}" for name, each in table.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _keys_table() -> str:
    usual = load_machine()
    rows = [
        (
            f"`{name}`",
            f"`{key.about.follows}`" if key.about.follows else grid.spell(name, usual.value(name)),
            re.sub(r"""(?<!\w)["']([\w-]+)["']""", r"`\1`", str(key.values)),
            f"{key.about.title}. {key.about.meaning}",
        )
        for name, key in KEYS.items()
    ]
    return _markdown(("Key", "Default", "Values", "Meaning"), rows)


def _counters_table() -> str:
    rows = [(f"`{name}`", about.title, about.meaning) for name, about in COUNTERS.items()]
    return _markdown(("Column", "Count", "Meaning"), rows)


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |\n" for row in (header, *rows)]
    return "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]])


if __name__ == "__main__":
    for path, content in derived_files():
        path.write_text(content, encoding="utf-8")
