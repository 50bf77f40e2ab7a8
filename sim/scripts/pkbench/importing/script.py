"""The command lines of a run script. Shell that is not understood is refused, never guessed at."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from pkbench.catalog import shell
from pkbench.catalog.shell import Command, Token
from pkbench.errors import PkbenchError
from pkbench.userfile import read_text

_NAME = r"[A-Za-z_][A-Za-z0-9_]*"
_VARIABLE = rf"\$(?:({_NAME})|\{{({_NAME})\}})"
_PARTS = re.compile(rf"""'[^']*'|"(?:\\.|[^"\\])*"|\\.|{_VARIABLE}|.""", re.DOTALL)
_IN_QUOTES = re.compile(rf"""\\[$`"\\\n]|{_VARIABLE}|\$[^\s]|`""")
_HARMLESS_OPTIONS = re.compile(r"(-[euvx]+ ?|-[euvx]*o pipefail ?)+")
_KEYWORD = re.compile(r"[!.{]|\[+|case|do|eval|exec|for|function|if|source|test|time|until|while")


@dataclass(frozen=True)
class Line:
    """One program's run."""

    number: int
    folder: Path
    program: Path
    command: Command
    env: Mapping[str, str]


def read_script(path: Path) -> list[Line]:
    """The lines that run a program, as they would with the script started in its own folder."""
    reader = _Reader(path.parent.resolve())
    for tokens, ending in _statements(read_text(path)):
        try:
            reader.read(tokens, ending)
        except PkbenchError as error:
            raise PkbenchError(f"{path}: line {(tokens or [ending])[0].line}: {error}") from error
        if reader.exited:
            break
    if not reader.lines:
        raise PkbenchError(f"{path} runs no program")
    return reader.lines


def _statements(text: str) -> Iterator[tuple[list[Token], Token]]:
    tokens: list[Token] = []
    for token in shell.script_tokens(text + "\n\n"):
        if token.kind in ("word", "redirect"):
            tokens.append(token)
        else:
            yield tokens, token
            tokens = []


class _Reader:
    def __init__(self, folder: Path) -> None:
        self.lines: list[Line] = []
        self.exited = False
        self._folder = folder
        self._variables: dict[str, str] = {}
        self._exported: set[str] = set()

    def read(self, tokens: Sequence[Token], ending: Token) -> None:
        if tokens and _KEYWORD.fullmatch(tokens[0].text):
            raise PkbenchError(f"`{tokens[0].text}` is not understood; write one line for each run")
        if ending.text not in ("\n", ";", "&&"):
            raise shell.refusal(ending)
        prefix = list(takewhile(lambda token: re.match(f"{_NAME}=", token.text), tokens))
        rest = tokens[len(prefix) :]
        if not rest:
            for token in prefix:
                self._variables.update([self._assignment(token.text)])
        elif rest[0].text == "export" and all(token.kind == "word" for token in rest):
            self._export([token.text for token in rest[1:]])
        else:
            command = shell.read_command(rest, self._expand)
            env = {name: text for name, text in self._variables.items() if name in self._exported}
            env.update(self._assignment(token.text) for token in prefix)
            if not self._is_built_in(command):
                program = self._program(command.words[0] if command.words else "")
                self.lines.append(Line(tokens[0].line, self._folder, program, command, env))

    def _is_built_in(self, command: Command) -> bool:
        """Carries out the few of the shell's own commands that are understood."""
        match command.words:
            case _ if command.redirects or command.stdin:
                return False
            case ["cd", name]:
                self._folder = (self._folder / name).resolve()
                if not self._folder.is_dir():
                    raise PkbenchError(f"there is no folder {self._folder}")
            case ["set", *flags] if _HARMLESS_OPTIONS.fullmatch(" ".join(flags)):
                pass
            case ["exit"] | ["exit", "0"]:
                self.exited = True
            case ["echo" | "true" | ":", *_]:
                pass
            case _:
                return False
        return True

    def _program(self, name: str) -> Path:
        """A bare name is looked for in the working folder, which suites often put in the PATH."""
        path = Path(os.path.normpath(self._folder / name))
        if not os.path.isfile(path):  # noqa: PTH113
            raise PkbenchError(
                f"{name!r} is not a program in {self._folder}. If it is yours, build it first; "
                "the host's commands cannot be imported"
            )
        return path

    def _export(self, words: Sequence[str]) -> None:
        for word in words:
            if re.match(f"{_NAME}=", word):
                self._variables.update([self._assignment(word)])
            self._value(name := word.partition("=")[0])
            self._exported.add(name)

    def _assignment(self, word: str) -> tuple[str, str]:
        name, _, value = word.partition("=")
        return name, "".join(self._expand(value, split=False))

    def _value(self, name: str) -> str:
        if name not in self._variables:
            raise PkbenchError(f"${name} is not set in the script, so its value is not known")
        return self._variables[name]

    def _expand(self, word: str, split: bool = True) -> list[str]:
        """The word with its variables filled in. Each part is quoted anew, then all are split."""
        spelt = ""
        for match in _PARTS.finditer(word):
            part, name = match[0], match[1] or match[2]
            text = self._value(name) if name else part
            if part[0] == '"':
                spelt += shlex.quote(_IN_QUOTES.sub(self._in_quotes, part[1:-1]))
            elif part[0] in "'\\":
                spelt += "" if part == "\\\n" else part
            elif part == "$" or (part == "~" and match.start() == 0):
                raise PkbenchError(f"{word} needs a shell to expand it; write its value")
            elif not split:
                spelt += shlex.quote(text)
            elif re.search(r"[*?[{]", text):
                raise PkbenchError(f"{word} is a pattern; write out the names, or quote it")
            else:
                spelt += re.sub(r"[^ \t\n]+", lambda piece: shlex.quote(piece[0]), text)
        return shlex.split(spelt)

    def _in_quotes(self, match: re.Match[str]) -> str:
        if match[0][0] == "\\":
            return match[0][1].strip("\n")
        if name := match[1] or match[2]:
            return self._value(name)
        raise PkbenchError(f"{match[0]} in quotes needs a shell to expand it; write its value")
