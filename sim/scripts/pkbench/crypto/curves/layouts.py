"""The text layouts of a curve file: labelled lines, the paper's four lines, and MIRACL's .ecs."""

import re
from dataclasses import dataclass

from pkbench import userfile
from pkbench.crypto.curves.draft import (
    CurveError,
    Draft,
    Readings,
    read_count,
    read_degrees,
    read_number,
)

_FORMAT = 1
_LABELS = ("format", "bits", "p", "polynomial", "a", "b", "x", "y", "order", "cofactor")
_ALIASES = {"prime": "p", "m": "bits", "gx": "x", "gy": "y", "n": "order", "h": "cofactor"}
# Two hexadecimal digits before a colon are a byte, as in `ff:00:1a`, and no label.
_LABELLED = re.compile(r"(?![0-9a-f]{2}:)([a-z][\w -]*?)\s*[=:]\s*(.*)", re.IGNORECASE)
# A row pasted from the paper's tables begins with a caption and a tab.
_CAPTION = re.compile(r"^[a-z]+ [a-z .()]*[g-z][a-z .()]*\t", re.IGNORECASE)
_FOUR_LINES = ("the field", "b", "the base point's x", "the base point's y")


@dataclass(frozen=True)
class _Line:
    number: int
    text: str

    def value(self, what: str, radix: int = 16) -> Readings:
        return read_number(self.text, f"{what} (line {self.number})", radix)

    def count(self, what: str) -> int:
        return read_count(self.text, f"{what} (line {self.number})")


def read(text: str) -> Draft:
    lines = [
        _Line(number, content)
        for number, line in enumerate(text.splitlines(), start=1)
        if (content := re.sub(r"(#|//).*", "", line).strip())
    ]
    if not lines:
        raise CurveError("the file holds no curve")
    if any(_LABELLED.fullmatch(line.text) for line in lines):
        return _labelled(lines)
    # A short first line is a size in bits, unless it is a textbook's tiny prime.
    is_tiny = max(len(line.text) for line in lines) <= 5
    if re.fullmatch(r"-?[0-9]{1,5}[,;]?", lines[0].text) and not is_tiny:
        return _miracl(lines)
    return _four_lines(lines)


def _labelled(lines: list[_Line]) -> Draft:
    given = _by_label(lines)
    if "format" in given and (version := given["format"].count("format")) != _FORMAT:
        raise CurveError(f"it is in format {version}, and this pkbench reads format {_FORMAT}")
    if ("p" in given) == ("polynomial" in given):
        raise CurveError("give one of p (a prime field) and polynomial (a binary field)")
    if missing := [label for label in "abxy" if label not in given]:
        raise CurveError(f"{' and '.join(missing)} {'are' if missing[1:] else 'is'} missing")
    degrees = None
    if (line := given.get("polynomial")) and not (degrees := read_degrees(line.text)):
        raise CurveError(
            f"polynomial (line {line.number}) must list its terms' degrees, as in 283 12 7 5 0"
        )

    def value(label: str) -> Readings:
        return given[label].value(label) if label in given else ()

    return Draft(
        p=value("p"),
        degrees=degrees or (),
        a=value("a"),
        b=value("b"),
        x=value("x"),
        y=value("y"),
        order=value("order"),
        cofactor=value("cofactor"),
        stated_bits=given["bits"].count("bits") if "bits" in given else None,
    )


def _by_label(lines: list[_Line]) -> dict[str, _Line]:
    given: dict[str, _Line] = {}
    label = None
    for line in lines:
        if match := _LABELLED.fullmatch(line.text):
            label = _ALIASES.get(match[1].lower(), match[1].lower())
            if label not in _LABELS:
                hint = userfile.suggestion(label, _LABELS)
                raise CurveError(f"unknown key {match[1][:40]!r} on line {line.number}; {hint}")
            if label in given:
                raise CurveError(
                    f"{label} is given twice, on lines {given[label].number} and {line.number}"
                )
            given[label] = _Line(line.number, match[2])
        elif label and re.fullmatch(r"[0-9a-fx\s,:_]+", line.text, re.IGNORECASE):
            # A long number may run on over several lines.
            given[label] = _Line(given[label].number, f"{given[label].text} {line.text}")
        else:
            raise CurveError(f"line {line.number} is not of the form `key = value`")
    return given


def _four_lines(lines: list[_Line]) -> Draft:
    lines = [_Line(line.number, _CAPTION.sub("", line.text)) for line in lines]
    degrees = read_degrees(lines[0].text)
    p = () if degrees else lines[0].value("the field", radix=10)
    values = [
        line.value(what)
        for line, what in zip(lines[1:], (*_FOUR_LINES[1:], "the order"), strict=False)
    ]
    layout = "the four-line layout is p or the polynomial, b, x and y, then the order if known"
    if len(lines) < len(_FOUR_LINES):
        raise CurveError(
            f"a line is missing: the file ends before {_FOUR_LINES[len(lines)]}; {layout}"
        )
    if len(lines) > len(_FOUR_LINES) + 1:
        raise CurveError(f"it has {len(lines)} lines of values, but {layout}, one to a line")
    b, x, y, *order = values
    return Draft(
        p=p,
        degrees=degrees or (),
        a=(1, 0) if degrees else (-3, 0),
        a_is_implied=True,
        b=b,
        x=x,
        y=y,
        order=order[0] if order else (),
    )


def _miracl(lines: list[_Line]) -> Draft:
    if lines[0].text.startswith("-"):
        raise CurveError("a negative size marks a supersingular binary curve, which is unsupported")
    bits = lines[0].count("the field's size")
    p: Readings = ()
    degrees: tuple[int, ...] = ()
    # Where a prime curve has p, a binary one has a, which is usually 0 or 1.
    if len(lines) == 7 and (p := lines[1].value("p"))[0] > 1:
        rest = lines[2:]
    elif len(lines) == 9:
        middle = [line.count("a degree of the polynomial") for line in lines[6:]]
        degrees, rest = (bits, *filter(None, middle), 0), lines[1:6]
    else:
        raise CurveError(
            f"it has {len(lines)} lines of values, but MIRACL's layout has 7 for a prime field "
            "(bits, p, a, b, order, x, y) and 9 for a binary one (m, a, b, order, x, y, and the "
            "polynomial's three middle degrees)"
        )
    names = ("a", "b", "the order", *_FOUR_LINES[2:])
    a, b, order, x, y = (line.value(what) for line, what in zip(rest, names, strict=True))
    return Draft(p=p, degrees=degrees, a=a, b=b, x=x, y=y, order=order, stated_bits=bits)
