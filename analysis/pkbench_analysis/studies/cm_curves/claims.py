"""The paper's findings, each as a measure that is taken from its times and from ours alike."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from math import inf

from pkbench_analysis.render.finding import Finding
from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Value
from pkbench_analysis.rows.wording import counted
from pkbench_analysis.studies.cm_curves import published
from pkbench_analysis.studies.cm_curves.estimate import Estimate
from pkbench_analysis.studies.cm_curves.times import KINDS, Measured, Times

_SMALLEST, _LARGEST = min(published.BY_DISCRIMINANT), max(published.BY_DISCRIMINANT)
_SMALLER_BITS = 175
_VERDICTS = (
    "The bounds are ours, since the paper gives its findings in words. A verdict is unsettled if a "
    "bound is within two standard errors."
)


@dataclass(frozen=True)
class _Case:
    """What both we and the paper measure. `conversion` is Weber's other steps less Hilbert's."""

    hilbert: Estimate
    weber: Estimate
    others: Estimate
    conversion: Estimate

    @property
    def gain(self) -> Estimate:
        return self.hilbert / self.weber


# By the field's size and the discriminant.
_Cases = Mapping[tuple[int, int], _Case]


@dataclass(frozen=True)
class _Claim:
    """`measure` raises KeyError if a case that it needs is missing."""

    text: str
    measure_text: str
    measure: Callable[[_Cases], Estimate]
    least: float = -inf
    most: float = inf

    @property
    def bounds(self) -> str:
        if self.most == inf:
            return f"> {self.least:g}"
        return f"< {self.most:g}" if self.least == -inf else f"{self.least:g} to {self.most:g}"

    def value(self, cases: _Cases) -> Estimate | None:
        try:
            return self.measure(cases)
        except KeyError:
            return None

    def verdict(self, value: Estimate) -> str:
        if min(abs(value.mean - bound) for bound in (self.least, self.most)) < 2 * value.error:
            return "unsettled"
        return "holds" if self.least < value.mean < self.most else "fails"


def _first(cases: _Cases) -> _Case:
    return cases[published.BITS, _SMALLEST]


def _last(cases: _Cases) -> _Case:
    return cases[published.BITS, _LARGEST]


def _others_in_all(cases: _Cases, bits: int) -> Estimate:
    return sum((cases[bits, d].others for d in published.BY_DISCRIMINANT), Estimate(0))


_CLAIMS = (
    _Claim(
        "Constructing the polynomial takes most of the time",
        f"Hilbert's / other steps, D = {_LARGEST}",
        lambda cases: _last(cases).hilbert / _last(cases).others,
        least=1,
    ),
    _Claim(
        "Weber's polynomial is the faster to construct",
        f"Hilbert's / Weber's, D = {_SMALLEST}",
        lambda cases: _first(cases).gain,
        least=1,
    ),
    _Claim(
        "It is faster by far",
        f"Hilbert's / Weber's, D = {_LARGEST}",
        lambda cases: _last(cases).gain,
        least=10,
    ),
    _Claim(
        "Its lead grows with the class number",
        f"that ratio, D = {_LARGEST} / D = {_SMALLEST}",
        lambda cases: _last(cases).gain / _first(cases).gain,
        least=1,
    ),
    _Claim(
        "Weber's roots add little to the other steps",
        f"share added, D = {_LARGEST}",
        lambda cases: _last(cases).conversion / _last(cases).others,
        most=0.1,
    ),
    _Claim(
        "The other steps grow with the class number",
        f"D = {_LARGEST} / D = {_SMALLEST}",
        lambda cases: _last(cases).others / _first(cases).others,
        least=1,
    ),
    _Claim(
        f"Times are similar at {_SMALLER_BITS} and {published.BITS} bits",
        f"other steps, {_SMALLER_BITS} / {published.BITS} bits, every D",
        lambda cases: _others_in_all(cases, _SMALLER_BITS) / _others_in_all(cases, published.BITS),
        least=0.5,
        most=2,
    ),
)


def _our_case(times: Times) -> _Case:
    # Both polynomials share one search, so its error cancels in their difference.
    conversion = times.equation["weber"] - times.equation["hilbert"]
    polynomial = times.polynomial
    return _Case(polynomial["hilbert"], polynomial["weber"], times.others["hilbert"], conversion)


def _papers_case(times: published.Published) -> _Case:
    hilbert, weber = (Estimate(times.polynomial[kind]) for kind in KINDS)
    others, with_weber = (Estimate(times.others[kind]) for kind in KINDS)
    return _Case(hilbert, weber, others, with_weber - others)


def exhibits(measured: Measured) -> Iterator[Finding | Table]:
    ours = {(each.bits, each.discriminant): _our_case(each) for each in measured.times}
    papers = {(published.BITS, d): _papers_case(t) for d, t in published.BY_DISCRIMINANT.items()}
    lines: list[list[Value]] = []
    for claim in _CLAIMS:
        if value := claim.value(ours):
            paper = claim.value(papers)
            words = [claim.text, claim.measure_text, claim.bounds]
            numbers = [paper.mean if paper else None, value.mean, value.error]
            lines.append([*words, *numbers, claim.verdict(value)])
    if not lines:
        return

    verdicts = [line[-1] for line in lines]
    missed = [f"{line[0]}: {line[-1]}." for line in lines if line[-1] != "holds"]
    yield Finding(
        f"Of {counted(len(lines), 'finding')} in the ECC-lib paper on generating curves, "
        f"{verdicts.count('holds')} held here.",
        " ".join((*missed, *measured.source.notes)),
    ).resting_on(measured.source.rows, "cm-curves-claims", "cm-curves-steps", "cm-curves-times")
    yield Table(
        "cm-curves-claims",
        "Do the ECC-lib paper's findings hold?",
        [
            Column("claim", "Finding"),
            Column("measure", "Measure"),
            Column("holds_if", "Holds if"),
            Column("paper", "Paper", ",.3f"),
            Column("ours", "Ours", ",.3f"),
            Column("standard_error", "±", ".3f"),
            Column("verdict", "Verdict"),
        ],
        lines,
        (
            f"Fields have {published.BITS} bits, and the other steps are those with Hilbert's "
            "polynomial, unless stated. ± is the standard error over seeds.",
            _VERDICTS,
            published.SOURCE,
            "Our runs:",
            *measured.source.notes,
        ),
        measured.source.left_out,
    )
