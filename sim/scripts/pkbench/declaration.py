"""The vocabulary in which a machine key is declared: its values, and what it means."""

import re
from dataclasses import dataclass
from typing import Any

from pkbench.errors import PkbenchError
from pkbench.sizes import format_size, parse_count, parse_size
from pkbench.userfile import fold

Value = int | str


class Values:
    """The values that a key can take. As text, it describes them."""

    def read(self, typed: object) -> Value:
        """The value that was typed, in its one spelling. Raises ValueError."""
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, _: Any, __: Any) -> Any:
        # Imported here because `pkbench cc` loads the targets' keys, and never needs pydantic.
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(
            lambda typed: None if typed is None else self.read(typed)
        )


@dataclass(frozen=True)
class Number(Values):
    """`word` is allowed in place of a number."""

    low: int
    high: int
    size: bool = False
    power_of_two: bool = False
    word: str | None = None

    def __str__(self) -> str:
        if self.low == self.high:
            return str(self.low)
        kind = (
            "a power of two" if self.power_of_two else "a size" if self.size else "a whole number"
        )
        other = f', or "{self.word}"' if self.word else ""
        return f"{kind} from {self._spell(self.low)} to {self._spell(self.high)}{other}"

    def _spell(self, number: int) -> str:
        return format_size(number) if self.size else str(number)

    def read(self, typed: object) -> Value:
        if self.word is not None and fold(str(typed)) == self.word:
            return self.word
        parse = parse_size if self.size else parse_count
        try:
            number = typed if type(typed) is int else parse(str(typed))
        except PkbenchError:
            raise ValueError(f"must be {self}, not {typed!r:.80}") from None
        if not self.low <= number <= self.high or (self.power_of_two and number.bit_count() != 1):
            raise ValueError(f"must be {self}, not {self._spell(number)}")
        return number


@dataclass(frozen=True)
class Choice(Values):
    """One of some words, or the name of a plug-in of the kind `plugin`."""

    words: tuple[str, ...]
    plugin: str | None = None

    def __str__(self) -> str:
        choices = [*map(repr, self.words), *["a plug-in's name"] * bool(self.plugin)]
        return f"{', '.join(choices[:-1])} or {choices[-1]}"

    def read(self, typed: object) -> Value:
        word = fold(str(typed)).replace("_", "-")
        # Only the whole machine knows which plug-ins there are.
        if word not in self.words and not self.plugin:
            raise ValueError(f"must be {self}, not {typed!r:.80}")
        return word


@dataclass(frozen=True)
class Plugins(Choice):
    """Any number of plug-ins of one kind, kept as one sorted text so that order is immaterial."""

    words: tuple[str, ...] = ("none",)

    def __str__(self) -> str:
        return '"none", or plug-ins\' names joined by +'

    def read(self, typed: object) -> Value:
        items = typed if isinstance(typed, list) else [typed]
        parts = (part for item in items for part in re.split(r"[\s+,]+", str(item)) if part)
        return (
            "+".join(sorted({str(Choice.read(self, each)) for each in parts} - {"none"})) or "none"
        )


@dataclass(frozen=True)
class Switch(Choice):
    words: tuple[str, ...] = ("on", "off")

    def read(self, typed: object) -> Value:
        spellings = {"true": "on", "yes": "on", "1": "on", "false": "off", "no": "off", "0": "off"}
        return super().read(spellings.get(str(typed).strip().lower(), typed))


@dataclass(frozen=True)
class Symbols(Values):
    """Names from a program's symbol table, kept as one sorted text so that order is immaterial."""

    def __str__(self) -> str:
        return '"auto", or names joined by +'

    def read(self, typed: object) -> Value:
        items = typed if isinstance(typed, list) else [typed]
        names = {name for item in items for name in re.split(r"[\s+,]+", str(item)) if name}
        if {name.lower() for name in names} == {"auto"}:
            return "auto"
        if not names or not all(isinstance(item, str) and item.isprintable() for item in items):
            raise ValueError(f"must be {self}, not {typed!r:.80}")
        return "+".join(sorted(names))


@dataclass(frozen=True)
class About:
    """`title` labels an axis, and names the unit unless the key is a size in bytes.

    A key that is left unset takes the value of the key that it `follows`. A key with `needs` has
    no effect while all of those keys are at their defaults.
    """

    title: str
    meaning: str
    follows: str | None = None
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Key:
    """One declared key. An `optional` one has a default, which a stored machine leaves out."""

    name: str
    values: Values
    about: About
    optional: bool
    default: Value | None
