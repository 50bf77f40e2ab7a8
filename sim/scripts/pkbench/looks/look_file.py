"""The look file of docs/looks.md: labels, order, groups, colours, sizes and ranges."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Self

from matplotlib.colors import is_color_like, to_hex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from pkbench.errors import PkbenchError
from pkbench.looks.style_file import read_style
from pkbench.userfile import fold, read_toml, validate
from pkbench_analysis.errors import AnalysisError
from pkbench_analysis.render.look import Look, Range
from pkbench_analysis.rows.formulas import Formula, parse
from pkbench_analysis.rows.metrics import is_built_in

_INCHES = {"": 1, "in": 1, "cm": 1 / 2.54, "mm": 1 / 25.4, "pt": 1 / 72.27}
_NAMED_WIDTHS = {"column": 3.33, "page": 7.0}
_MOST_FORMULAS = 100
_SPELLINGS = {"colors": "colours", "metric": "metrics", "figures": "figure"}


def _inches(typed: object) -> object:
    if not isinstance(typed, str):
        return typed
    if fold(typed) in _NAMED_WIDTHS:
        return _NAMED_WIDTHS[fold(typed)]
    if match := re.fullmatch(r"([0-9]*\.?[0-9]+)\s*(|in|cm|mm|pt)", typed.strip().lower()):
        return float(match[1]) * _INCHES[match[2]]
    raise ValueError(f'{typed!r} is not a length; write inches, "8.5cm", "column" or "page"')


def _undotted(table: object, start: str = "") -> object:
    """TOML reads the unquoted key ec-dh.b163 as a table inside a table."""
    if not isinstance(table, Mapping):
        return table
    flat: dict[str, object] = {}
    for key, value in table.items():
        inner = _undotted(value, f"{start}{key}.")
        for name, each in inner.items() if isinstance(inner, dict) else [(start + key, value)]:
            if name.lower() in map(str.lower, flat):
                raise ValueError(f"{name} is given twice")
            flat[name] = each
    return flat


def _colour(typed: str) -> str:
    if not is_color_like(colour := typed.strip().lower()):
        raise ValueError(f'{typed!r} is not a colour; write it like "#0072B2" or "darkred"')
    return to_hex(colour)


def _rising(limits: Range) -> Range:
    if limits[0] >= limits[1]:
        raise ValueError("a range is [lowest, highest]")
    return limits


def _ranges(typed: object) -> object:
    return (
        [typed] if isinstance(typed, list) and typed and not isinstance(typed[0], list) else typed
    )


Inches = Annotated[float, BeforeValidator(_inches), Field(ge=1, le=40)]
Words = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Ranges = Annotated[list[Annotated[Range, AfterValidator(_rising)]], BeforeValidator(_ranges)]
Undotted = BeforeValidator(lambda table: _undotted(table))


class _Shared(BaseModel):
    """What may be set for all figures, and again for one."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    notes: bool | None = None
    width: Inches | None = None
    height: Inches | None = None
    order: Words | None = None
    groups: Annotated[dict[str, Words], Undotted] | None = None
    labels: Annotated[dict[str, str], Undotted] = {}
    colours: Annotated[dict[str, Annotated[str, AfterValidator(_colour)]], Undotted] = {}

    def over(self, base: Look) -> Look:
        own: dict[str, Any] = {key: value for key, value in self if value is not None}
        own["labels"] = dict(base.labels) | {
            " ".join(old.lower().split()): new for old, new in self.labels.items()
        }
        own["colours"] = self.colours | {
            k: v for k, v in base.colours.items() if k not in self.colours
        }
        return replace(base, **{key: value for key, value in own.items() if hasattr(base, key)})


class Choice(_Shared):
    """One figure's section. `draw`, `against` or `metrics` make it a new figure of that name."""

    x: Ranges | None = None
    y: Ranges | None = None
    workloads: Words = []
    where: Words = []
    draw: str | None = None
    against: str | None = None
    metrics: Words = []

    @property
    def is_new(self) -> bool:
        return bool(self.draw or self.against)

    @model_validator(mode="after")
    def _has_an_axis(self) -> Self:
        if self.metrics and not self.is_new:
            raise ValueError('metrics needs `against = "KEY"` or `draw = "heat-map"`')
        return self


class _File(_Shared):
    style: str | None = None
    only: Words = []
    metrics: dict[str, str] = {}
    figure: dict[str, Choice] = {}


@dataclass(frozen=True)
class Design:
    """How figures look, which ones are wanted, and each section's choice of rows."""

    look: Look
    only: Sequence[str] = ()
    choices: Mapping[str, Choice] = field(default_factory=dict)


def load_design(
    look: str | Path | None = None, style: str | Path | None = None, notes: bool = True
) -> Design:
    """`style` goes over the file's own, and `notes=False` holds whatever the file says."""
    path = Path(look or "")
    file = _read(path) if look else _File()
    settings = read_style(file.style, path.parent) if file.style else {}
    settings |= read_style(style) if style else {}
    width, height = settings.get("figure.figsize", (None, None))
    shared = replace(file.over(Look(width=width, height=height)), style=settings)
    shared = replace(shared, formulas=_formulas(file.metrics, path))
    shared = replace(shared, notes=shared.notes and notes)
    figures: dict[str, Look] = {}
    choices = {name.strip().lower(): choice for name, choice in file.figure.items()}
    # A longer name refines the section that names its first words.
    for name in sorted(choices, key=len):
        own = choices[name].over(replace(replace(shared, figures=figures).of(name), figures={}))
        figures[name] = replace(own, notes=own.notes and notes)
    return Design(replace(shared, figures=figures), file.only, choices)


def _formulas(texts: Mapping[str, str], path: Path) -> dict[str, Formula]:
    """Each may name those above it."""
    if len(texts) > _MOST_FORMULAS:
        raise PkbenchError(f"{path}: a look file has at most {_MOST_FORMULAS} metrics")
    formulas: dict[str, Formula] = {}
    for typed, text in texts.items():
        name = typed.strip().lower()
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
            raise PkbenchError(
                f"{path}: a metric's name has letters, digits and _, not {typed!r:.60}"
            )
        if name in formulas or is_built_in(name):
            raise PkbenchError(f"{path}: there is already a key {name}; give yours another name")
        try:
            formulas[name] = parse(text, formulas)
        except AnalysisError as error:
            raise PkbenchError(f"{path}: metrics.{name}: {error}") from None
    return formulas


def _read(path: Path) -> _File:
    table = _respelt(read_toml(path))
    for key, sections in table.items():
        if fold(key) == "figure" and isinstance(sections, dict):
            table[key] = {name: _respelt(section) for name, section in sections.items()}
            for name in sections:
                if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", name.strip()):
                    raise PkbenchError(
                        f"{path}: {name!r} is not a figure's name, which is its files' name "
                        "without the ending: letters, digits, - and _"
                    )
    try:
        return validate(table, _File)
    except PkbenchError as error:
        raise PkbenchError(f"{path}: {error}") from error


def _respelt(table: Any) -> Any:
    if not isinstance(table, dict):
        return table
    respelt = {_SPELLINGS.get(fold(key), key): value for key, value in table.items()}
    # With both spellings, the one that we do not know is reported rather than dropped.
    return respelt if len(respelt) == len(table) else table
