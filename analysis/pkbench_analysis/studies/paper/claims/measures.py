"""The numbers that each claim is judged on: one for each case that it covers."""

import math
from collections.abc import Callable, Iterable, Sequence
from statistics import correlation, fmean, median
from typing import NamedTuple

from pkbench_analysis.rows.wording import listing
from pkbench_analysis.studies.paper.claims.evidence import Evidence, NotMeasured

# The paper compares ec-elg, which encrypts and decrypts, with the sum of elge and elgd.
_COUNTERPARTS = {
    "ec-dh": "dh.1024",
    "ec-sign": "dssign.1024",
    "ec-verify": "dsverify.1024",
    "ec-elg": "elge.1024+elgd.1024",
}
_RSA = ("rsae.1024", "rsad.1024")
_CLASSIC = ("dh.1024", "dssign.1024", "dsverify.1024", *_RSA, "elge.1024", "elgd.1024")
# It reports the first and the last key size of each field.
_CURVES = ("b163", "b571", "p192", "p521")
_ECC = tuple(f"{k}.{curve}" for k in _COUNTERPARTS for curve in _CURVES)
_PUBLIC_KEY = (*_CLASSIC, *_ECC)
_CIPHERS = ("bf.enc", "bf.dec", "rj.enc", "rj.dec")
_ELGAMAL = ("ec-elg.b163", "ec-elg.p192")
_MISSES = ("icache_misses", "dcache_misses")
_PAPER_SIZES = tuple(256 << step for step in range(8))
_NEED_MARGIN = 0.05
CASES_TEXT = (
    f"The 4 pairs are {listing([f'{ecc} with {other}' for ecc, other in _COUNTERPARTS.items()])}, "
    "on b163 for binary fields, p192 for prime fields and p521 for long keys. "
    "The 8 pairs are those on b163 and p192, but where the two fields are compared: there each "
    "kernel on b163 is paired with itself on p192, and on b571 with p521. "
    f"The {len(_PUBLIC_KEY)} public-key workloads are {listing(_CLASSIC, len(_CLASSIC))}, "
    f"and those four ECC kernels on {listing(_CURVES)}."
)


class Measure(NamedTuple):
    value: float
    case: str = ""


def _pairs(*curves: str) -> list[tuple[str, str]]:
    return [(f"{k}.{curve}", classic) for k, classic in _COUNTERPARTS.items() for curve in curves]


def _ratio(top: float, bottom: float) -> float:
    if top == bottom == 0:
        raise NotMeasured
    return top / bottom if bottom else math.inf


def _ratios(of: Callable[[str], float], *curves: str) -> list[Measure]:
    return [Measure(_ratio(of(ecc), of(classic)), ecc) for ecc, classic in _pairs(*curves)]


def _share(e: Evidence, name: str, *columns: str) -> float:
    return 100 * e.count(name, *columns) / e.count(name, "instructions")


def _share_gaps(e: Evidence, curve: str, *columns: str) -> list[Measure]:
    return [
        Measure(_share(e, ecc, *columns) - _share(e, classic, *columns), ecc)
        for ecc, classic in _pairs(curve)
    ]


def _mpki(e: Evidence, name: str, *columns: str, size: int = 1024) -> float:
    return 1000 * e.at(name, *columns, size=size) / e.at(name, "instructions", size=size)


def _rates(e: Evidence, names: Iterable[str], column: str) -> list[float]:
    return [_mpki(e, name, column) for name in names]


def _stall_share(e: Evidence, name: str, latency: int = 24) -> float:
    return e.at(name, "memory_stall_percent", latency=latency)


def _larger_over_smaller(ratio: float) -> float:
    """How many times one is the other, whichever is larger."""
    return max(ratio, _ratio(1, ratio))


def instructions(e: Evidence) -> list[Measure]:
    return _ratios(lambda name: e.count(name, "instructions"), "b163", "p192")


def binary_memory_share(e: Evidence) -> list[Measure]:
    return _share_gaps(e, "b163", "loads", "stores")


def binary_load_share(e: Evidence) -> list[Measure]:
    return _share_gaps(e, "b163", "loads")


def prime_share_nearer(e: Evidence) -> list[Measure]:
    prime, binary = (
        fmean(abs(gap.value) for gap in _share_gaps(e, curve, "loads", "stores"))
        for curve in ("p192", "b163")
    )
    return [Measure(_ratio(prime, binary))]


def loads_like_rijndael(e: Evidence) -> list[Measure]:
    rijndael = _share(e, "rj.enc", "loads")
    ecc, classic = (
        fmean(abs(_share(e, name, "loads") - rijndael) for name in side)
        for side in zip(*_pairs("b163", "p192"), strict=True)
    )
    return [Measure(_ratio(ecc, classic))]


def memory_references(e: Evidence) -> list[Measure]:
    return _ratios(lambda name: e.count(name, "loads", "stores"), "b163")


def binary_time(e: Evidence) -> list[Measure]:
    return _ratios(lambda name: e.at(name, "cycles"), "b163")


def prime_time_similar(e: Evidence) -> list[Measure]:
    ratios = _ratios(lambda name: e.at(name, "cycles"), "p192")
    return [Measure(sum(_larger_over_smaller(ratio.value) <= 1.5 for ratio in ratios))]


def long_prime_time(e: Evidence) -> list[Measure]:
    return _ratios(lambda name: e.at(name, "cycles"), "p521")


def locality(e: Evidence) -> list[Measure]:
    return _ratios(lambda name: _mpki(e, name, *_MISSES), "b163", "p192")


def misses_in_large_caches(e: Evidence) -> list[Measure]:
    return [Measure(_mpki(e, name, *_MISSES, size=32768), name) for name in _PUBLIC_KEY]


def _ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    return [sum((other < value) + (other == value) / 2 for other in values) for value in values]


def time_follows_misses(e: Evidence) -> list[Measure]:
    cycles = [e.at(name, "cycles") for name in _PUBLIC_KEY]
    rates = [_mpki(e, name, *_MISSES) for name in _PUBLIC_KEY]
    if len(set(cycles)) == 1 or len(set(rates)) == 1:
        raise NotMeasured
    return [Measure(correlation(_ranks(cycles), _ranks(rates)))]


def rsa_instruction_misses(e: Evidence) -> list[Measure]:
    rsa, ecc = (_rates(e, names, "icache_misses") for names in (_RSA, _ELGAMAL))
    return [Measure(_ratio(max(rsa), min(ecc)))]


def rsa_data_misses(e: Evidence) -> list[Measure]:
    rsa, ecc = (_rates(e, names, "dcache_misses") for names in (_RSA, _ELGAMAL))
    return [Measure(_ratio(min(rsa), max(ecc)))]


def ecdh_stalls(e: Evidence) -> list[Measure]:
    return [Measure(_stall_share(e, "ec-dh.b163"))]


def _need_kb(e: Evidence, stalls: str) -> list[Measure]:
    for size in _PAPER_SIZES:
        lost, ideal = (e.at("ec-dh.b163", key, size=size) for key in (stalls, "ideal_cycles"))
        if lost <= _NEED_MARGIN * ideal:
            return [Measure(size / 1024)]
    return [Measure(math.inf)]


def ecdh_icache_need(e: Evidence) -> list[Measure]:
    return _need_kb(e, "stall_icache")


def ecdh_dcache_need(e: Evidence) -> list[Measure]:
    return _need_kb(e, "stall_dcache")


def slow_memory(e: Evidence) -> list[Measure]:
    return [Measure(_stall_share(e, n, 96) - _stall_share(e, n), n) for n in _PUBLIC_KEY]


def binary_stalls_more(e: Evidence) -> list[Measure]:
    return [
        Measure(_stall_share(e, f"{k}.{binary}") - _stall_share(e, f"{k}.{prime}"), f"{k}.{binary}")
        for k in _COUNTERPARTS
        for binary, prime in (("b163", "p192"), ("b571", "p521"))
    ]


def cipher_data_misses(e: Evidence) -> list[Measure]:
    usual = median(_rates(e, _PUBLIC_KEY, "dcache_misses"))
    return [Measure(_ratio(_mpki(e, name, "dcache_misses"), usual), name) for name in _CIPHERS]


def pgp_data_misses(e: Evidence) -> list[Measure]:
    usual = median(_rates(e, _CLASSIC, "dcache_misses"))
    return [Measure(_larger_over_smaller(_ratio(_mpki(e, "pgp.enc", "dcache_misses"), usual)))]


def cipher_instruction_misses(e: Evidence) -> list[Measure]:
    ciphers, ecc, classic = (
        median(_rates(e, names, "icache_misses")) for names in (_CIPHERS, _ECC, _CLASSIC)
    )
    return [Measure(_ratio(abs(ciphers - ecc), abs(ciphers - classic)))]
