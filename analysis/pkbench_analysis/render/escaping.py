"""Keeping users' text as text in each output format. Jinja escapes the HTML."""

import re
import unicodedata
from collections.abc import Sequence

from pkbench_analysis.render.look import current
from pkbench_analysis.rows.wording import one_line

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        # At the start of a row, these would be read as arguments of the \\ before it.
        "[": "{[}",
        "*": "{*}",
        "²": "$^2$",
        "×": r"$\times$",
        "−": "$-$",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≈": r"$\approx$",
        "→": r"$\rightarrow$",
        "–": "--",
        "—": "---",
        "…": r"\ldots{}",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
    }
)


def latex(text: str) -> str:
    escaped = re.sub("-(?=-)", "-\0", one_line(text)).translate(_LATEX).replace("\0", "{}")
    return "".join(map(_typesettable, escaped))


def latex_caption(title: str) -> str:
    return latex(title if title.endswith((".", "?")) else f"{title}.")


def _typesettable(character: str) -> str:
    """pdfLaTeX stops at a letter that its default fonts lack, so that shows as its code."""
    base, *accents = list(unicodedata.normalize("NFD", character))
    accented = ord(character) < 0x180 and base.isascii() and accents != ["\N{COMBINING OGONEK}"]
    if accented or character in "ßæÆøØœŒłŁµ°§":
        return character
    return f"{{[}}U+{ord(character):04X}]"


def markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", one_line(text))


def csv_text(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return "'" + text if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")) else text


def plot_label(text: str, limit: int = 28) -> str:
    """The author's label for the text, or else one line of at most `limit` characters.

    The figure style turns off `$` mathematics.
    """
    if (label := current().label(text)) is not None:
        return label
    text = one_line(text)
    if len(text) <= limit:
        return text
    tail = limit // 2
    return f"{text[: limit - tail - 1]}…{text[-tail:]}"


def plot_labels(names: Sequence[str], limit: int = 28) -> list[str]:
    """Labels for distinct names. Those that shortening makes alike are numbered in order."""
    labels = [plot_label(name, limit) for name in names]
    return [
        f"{label} ({labels[: index + 1].count(label)})"
        if labels.count(label) > 1 and current().label(name) is None
        else label
        for index, (name, label) in enumerate(zip(names, labels, strict=True))
    ]
