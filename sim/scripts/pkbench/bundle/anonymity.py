"""Keeping the author's folders and name out of what a command is recorded as."""

import getpass
import io
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from os.path import commonpath, relpath
from pathlib import Path

from pkbench import targets
from pkbench.build import toolchain

# In a recorded flag, this stands for wherever the step's files are unpacked.
TREE = "{files}"

# A path starts a word, or follows a flag such as -I. A folder's name ends before a slash or a mark.
_START, _END = r"(?:(?<![\w./~}-])|(?<=-[ILB]))", r"(?![\w.+-])"
_INCLUDE = re.compile(r'^[ \t]*(?:#[ \t]*include|\.incbin|\.include)[ \t]*["<]/.*', re.MULTILINE)
_COMPILER = re.compile(r"""(\bcompiler\s*=\s*["'])[/~][^"'\n]*/""", re.IGNORECASE)
_FOLDER_OF_A_SOURCE = re.compile(rb"(?<=\0)/[ -~]{1,999}(?=/[\w.+-]+\.(?:[chsS]|cc|[ch]pp|cxx)\0)")
_DEBUG_SECTIONS = (".debug", ".zdebug", ".stab", ".gnu_debug", ".GCC.command.line")
_ANY_BYTES = "surrogateescape"


def user_names() -> set[str]:
    names = {Path.home().name}
    # A container's user may have no name.
    with suppress(KeyError, OSError):
        names.add(getpass.getuser())
    return names - {""}


class Places:
    """A new place for each of some host paths, in a tree that shows nothing of what lay above them.

    Paths that lie near each other keep their relative places, since they may name each other. A
    root of such a group keeps its own name only if that is one of `names`.
    """

    def __init__(self, folders: Collection[Path], here: Path, names: Collection[str] = ()) -> None:
        self._here, self._home = here, Path.home()
        self._user = "(?:" + "|".join([*map(re.escape, sorted(user_names())), r"\0"]) + ")"
        roots = self._roots(sorted({here, *folders}))
        self._roots_places = {
            root: Path(f"{number}", *[root.name] * (root.name in names))
            for number, root in enumerate(roots, 1)
        }

    def _roots(self, folders: Sequence[Path]) -> list[Path]:
        root = Path(commonpath(folders))
        below = [folder.relative_to(root).parts for folder in folders]
        is_project = root == self._here and len(root.parts) > 2
        holds_home = root in self._home.parents
        names_user = any(re.search(rf"\b{self._user}\b", part) for each in below for part in each)
        if root != root.parent and not (names_user and (holds_home or not is_project)):
            return [root]
        groups: dict[str, list[Path]] = {}
        for folder, parts in zip(folders, below, strict=True):
            if parts:
                groups.setdefault(parts[0], []).append(folder)
        inner = [each for group in groups.values() for each in self._roots(group)]
        return [*inner, *[root] * (root in folders)]

    def of(self, path: Path) -> str:
        root = max(filter(path.is_relative_to, self._roots_places), key=lambda r: len(r.parts))
        return (self._roots_places[root] / path.relative_to(root)).as_posix()

    @cached_property
    def _spellings(self) -> dict[str, Path]:
        """Each way to write a root, the longest first."""
        roots = [root for root in self._roots_places if root != root.parent]
        found = {str(root): root for root in roots}
        at_home = (root for root in roots if self._home in root.parents)
        found |= {f"~/{root.relative_to(self._home)}": root for root in at_home}
        return dict(sorted(found.items(), key=lambda item: -len(item[0])))

    def _respelt(self, text: str, start: str | None) -> str:
        """With each root as seen from the tree's folder `start`, or else from TREE."""

        def place(found: re.Match[str]) -> str:
            new = self.of(self._spellings[found[0]])
            return f"{TREE}/{new}" if start is None else relpath(new, start)

        if not self._spellings:
            return text
        return re.sub(f"{_START}(?:{'|'.join(map(re.escape, self._spellings))}){_END}", place, text)

    def in_flag(self, text: str) -> str:
        return os.fsdecode(self._masked(os.fsencode(self._respelt(text, None))))

    def in_file(self, path: Path, content: bytes, *, is_input: bool) -> bytes:
        """A path that pkbench or a compiler would follow is made relative, and any other is masked.

        Masking keeps every length, so that a program's code and data stay where they were.
        """
        start = self.of(path.parent)
        if not is_input and content.startswith((b"\x7fELF", b"!<arch>\n")):
            content = _FOLDER_OF_A_SOURCE.sub(_mask, _without_debug_data(content))
        elif not is_input:
            text = content.decode(errors=_ANY_BYTES)
            if path.suffix.lower() == ".toml":
                text = self._respelt(_COMPILER.sub(r"\1", text), start)
            text = _INCLUDE.sub(lambda line: self._respelt(line[0], start), text)
            content = text.encode(errors=_ANY_BYTES)
        return self._masked(content)

    def _masked(self, content: bytes) -> bytes:
        # Searching a large input for plain text is far quicker than for the pattern.
        folders = [str(root) for root in self._roots_places if len(root.parts) > 2]
        folders += [str(self._home)] * (self._home != self._home.parent)
        if not any(os.fsencode(text) in content for text in (*folders, *user_names())):
            return content
        # Alone, a name such as /root may be a division.
        known = [
            re.escape(text) + "(?=/)" * (text.count("/") == 1)
            for text in sorted(folders, key=len, reverse=True)
        ]
        of_user = rf"/(?:[\w.+-]+/){{1,20}}?(?:[\w.+]+-)*{self._user}(?=/)"
        pattern = f"{_START}(?:{'|'.join([*known, of_user])}){_END}"
        return re.sub(os.fsencode(pattern), _mask, content)


def _mask(found: re.Match[bytes]) -> bytes:
    return b"x" * len(found[0])


def _without_debug_data(content: bytes) -> bytes:
    """No run reads it, and it names the folders in which the program was compiled."""
    from elftools.common.exceptions import ELFError
    from elftools.elf.elffile import ELFFile

    if content.startswith(b"!<arch>"):
        return _stripped_archive(content, (target.toolchain for target in targets.every()))
    cleared = bytearray(content)
    with suppress(ELFError):
        for section in ELFFile(io.BytesIO(content)).iter_sections():
            if section.name.startswith(_DEBUG_SECTIONS):
                part = slice(section["sh_offset"], section["sh_offset"] + section["sh_size"])
                cleared[part] = bytes(len(cleared[part]))
    return bytes(cleared)


def _stripped_archive(content: bytes, toolchains: Iterable[targets.Toolchain]) -> bytes:
    """-D also clears each member's owner and time."""
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "library.a")).write_bytes(content)
        for objcopy in filter(shutil.which, dict.fromkeys(t.tool("objcopy") for t in toolchains)):
            command = [objcopy, "-D", "--strip-debug", file.name, "stripped.a"]
            if not toolchain.attempt(command, file.parent).returncode:
                return file.with_name("stripped.a").read_bytes()
    return content
