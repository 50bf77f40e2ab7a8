"""Two papers' results, and tables that set ours beside them."""

from collections.abc import Iterator

from pkbench_analysis.render.table import Column, Table
from pkbench_analysis.rows.result import Value
from pkbench_analysis.studies.libraries.comparison import Comparison, title
from pkbench_analysis.studies.libraries.method import OVERALL, Case, Ranking

_PLATFORMS = {"p4_windows": "P4, Windows", "p4_linux": "P4, Linux", "ultrasparc": "UltraSPARC II"}
_OPERATIONS = {
    "integer": ("mul", "exp3", "exp65537", "exp", "gcd", "inv"),
    "prime-curve": ("point-add", "point-mul"),
}
# Its curves had 162, 226 and 386 bits; these are the nearest of ours.
_SIZES = {"integer": ("768", "1024", "2048"), "prime-curve": ("p192", "p224", "p384")}
# The multiprecision library comparison's Figures 10 to 12, 16 and 18: on each platform, a rank for
# each operation and then the overall one. Its Figure 17, prime curves on Linux, is not included.
PAPER_RANKS: dict[str, dict[str, tuple[tuple[float, ...] | None, ...]]] = {
    "integer": {
        "gmp": (
            (1.00, 1.00, 1.00, 1.00, 1.01, 1.08, 1.01),
            (1.00, 1.00, 1.01, 1.00, 1.00, 1.08, 1.01),
            (1.00, 1.00, 1.00, 1.00, 1.00, 1.12, 1.02),
        ),
        "miracl": (
            (3.58, 22.40, 4.56, 2.62, 5.15, 3.15, 5.00),
            (3.60, 21.06, 4.30, 2.77, 3.99, 2.36, 4.52),
            (9.08, 23.85, 2.98, 7.41, 8.77, 3.71, 7.33),
        ),
        "openssl": (
            (2.75, 8.07, 2.65, 2.33, 8.31, 12.17, 4.90),
            (2.80, 7.12, 2.43, 2.43, 8.93, 12.49, 4.86),
            (2.16, 7.80, 2.81, 2.45, 7.67, 7.74, 4.36),
        ),
    },
    "prime-curve": {
        "miracl": ((1.05, 2.24, 1.53), None, (1.49, 2.60, 1.97)),
        "openssl": ((1.30, 1.00, 1.14), None, (1.00, 1.00, 1.00)),
    },
}
# The Crympix paper's Table 1, in microseconds: MIRACL in C, and GMP with assembly.
_CRYMPIX = {"1024": (17, 4), "2048": (68, 15), "4096": (277, 47), "8192": (1097, 154)}


def as_in_the_paper(comparison: Comparison) -> dict[str, Ranking]:
    """By group, our ranking of just the paper's libraries and sizes, where we have them all."""
    rankings = {}
    for group, libraries in PAPER_RANKS.items():
        cases = [Case(name, size) for name in _OPERATIONS[group] for size in _SIZES[group]]
        ours = comparison.rankings.get(group, Ranking({})).only(cases, libraries)
        if ours.libraries == sorted(libraries) and set(ours.common) == set(cases):
            rankings[group] = ours
    return rankings


def beside_the_papers(comparison: Comparison) -> Iterator[Table]:
    rows: list[list[Value]] = [
        [
            title(group),
            title(operation),
            library,
            ours.ranks(operation)[library],
            *(ranks[index] if ranks else None for ranks in platforms),
        ]
        for group, ours in as_in_the_paper(comparison).items()
        for index, operation in enumerate((*_OPERATIONS[group], OVERALL))
        for library, platforms in PAPER_RANKS[group].items()
    ]
    if rows:
        yield Table(
            "library-ranks-beside-paper",
            "Our ranks beside those of the multiprecision library comparison",
            [
                *(Column(key, key.capitalize()) for key in ("group", "operation", "library")),
                Column("ours", "Ours", ".2f"),
                *(Column(key, name, ".2f", "Paper") for key, name in _PLATFORMS.items()),
            ],
            rows,
            (
                "Ours are ranked again among these libraries alone, at the paper's 768, 1024 and "
                "2048 bits, and on P-192, P-224 and P-384 for its curves of 162, 226 and 386 bits. "
                "The paper ranked GMP 4.1.2, MIRACL 4.82 and OpenSSL 0.9.7c among eight libraries.",
                "Our point additions include the return to affine coordinates; it does not say "
                "whether its own did.",
                *comparison.notes,
            ),
        )
    yield from _beside_crympix(comparison)


def _beside_crympix(comparison: Comparison) -> Iterator[Table]:
    cycles = comparison.rankings.get("integer", Ranking({})).cycles
    rows: list[list[Value]] = [
        [int(bits), ours["miracl"] / ours["gmp"], miracl / gmp]
        for bits, (miracl, gmp) in _CRYMPIX.items()
        if {"miracl", "gmp"} <= set(ours := cycles.get(Case("mul", bits), {}))
    ]
    if rows:
        yield Table(
            "library-multiplication-beside-crympix",
            "Multiplication: time of MIRACL in C over that of GMP with assembly",
            [
                Column("bits", "Bits", "d"),
                Column("ours", "Ours", ".2f"),
                Column("crympix", "Crympix paper", ".2f"),
            ],
            rows,
            ("That paper timed MIRACL 4.8 and GMP 4.1.4 on a 1.4 GHz Centrino.", *comparison.notes),
        )
