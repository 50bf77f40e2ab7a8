"""The claims of the paper's sections 5 and 7, in its order. docs/findings.md gives the reasons.

Each threshold comes from the paper's words. Never move one to change a verdict.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace

from pkbench_analysis.render.finding import run_ids_of
from pkbench_analysis.studies.paper.claims import measures
from pkbench_analysis.studies.paper.claims.evidence import Evidence, NotMeasured
from pkbench_analysis.studies.paper.claims.measures import Measure

_RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": operator.lt,
    "≤": operator.le,
    "=": operator.eq,
    "≥": operator.ge,
    ">": operator.gt,
}


@dataclass(frozen=True)
class Verdict:
    worst: Measure
    cases_holding: int
    cases: int
    run_ids: frozenset[int]

    @property
    def holds(self) -> bool:
        return self.cases_holding == self.cases


@dataclass(frozen=True)
class Claim:
    """It holds if every case of `measure` stands in `relation` to `threshold`.

    `test` describes the worst case, and `shown_in` names the figures and tables of its numbers.
    `paper_says` is shown where the paper's tables cannot give the measure.
    """

    statement: str
    test: str
    measure: Callable[[Evidence], list[Measure]]
    relation: str
    threshold: float
    shown_in: tuple[str, ...]
    paper_says: str = ""

    def holds(self, value: float) -> bool:
        return _RELATIONS[self.relation](value, self.threshold)

    def judge(self, evidence: Evidence) -> Verdict | None:
        evidence = replace(evidence, read=[])
        try:
            cases = self.measure(evidence)
        except NotMeasured:
            return None
        worst = max(cases) if self.relation in ("<", "≤") else min(cases)
        holding = sum(self.holds(case.value) for case in cases)
        return Verdict(worst, holding, len(cases), run_ids_of(evidence.read))


_COUNTS = ("counts-beside-paper",)
_MIX = ("fig3-instruction-mix", *_COUNTS)
_TIME, _STALLS = ("fig4-execution-time",), ("cpi-stack",)
_CURVES, _BARS = ("fig5-misses",), ("fig6-misses-by-workload",)

# fmt: off
CLAIMS = (
    Claim("ECC runs no more instructions than its classic counterpart",
          "highest ECC / classic of 8 pairs", measures.instructions, "≤", 1, _COUNTS),
    Claim("Binary-field ECC has a higher share of memory operations",
          "least lead of 4 pairs, in points", measures.binary_memory_share, ">", 0, _MIX),
    Claim("Binary-field ECC always has a higher share of loads",
          "least lead of 4 pairs, in points", measures.binary_load_share, ">", 0, _MIX),
    Claim("Prime-field ECC's share of memory operations is nearer classic's",
          "mean gap to classic, prime / binary", measures.prime_share_nearer, "<", 1, _MIX),
    Claim("ECC's share of loads is nearer Rijndael's",
          "mean gap to rj.enc, ECC / classic", measures.loads_like_rijndael, "<", 1, _MIX),
    Claim("Binary-field ECC makes fewer memory references",
          "highest ECC / classic of 4 pairs", measures.memory_references, "<", 1, _COUNTS),
    Claim("Binary-field ECC takes longer than classic",
          "lowest ECC / classic of 4 pairs", measures.binary_time, ">", 1, _TIME, "longer"),
    Claim("Prime-field ECC mostly takes about as long as classic",
          "pairs of 4 within a factor of 1.5",
          measures.prime_time_similar, "≥", 3, _TIME, "similar"),
    Claim("Long prime-field keys take much longer than classic",
          "lowest p521 / 1024 bits of 4 pairs",
          measures.long_prime_time, "≥", 2, _TIME, "much more"),
    Claim("ECC has worse locality than classic",
          "I + D miss rate, lowest ECC / classic of 8 pairs",
          measures.locality, ">", 1, _BARS, "worse"),
    Claim("Misses approach zero at 32 KB",
          "highest I + D misses per 1000",
          measures.misses_in_large_caches, "<", 1, _CURVES, "near 0"),
    Claim("Longer times go with higher miss rates",
          "rank correlation over 23 workloads",
          measures.time_follows_misses, "≥", 0.7, _TIME + _BARS, "close"),
    Claim("RSA misses less on instructions than ECC encryption",
          "highest RSA / lowest ec-elg rate",
          measures.rsa_instruction_misses, "<", 1, _BARS, "lower"),
    Claim("RSA misses more on data than ECC encryption",
          "lowest RSA / highest ec-elg rate", measures.rsa_data_misses, ">", 1, _BARS, "higher"),
    Claim("ec-dh.b163 stalls on memory over 75% of the time",
          "memory stalls, % of cycles", measures.ecdh_stalls, ">", 75, _STALLS, "> 75"),
    Claim("ec-dh.b163 needs 16 KB of I-cache",
          "least KB with I-stalls within 5%", measures.ecdh_icache_need, "=", 16, _CURVES, "16"),
    Claim("ec-dh.b163 needs 2 KB of D-cache",
          "least KB with D-stalls within 5%", measures.ecdh_dcache_need, "=", 2, _CURVES, "2"),
    Claim("Slower memory raises the share of stalls",
          "least rise from 24 to 96 cycles, in points",
          measures.slow_memory, ">", 0, _STALLS, "higher"),
    Claim("Stalls matter more in binary than in prime fields",
          "least lead of 8 pairs, in points", measures.binary_stalls_more, ">", 0, _STALLS, "more"),
    Claim("bf and rj miss far more on data",
          "lowest rate / public-key median",
          measures.cipher_data_misses, "≥", 2, _BARS, "much more"),
    Claim("pgp.enc misses on data as classic does",
          "factor from the classic median", measures.pgp_data_misses, "≤", 1.5, _BARS, "same"),
    Claim("bf and rj miss on instructions more as ECC does",
          "median gap, to ECC / to classic",
          measures.cipher_instruction_misses, "<", 1, _BARS, "nearer"),
)
# fmt: on
