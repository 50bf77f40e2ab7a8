"""What an author may change in a figure, and the choices that are in force."""

from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from pkbench_analysis.rows.formulas import Formula

Range = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Look:
    """`style` holds matplotlib's settings, and sizes are in inches. docs/looks.md has the rest.

    The keys of `labels` are in lower case. Each of `figures` is a whole look, which replaces this.
    """

    style: Mapping[str, Any] = field(default_factory=dict)
    notes: bool = True
    labels: Mapping[str, str] = field(default_factory=dict)
    order: Sequence[str] = ()
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    colours: Mapping[str, str] = field(default_factory=dict)
    width: float | None = None
    height: float | None = None
    x: Sequence[Range] = ()
    y: Sequence[Range] = ()
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    figures: Mapping[str, "Look"] = field(default_factory=dict)

    def of(self, figure: str) -> "Look":
        """The look of the longest section that names the figure, or its first words."""
        sections = [name for name in self.figures if names_figure(name, figure)]
        return self.figures[max(sections, key=len)] if sections else self

    def label(self, text: str) -> str | None:
        return self.labels.get(" ".join(text.lower().split())) if self.labels else None

    def colour(self, *names: str) -> str | None:
        """That of an entry which is one of the names, or else of the first pattern that fits."""
        lowered = [name.lower() for name in names]
        exact = [key for key in self.colours if key.lower() in lowered[:1]]
        fitting = exact or [key for key in self.colours if matches(key, names)]
        return self.colours[fitting[0]] if fitting else None

    def group(self, *names: str) -> str | None:
        return next((title for title, own in self.groups.items() if _fits(own, names)), None)

    def rank(self, *names: str) -> tuple[int, int, int]:
        """Sort key: by group, then by `order`, then by place in the group. The rest come last."""
        title = self.group(*names)
        members = () if title is None else self.groups[title]
        return [*self.groups, None].index(title), _place(self.order, names), _place(members, names)

    @property
    def moves_text(self) -> bool:
        """Whether texts may collide that the usual layout keeps apart."""
        return any((self.style, self.labels, self.groups, self.width, self.height, self.x, self.y))


USUAL = Look()
IN_FORCE: ContextVar[Look | None] = ContextVar("look", default=None)


def current() -> Look:
    """The look that `style.applied` has put in force, as matplotlib's own settings are."""
    return IN_FORCE.get() or USUAL


def names_figure(section: str, figure: str) -> bool:
    return f"{figure}-".startswith(f"{section}-")


def matches(pattern: str, names: Iterable[str]) -> bool:
    """As `-w` matches: in any case, and a name that holds `[` or `*` still matches itself."""
    pattern = pattern.strip().lower()
    return any(name.lower() == pattern or fnmatchcase(name.lower(), pattern) for name in names)


def _fits(patterns: Sequence[str], names: Sequence[str]) -> bool:
    return _place(patterns, names) < len(patterns)


def _place(patterns: Sequence[str], names: Sequence[str]) -> int:
    return next((n for n, each in enumerate(patterns) if matches(each, names)), len(patterns))
