"""The claims of the paper's sections 5 and 7, in its order. docs/findings.md gives the reasons.

Each threshold comes from the paper's words. Never move one to change a verdict.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass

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

    @property
    def holds(self) -> bool:
        return self.cases_holding == self.cases


@dataclass(frozen=True)
class Claim:
    """It holds if every case of `measure` stands in `relation` to `threshold`.

    `test` describes the worst case.
    `paper_says` is shown where the paper's tables cannot give the measure.
    """

    statement: str
    test: str
    measure: Callable[[Evidence], list[Measure]]
    relation: str
    threshold: float
    paper_says: str = ""

    def holds(self, value: float) -> bool:
        return _RELATIONS[self.relation](value, self.threshold)

    def judge(self, evidence: Evidence) -> Verdict | None:
        try:
            cases = self.measure(evidence)
        except NotMeasured:
            return None
        worst = max(cases) if self.relation in ("<", "≤") else min(cases)
        return Verdict(worst, sum(self.holds(case.value) for case in cases), len(cases))


# fmt: off
CLAIMS = (
    Claim("ECC runs no more instructions than its classic counterpart",
          "highest ECC / classic of 8 pairs", measures.instructions, "≤", 1),
    Claim("Binary-field ECC has a higher share of memory operations",
          "least lead of 4 pairs, in points", measures.binary_memory_share, ">", 0),
    Claim("Binary-field ECC always has a higher share of loads",
          "least lead of 4 pairs, in points", measures.binary_load_share, ">", 0),
    Claim("Prime-field ECC's share of memory operations is nearer classic's",
          "mean gap to classic, prime / binary", measures.prime_share_nearer, "<", 1),
    Claim("ECC's share of loads is nearer Rijndael's",
          "mean gap to rj.enc, ECC / classic", measures.loads_like_rijndael, "<", 1),
    Claim("Binary-field ECC makes fewer memory references",
          "highest ECC / classic of 4 pairs", measures.memory_references, "<", 1),
    Claim("Binary-field ECC takes longer than classic",
          "lowest ECC / classic of 4 pairs", measures.binary_time, ">", 1, "longer"),
    Claim("Prime-field ECC mostly takes about as long as classic",
          "pairs of 4 within a factor of 1.5", measures.prime_time_similar, "≥", 3, "similar"),
    Claim("Long prime-field keys take much longer than classic",
          "lowest p521 / 1024 bits of 4 pairs", measures.long_prime_time, "≥", 2, "much more"),
    Claim("ECC has worse locality than classic",
          "I + D miss rate, lowest ECC / classic of 8 pairs", measures.locality, ">", 1, "worse"),
    Claim("Misses approach zero at 32 KB",
          "highest I + D misses per 1000", measures.misses_in_large_caches, "<", 1, "near 0"),
    Claim("Longer times go with higher miss rates",
          "rank correlation over 23 workloads", measures.time_follows_misses, "≥", 0.7, "close"),
    Claim("RSA misses less on instructions than ECC encryption",
          "highest RSA / lowest ec-elg rate", measures.rsa_instruction_misses, "<", 1, "lower"),
    Claim("RSA misses more on data than ECC encryption",
          "lowest RSA / highest ec-elg rate", measures.rsa_data_misses, ">", 1, "higher"),
    Claim("ec-dh.b163 stalls on memory over 75% of the time",
          "memory stalls, % of cycles", measures.ecdh_stalls, ">", 75, "> 75"),
    Claim("ec-dh.b163 needs 16 KB of I-cache",
          "least KB with I-stalls within 5%", measures.ecdh_icache_need, "=", 16, "16"),
    Claim("ec-dh.b163 needs 2 KB of D-cache",
          "least KB with D-stalls within 5%", measures.ecdh_dcache_need, "=", 2, "2"),
    Claim("Slower memory raises the share of stalls",
          "least rise from 24 to 96 cycles, in points", measures.slow_memory, ">", 0, "higher"),
    Claim("Stalls matter more in binary than in prime fields",
          "least lead of 8 pairs, in points", measures.binary_stalls_more, ">", 0, "more"),
    Claim("bf and rj miss far more on data",
          "lowest rate / public-key median", measures.cipher_data_misses, "≥", 2, "much more"),
    Claim("pgp.enc misses on data as classic does",
          "factor from the classic median", measures.pgp_data_misses, "≤", 1.5, "same"),
    Claim("bf and rj miss on instructions more as ECC does",
          "median gap, to ECC / to classic", measures.cipher_instruction_misses, "<", 1, "nearer"),
)
# fmt: on
