"""The files that a command line gives its guest, whether by `--file` or by naming them."""

from collections.abc import Sequence
from dataclasses import replace
from os.path import normpath
from pathlib import Path

from pkbench.catalog import user_files
from pkbench.catalog.workload import InputFile
from pkbench.errors import PkbenchError
from pkbench.program import Redirect


class CommandInputs:
    """`files` grows as the arguments and redirects are read. `folder` is the working folder."""

    def __init__(self, folder: Path, given: Sequence[Path] = ()) -> None:
        self.folder = folder
        self.files: dict[str, InputFile] = {}
        self._given = {path: InputFile(self._name(path), path=folder / path) for path in given}
        for file in self._given.values():
            self._add(user_files.with_contents(file))
        plain = [file for path, file in self._given.items() if not path.is_dir()]
        self._add(user_files.with_bare_names(list(self.files.values()), plain))

    def respell(self, word: str) -> str:
        """The word with the host's absolute paths taken out, so that it is the same anywhere."""
        given, bare = self._given.get(Path(word)), self.files.get(Path(word).name)
        if given and bare and bare.path == given.path:
            return bare.name
        for text in user_files.possible_paths(word):
            path = Path(normpath(text))
            if not path.is_absolute() or path.parts[1:2] in (("dev",), ("proc",), ("sys",)):
                continue
            above = next((each for each in self._given if path.is_relative_to(each)), None)
            if above:
                word = word.replace(text, str(self._given[above].name / path.relative_to(above)))
            elif path.is_relative_to(self.folder):
                word = word.replace(text, self._name(path))
            elif user_files.is_input(path):
                self._add([InputFile(path.name, path=path)])
                word = word.replace(text, path.name)
        return word

    def redirect(self, redirect: Redirect) -> Redirect:
        if isinstance(redirect.target, int) or redirect.target.startswith("/dev/"):
            return redirect
        target = self._name(Path(redirect.target))
        found = user_files.named_in([target], self.folder)
        self._add([file for file in found if redirect.append or not file.path])
        return replace(redirect, target=target)

    def add_named(self, words: Sequence[str]) -> None:
        for file in user_files.named_in(words, self.folder):
            self.files.setdefault(file.name, file)

    def _name(self, path: Path) -> str:
        name = user_files.seen_from(self.folder, path)
        return path.name if path.is_absolute() and user_files.is_outside(name) else name

    def _add(self, files: Sequence[InputFile]) -> None:
        for file in files:
            first = self.files.setdefault(file.name, file)
            if first.path and file.path and first.path.resolve() != file.path.resolve():
                raise PkbenchError(
                    f"two inputs are called {file.name}: {first.path} and {file.path}; "
                    "give them by relative paths"
                )
