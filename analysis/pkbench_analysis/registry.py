"""Finding the studies' figures: the shipped ones, and those in folders that a user names."""

import hashlib
import re
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.finding import Finding
from pkbench_analysis.rows.result import Result
from pkbench_analysis.studies import shipped_folders
from pkbench_analysis.studies.entry import Entry, Exhibit, Maker

# Names become file names, LaTeX labels and HTML ids, and `--only` is read in lower case.
_NAME = re.compile("[a-z0-9][a-z0-9_-]*")
_NAME_RULE = "a name has only lower-case letters, digits, - and _"


def _in_report_order(entries: Iterable[Entry]) -> dict[str, Maker]:
    makers: dict[str, Maker] = {}
    for entry in sorted(entries, key=lambda entry: entry.place):
        if entry.name in makers:
            raise AnalysisError(f"two figures are named {entry.name!r}; give yours another name")
        makers[entry.name] = entry.maker
    return makers


_SHIPPED: list[Entry] = [
    entry
    for folder in shipped_folders()
    if (folder / "study.py").is_file()
    for entry in import_module(f"pkbench_analysis.studies.{folder.name}.study").FIGURES
]
MAKERS = _in_report_order(_SHIPPED)


def makers_with(folders: Iterable[Path]) -> dict[str, Maker]:
    """The shipped makers and those of these folders, whose `study.py` is run to find them."""
    distinct = dict.fromkeys(folder.expanduser().resolve() for folder in folders)
    return _in_report_order([*_SHIPPED, *(entry for each in distinct for entry in _own(each))])


def _own(folder: Path) -> list[Entry]:
    file = folder / "study.py"
    if not file.is_file():
        raise AnalysisError(f"{folder} is not a study, which is a folder with a study.py")
    # The folder becomes a package, so that its modules can import each other and shadow nothing.
    package = f"pkbench_study_{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"
    # A notebook that names the folder again must see the edits that were made in between.
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]
    invalidate_caches()
    spec = ModuleSpec(package, None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[package] = module_from_spec(spec)
    with _blaming(folder):
        entries = getattr(import_module(f"{package}.study"), "FIGURES", None)
    if not isinstance(entries, list | tuple) or not all(
        isinstance(each, Entry) and callable(each.maker) and isinstance(each.place, int)
        for each in entries
    ):
        raise AnalysisError(f'{file} must set FIGURES to a list, as in [Entry("name", function)]')
    for entry in entries:
        _check_name(entry.name, folder)
    return [replace(entry, maker=partial(_checked, entry, folder)) for entry in entries]


def _checked(entry: Entry, folder: Path, rows: Sequence[Result]) -> Iterator[Exhibit]:
    with _blaming(folder):
        made: object = entry.maker(rows)
        for each in made if isinstance(made, Iterable) else [made]:
            if not isinstance(each, Exhibit):
                raise AnalysisError(
                    f"{folder}: {entry.name} gave a {type(each).__name__}, "
                    "where a Plot, a Table or a Finding is needed"
                )
            if not isinstance(each, Finding):
                _check_name(each.name, folder)
            yield each


def _check_name(name: object, folder: Path) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise AnalysisError(f"{folder}: {name!r} cannot name a figure or table; {_NAME_RULE}")


@contextmanager
def _blaming(folder: Path) -> Iterator[None]:
    """Turns an exception in a user's study into a message that gives its file and line."""
    try:
        yield
    except AnalysisError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(folder)]
        where = f"{own[-1].filename}, line {own[-1].lineno}" if own else folder
        raise AnalysisError(f"{where}: {type(error).__name__}: {error}") from error
