"""Each step's time, for each field and discriminant, from the rows of the suite cm-curve."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pkbench_analysis.rows.result import Result
from pkbench_analysis.rows.slices import Slice, one_slice
from pkbench_analysis.rows.views import of_programs
from pkbench_analysis.studies.cm_curves.estimate import LEAST_SEEDS, Estimate, mean_of

KINDS = ("hilbert", "weber")


@dataclass(frozen=True)
class Times:
    """Millions of cycles for one field and discriminant. The mappings are by kind of polynomial."""

    bits: int
    discriminant: int
    class_number: int
    searches: Sequence[float]
    polynomial: Mapping[str, Estimate]
    equation: Mapping[str, Estimate]

    @property
    def search(self) -> Estimate:
        return mean_of(self.searches)

    @property
    def others(self) -> Mapping[str, Estimate]:
        """Every step but the polynomial's construction."""
        return {kind: self.search + self.equation[kind] for kind in KINDS}


@dataclass(frozen=True)
class Measured:
    """`times` are by field, then by class number."""

    times: Sequence[Times]
    source: Slice


def kernel_rows(rows: Sequence[Result]) -> Sequence[Result]:
    """A whole program would add starting MIRACL, finding a base point and writing its file."""
    return of_programs(rows, lambda row: row.suite == "cm-curve" and row.region == "kernel")


def mcycles(rows: Sequence[Result]) -> list[float]:
    return sorted(row.cycles / 1e6 for row in rows)


def measured_times(rows: Sequence[Result]) -> Measured:
    found = one_slice(
        kernel_rows(rows),
        ("seed",),
        usable=lambda offered: bool(_complete_cases(offered)),
        needs=f"each step of generating a curve, with at least {LEAST_SEEDS} seeds, "
        "such as `pkbench sweep cm-curves`",
    )
    return Measured(_complete_cases(found), found)


def _complete_cases(found: Slice) -> list[Times]:
    """The fields and discriminants that have every step, with enough seeds where they matter."""
    tags = ("step", "polynomial", "bits", "discriminant")
    runs = {tuple(map(own[0].tag, tags)): own for own in found.by_workload.values()}
    complete = []
    for (step, _, bits, d), searches in runs.items():
        if step != "order" or bits is None or d is None:
            continue
        polynomials = {kind: runs.get(("polynomial", kind, None, d), []) for kind in KINDS}
        equations = {kind: runs.get(("equation", kind, bits, d), []) for kind in KINDS}
        seeds = min(map(len, (searches, *equations.values())))
        if seeds >= LEAST_SEEDS and all(polynomials.values()):
            times = Times(
                int(bits),
                int(d),
                int(searches[0].tag("class_number") or 0),
                mcycles(searches),
                {kind: Estimate(mcycles(own)[0]) for kind, own in polynomials.items()},
                {kind: mean_of(mcycles(own)) for kind, own in equations.items()},
            )
            complete.append(times)
    return sorted(complete, key=lambda each: (each.bits, each.class_number))
