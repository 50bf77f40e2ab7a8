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
    "binary-curve": ("point-add", "point-mul"),
}
_SIZES = {
    "integer": ("768", "1024", "2048"),
    # The paper's curves had 162, 226 and 386 bits; these are the nearest of ours.
    "prime-curve": ("p192", "p224", "p384"),
    "binary-curve": ("b163", "b233", "b409"),
}
# The multiprecision library comparison's Figures 10 to 16 and 18: on each platform, a rank for
# each operation and then the overall one. Its Figure 17, prime curves on Linux, is not included.
# LiDIA and Piologie are shown only if the user has added them.
PAPER_RANKS: dict[str, dict[str, tuple[tuple[float, ...] | None, ...]]] = {
    "integer": {
        "cln": (
            (2.12, 2.23, 2.25, 2.79, 1.34, 1.37, 1.95),
            (1.50, 1.27, 1.39, 1.87, 1.37, 1.27, 1.43),
            (1.21, 1.60, 1.70, 1.98, 1.67, 1.40, 1.58),
        ),
        "cryptopp": (
            (7.11, 15.17, 4.71, 4.04, 464.90, 9.99, 14.56),
            (4.49, 9.19, 3.79, 5.04, 65.96, 16.82, 9.78),
            (16.43, 38.52, 18.10, 17.68, 184.68, 49.08, 34.99),
        ),
        "gmp": (
            (1.00, 1.00, 1.00, 1.00, 1.01, 1.08, 1.01),
            (1.00, 1.00, 1.01, 1.00, 1.00, 1.08, 1.01),
            (1.00, 1.00, 1.00, 1.00, 1.00, 1.12, 1.02),
        ),
        "lidia": (
            (1.08, 1.45, 1.08, 1.65, 1.03, 1.10, 1.21),
            (1.00, 1.10, 1.06, 1.84, 1.00, 1.09, 1.15),
            (1.00, 1.20, 1.10, 1.55, 1.02, 1.14, 1.16),
        ),
        "miracl": (
            (3.58, 22.40, 4.56, 2.62, 5.15, 3.15, 5.00),
            (3.60, 21.06, 4.30, 2.77, 3.99, 2.36, 4.52),
            (9.08, 23.85, 2.98, 7.41, 8.77, 3.71, 7.33),
        ),
        "ntl": (
            (1.01, 1.42, 1.17, 1.18, 1.00, 1.00, 1.12),
            (1.01, 1.20, 1.10, 1.29, 1.01, 1.00, 1.10),
            (1.00, 1.25, 1.15, 1.13, 1.05, 1.00, 1.09),
        ),
        "openssl": (
            (2.75, 8.07, 2.65, 2.33, 8.31, 12.17, 4.90),
            (2.80, 7.12, 2.43, 2.43, 8.93, 12.49, 4.86),
            (2.16, 7.80, 2.81, 2.45, 7.67, 7.74, 4.36),
        ),
        "piologie": (
            (7.60, 7.40, 6.63, 10.65, 16.41, 213.30, 15.51),
            (5.35, 5.01, 5.07, 8.79, 21.95, 24.22, 9.27),
            (3.51, 4.13, 4.06, 5.95, 9.13, 37.22, 7.01),
        ),
    },
    "prime-curve": {
        "cryptopp": ((6.02, 3.72, 4.73), None, (9.46, 7.15, 8.23)),
        "lidia": ((1.97, 3.45, 2.61), None, (1.05, 1.73, 1.35)),
        "miracl": ((1.05, 2.24, 1.53), None, (1.49, 2.60, 1.97)),
        "openssl": ((1.30, 1.00, 1.14), None, (1.00, 1.00, 1.00)),
    },
    "binary-curve": {
        "cryptopp": ((4.56, 4.35, 4.46), (9.55, 8.67, 9.10), (17.10, 16.65, 16.87)),
        "lidia": ((1.33, 1.22, 1.28), (1.00, 1.00, 1.00), (1.00, 1.00, 1.00)),
        "miracl": ((1.00, 1.00, 1.00), (1.48, 1.32, 1.40), (1.17, 1.15, 1.16)),
    },
}
# The Crympix paper's Table 1, in microseconds: MIRACL in C, and GMP with assembly.
_CRYMPIX = {"1024": (17, 4), "2048": (68, 15), "4096": (277, 47), "8192": (1097, 154)}


def as_in_the_paper(comparison: Comparison) -> dict[str, Ranking]:
    """By group, our ranking at the paper's sizes, of its libraries that ran every one of them."""
    rankings = {}
    for group, libraries in PAPER_RANKS.items():
        cases = [Case(name, size) for name in _OPERATIONS[group] for size in _SIZES[group]]
        ours = comparison.rankings.get(group, Ranking({}))
        ran = [name for name in libraries if all(name in ours.cycles.get(c, ()) for c in cases)]
        if len(ran) > 1:
            rankings[group] = ours.only(cases, ran)
    return rankings


def beside_the_papers(comparison: Comparison) -> Iterator[Table]:
    rows: list[list[Value]] = [
        [
            title(group),
            title(operation),
            library,
            ours.ranks(operation)[library],
            *(ranks[index] if ranks else None for ranks in PAPER_RANKS[group][library]),
        ]
        for group, ours in as_in_the_paper(comparison).items()
        for index, operation in enumerate((*_OPERATIONS[group], OVERALL))
        for library in ours.libraries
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
                "2048 bits, on B-163, B-233 and B-409, and on P-192, P-224 and P-384 for its prime "
                "curves of 162, 226 and 386 bits.",
                "The paper's are as published, among CLN 1.1.5, Crypto++ 5.1, GMP 4.1.2, LiDIA "
                "2.1pre7, MIRACL 4.82, NTL 5.3.1, OpenSSL 0.9.7c and Piologie 1.3.2. Where its "
                "fastest is not shown, no rank in its column is 1.",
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
