"""Finding all that a bundle would run on the host, without running any of it.

A guest runs inside the simulator, and compiling with ordinary flags runs nothing of a bundle's.
What is not known to be ordinary is listed.
"""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pkbench import catalog
from pkbench.errors import PkbenchError
from pkbench.store.steps import Step
from pkbench.sweep.experiment import experiment_path, shipped_experiments
from pkbench.userfile import fold, read_toml

_ORDINARY_FLAG = re.compile(
    r"-O\w*|-g\d?|-w|-ansi|-pedantic(-errors)?|-static|-std=[\w+]+|-l\w[\w+-]*"
    r"|-[DU][A-Za-z_](?s:.*)|-I[^@-].*|-W[a-z][a-z0-9+-]+(=[\w-]+)?"
    r"|-m(?!llvm|odule)[a-z0-9-]+(=[\w.+-]+)?|--param=[\w-]+=\d+"
    r"|-f(no-)?(unroll|inline|omit-frame|tree-|ipa-|align-|reorder-|schedule-|strict-|builtin"
    r"|function-sections|data-sections|common|(un)?signed-|short-|wrapv|fast-math|exceptions|rtti"
    r"|stack-protector|freestanding|peel-|if-conversion|jump-tables|optimize-|vectorize|gcse"
    r"|split-loops|toplevel-|permissive|PIC|pic|lto$)[a-z0-9_-]*(=\d+)?"
    r"|-Wl,(--(no-)?(gc-sections|relax)|--sort-section=\w+|--wrap=\w+|--defsym=\w+=\w+)"
)
_TAKES_A_VALUE = ("-D", "-U", "-I", "-include", "-isystem", "-iquote", "--param")
_PLAIN_WORD = re.compile(r"\w[\w+-]*")
# A compiler reads @NAME as more flags and loads a precompiled header as it is, and matplotlib reads
# its settings from the working folder.
_ACTIVE_FILE = re.compile(r"(^|/)([@-][^/]*|[^/]*\.[gp]ch|matplotlibrc)(/|$)")


def host_code(step: Step, flags: Mapping[str, Sequence[str]], folder: Path) -> list[str]:
    """`flags` are the step's as they will be given, and `folder` is where it will run."""
    found = [
        f"the file {name}, which a tool would load"
        for name in step.files
        if _ACTIVE_FILE.search(name)
    ]
    found += [f"the study {name}, which is Python" for name in flags.get("study", ())]
    manifests = [folder / Path(name).expanduser() for name in flags.get("manifest", ())]
    found += _of_settings(flags)
    for name in flags.get("experiment", ()):
        if (path := experiment_path(name, folder)) != shipped_experiments().get(name):
            table = read_toml(path)
            found += _of_settings(_gathered(table))
            named = _gathered(table).get("manifests", ())
            manifests += [path.parent / Path(each.strip()).expanduser() for each in named]
    for manifest in manifests:
        found += (
            each for workload in catalog.load_manifest(manifest) for each in _of_workload(workload)
        )
    return list(dict.fromkeys(found))


def _gathered(value: Any, key: str = "") -> dict[str, list[str]]:
    """Each key's texts, from every depth of an experiment. A list of flags becomes one text."""
    if isinstance(value, list) and key == "cflags":
        value = shlex.join(str(word).strip() for word in value)
    if not isinstance(value, dict | list):
        return {key: [str(value)]}
    found: dict[str, list[str]] = {}
    items = value.items() if isinstance(value, dict) else ((key, each) for each in value)
    for name, each in items:
        for inner, texts in _gathered(each, fold(name)).items():
            found.setdefault(inner, []).extend(texts)
    return found


def _of_settings(settings: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """An experiment's keys are the flags' names, or their plurals."""

    def given(name: str) -> list[str]:
        return [
            v
            for key, own in settings.items()
            if fold(key) in (fold(name), fold(f"{name}s"))
            for v in own
        ]

    yield from (f"the plug-in {name}" for name in given("plugin"))
    for name in (each.strip() for text in given("compiler") for each in text.split(",")):
        if name.lower() not in ("gcc", "clang"):
            yield f"the program {name.rpartition('=')[2]}, as a compiler"
    for name in given("replace-source"):
        yield f"the replaced source {name}, which a library's recipe may run"
    for text in given("cflags"):
        try:
            yield from _of_flags(shlex.split(text))
        except ValueError as error:
            raise PkbenchError(f"the bundle's flags {text!r:.80} are damaged: {error}") from None


def _of_flags(flags: Iterable[str]) -> Iterator[str]:
    for flag in (words := iter(flags)):
        if flag in _TAKES_A_VALUE:
            if not (value := next(words, "")) or value.startswith(("@", "-")):
                yield f"the compiler flag {flag} {value}"
        elif not _ORDINARY_FLAG.fullmatch(flag):
            yield f"the compiler flag {flag}"


def _of_workload(workload: catalog.Workload) -> Iterator[str]:
    yield from _of_flags([*(f"-D{define}" for define in workload.defines)])
    yield from _of_flags(workload.cflags)
    if workload.libraries:
        for pin in sorted(workload.folder.glob("libraries/*.toml")):
            yield f"the build recipe {pin}, which downloads and builds a library"
    for use in workload.libraries:
        # A shipped recipe makes the names of files and scripts from these.
        for name, value in use.variables.items():
            if not isinstance(value, str | int) or not _PLAIN_WORD.fullmatch(str(value)):
                yield f"the build recipe of {use.name}, with {name} = {value!r}"
