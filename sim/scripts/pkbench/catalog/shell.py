"""Splitting shell text into words and redirects. Nothing here runs a command.

shlex removes the quotes, but cannot find the redirects: it reads `2 >f` as `2>f`, and a quoted `>`
as a bare one. On the lines of tests/catalog/test_shell.py it gives other words than sh for 7 of 43.
tree-sitter-bash does so for 8, mostly by filing an argument under the redirect before it, and
bashlex is under the GPL. Any of them would replace only the two patterns below and `_tokens`.
"""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from os.path import expanduser

from pkbench.errors import PkbenchError
from pkbench.program import Redirect

_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_REDIRECT = r"(?P<redirect>&>>?|[0-9]*(?:>>|>&|>\||<<<?|<[&>]|[<>]))"
# Among a program's arguments, ; & ( ) and # are plain characters unless they stand alone.
_ARGUMENTS = re.compile(
    rf"""[ \t\r\n]+|{_REDIRECT}|(?P<operator>\|\|?|(?:;|&&?)(?!\S)|`|\$\()"""
    rf"""|(?P<word>(?:{_QUOTED}|(?!&>|\$\()[^ \t\r\n'"\\<>|`])+)""",
    re.DOTALL,
)
_SCRIPT = re.compile(
    rf"""[ \t]+|\\\n|#[^\n]*|{_REDIRECT}|(?P<operator>&&|\|\||[;&|()\n`]|\$\()"""
    rf"""|(?P<word>(?:{_QUOTED}|(?!\$\()[^ \t\n'"\\<>;&|()`])+)""",
    re.DOTALL,
)
_MEANINGS = {"|": "a pipe", "`": "a command's output", "$(": "a command's output"}


@dataclass(frozen=True)
class Token:
    """`text` keeps its quotes. An `unclosed` token is all that follows a quote with no partner."""

    kind: str  # word, redirect, operator or unclosed
    text: str
    line: int


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...] = ()
    stdin: str | None = None
    redirects: tuple[Redirect, ...] = ()


def script_tokens(text: str) -> Iterator[Token]:
    return _tokens(text, _SCRIPT)


def read_arguments(text: str) -> Command:
    """A program's arguments and redirects, as they would follow its name in a shell."""

    def expand(word: str) -> list[str]:
        (plain,) = shlex.split(word)
        return [expanduser(plain) if word.startswith("~/") else plain]  # noqa: PTH111

    return read_command(_tokens(text, _ARGUMENTS), expand)


def read_command(tokens: Iterable[Token], expand: Callable[[str], list[str]]) -> Command:
    """`expand` gives the words that one word, as it was typed, stands for."""
    words: list[str] = []
    stdin = None
    redirects: list[Redirect] = []
    rest = iter(tokens)
    for token in rest:
        if token.kind == "word":
            words += expand(token.text)
        elif token.kind == "redirect":
            after = next(rest, None)
            targets = expand(after.text) if after and after.kind == "word" else []
            if len(targets) != 1 or not targets[0]:
                raise PkbenchError(f"{token.text} needs one file's name after it")
            if token.text in ("<", "0<"):
                stdin = targets[0]
            else:
                redirects += _redirects(token.text, targets[0])
        else:
            raise refusal(token)
    if any(each.target == stdin != "/dev/null" for each in redirects):
        raise PkbenchError(f"{stdin} is both the input and the output")
    return Command(tuple(words), stdin, tuple(redirects))


def refusal(token: Token) -> PkbenchError:
    if token.kind == "unclosed":
        lone = token.text == "\\"
        return PkbenchError("no escaped character" if lone else "no closing quotation")
    meaning = _MEANINGS.get(token.text, "shell syntax")
    return PkbenchError(
        f"{token.text} is {meaning}, and a workload is one program run with no shell; "
        "pass data through a file, or quote it if it is an argument"
    )


def spell(redirect: Redirect) -> str:
    """As `read_arguments` would read it back."""
    start = "" if redirect.descriptor == 1 else str(redirect.descriptor)
    if isinstance(redirect.target, int):
        return f"{start}>&{redirect.target}"
    return f"{start}{'>>' if redirect.append else '>'} {shlex.quote(redirect.target)}"


def _tokens(text: str, pattern: re.Pattern[str]) -> Iterator[Token]:
    position, line = 0, 1
    while position < len(text):
        match = pattern.match(text, position)
        if not match:
            yield Token("unclosed", text[position:], line)
            return
        if match.lastgroup:
            yield Token(match.lastgroup, match[0], line)
        position, line = match.end(), line + match[0].count("\n")


def _redirects(operator: str, target: str) -> list[Redirect]:
    match = re.fullmatch(r"([12&]?)(>>|>\|?|>&)", operator)
    if not match or (match[2] == ">&" and target not in ("1", "2")):
        raise PkbenchError(
            f"{operator}{target} is not supported; the redirects are <, >, >>, 2>, 2>>, &>, "
            "2>&1 and >&2"
        )
    descriptor = 2 if match[1] == "2" else 1
    if match[2] == ">&":
        return [Redirect(descriptor, int(target))]
    return [Redirect(descriptor, target, match[2] == ">>"), *[Redirect(2, 1)] * (match[1] == "&")]
