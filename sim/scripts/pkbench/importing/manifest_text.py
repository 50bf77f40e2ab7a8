"""Writing imported workloads as a manifest that a person can read and edit."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from pkbench.catalog import InputFile, shell
from pkbench.catalog.template import fill
from pkbench.catalog.user_files import seen_from
from pkbench.checks.files import missed, shortfalls
from pkbench.errors import PkbenchError
from pkbench.importing.rehearsal import Rehearsed


def manifest_text(runs: Sequence[Rehearsed], script: Path, folder: Path) -> str:
    """`folder` is where the manifest will be, which its paths start from."""
    lines = [
        f"# Made by `pkbench import` from {json.dumps(seen_from(folder, script))}.",
        f"suite = {json.dumps(runs[0].workload.info.suite, ensure_ascii=False)}",
    ]
    for run in runs:
        lines += ["", f"[[workload]]  # line {run.line.number}", *_keys(run, folder)]
    return "\n".join(lines) + "\n"


def _keys(run: Rehearsed, folder: Path) -> Iterator[str]:
    workload, stdin = run.workload, run.workload.stdin
    yield f"name = {_text(workload.info.name)}"
    if workload.info.replaces:
        yield f"replaces = {_text(workload.info.replaces)}"
    yield f"elf = {_text(seen_from(folder, run.line.program))}"
    yield f"argv0 = {_text(workload.argv0)}"
    yield f"cwd = {_text(seen_from(folder, workload.run_folder))}"
    words = [*map(shlex.quote, workload.args), *map(shell.spell, workload.redirects)]
    if stdin and not stdin.producer:
        words.append(f"< {shlex.quote(stdin.name) if stdin.path else '/dev/null'}")
    if words:
        yield f"args = {_text(' '.join(words))}"
    if stdin and stdin.producer:
        yield f"stdin = {_input(stdin, workload.run_folder, folder)}"
    if workload.env:
        pairs = (f"{name} = {_text(value)}" for name, value in workload.env.items())
        yield f"env = {{ {', '.join(pairs)} }}"
    names = [file.name for file in workload.files]
    entries = [
        _input(file, workload.run_folder, folder)
        for file in workload.files
        if not _is_implied(file.name, names)
    ]
    if entries:
        yield from ["files = [", *(f"    {entry}," for entry in entries), "]"]
    if workload.expect_exit:
        yield f"expect_exit = {workload.expect_exit}"
    yield f"cost = {workload.cost:.3g}"
    if workload.expect_missing:
        yield f"expect_missing = [{', '.join(map(_text, workload.expect_missing))}]"
    elif shortfalls(workload, run.program, run.output):
        absent = list(missed(workload, run.program, run.output))
        yield f"# expect_missing = {json.dumps(absent)}"


def _is_implied(name: str, names: Sequence[str]) -> bool:
    return name.endswith("/") and any(other.startswith(name) and other != name for other in names)


def _input(file: InputFile, cwd: Path, folder: Path) -> str:
    if file.producer:
        return f"{{ name = {_text(file.name)}, from = {_text(file.producer)} }}"
    if not file.path:
        return f"{{ name = {_text(file.name)} }}"
    path = _text(seen_from(folder, file.path))
    in_place = seen_from(cwd, file.path) == file.name
    return path if in_place else f"{{ name = {_text(file.name)}, path = {path} }}"


def _text(text: str) -> str:
    """A TOML string that a manifest reads back as `text`, with no variable filled in."""
    escaped = re.sub(r"\{([A-Za-z_]\w*)\}", r"{{\1}}", text)
    if "{seed}" in text or fill(escaped, {}) != text:
        raise PkbenchError(f"a manifest cannot hold the braces in {text!r}")
    return json.dumps(escaped, ensure_ascii=False).replace("\x7f", "\\u007f")
