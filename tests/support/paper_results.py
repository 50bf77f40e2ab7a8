"""Made-up rows in the shape of the shipped experiments."""

from functools import cache
from itertools import product

from support.results import SIZES, result

CURVES = {
    **{"b163": 80, "b233": 112, "b283": 128, "b409": 192, "b571": 256},
    **{"p192": 80, "p224": 112, "p256": 128, "p384": 192, "p521": 256},
}
CLASSIC = ("dh", "dssign", "dsverify", "rsae", "rsad", "elge", "elgd")
STAND_INS = {
    **dict.fromkeys(("bf.enc", "bf.dec", "rj.enc", "rj.dec"), "symmetric"),
    **{"sha": "hash", "pgp.enc": "pgp", "pgp.dec": "pgp"},
}


def _classic(kernel, bits):
    security = {1024: 80, 2048: 112, 3072: 128}[bits]
    count = (CLASSIC.index(kernel) + 1) * bits**2 * 4
    return {"workload": f"{kernel}.{bits}", "security_bits": security, "instructions": count}


def _curves():
    kernels = ("ec-dh", "ec-sign", "ec-verify", "ec-elg")
    return [
        {
            "workload": f"{kernel}.{curve}",
            "family": "binary-field" if curve[0] == "b" else "prime-field",
            "security_bits": security,
            "instructions": (len(kernel) + index) * int(curve[1:]) ** 3 // 4,
        }
        for kernel in kernels
        for index, (curve, security) in enumerate(CURVES.items())
    ]


def paper_workloads():
    """The columns that tell apart the 54 workloads of the paper's sweep."""
    stand_ins = [
        {"workload": w, "suite": "mibench-like", "family": f, "tags": {"revision": "2"}}
        for w, f in STAND_INS.items()
    ]
    return [*(_classic(kernel, 1024) for kernel in CLASSIC), *_curves(), *stand_ins]


@cache
def paper_rows():
    return tuple(
        result(**workload, l1=size, latency=latency, build=build)
        for workload, size, latency, build in product(
            paper_workloads(), SIZES, (24, 96), ("O2", "paper")
        )
    )


@cache
def other_experiments():
    """Security levels, associativity, a grid of sizes, code density and seeds."""
    classic = [_classic(kernel, bits) for kernel in CLASSIC[:5] for bits in (1024, 2048, 3072)]
    curves = [workload for workload in _curves() if workload["security_bits"] <= 128]
    few = [classic[0], curves[0]]
    return (
        *(
            result(**w, l1=size, region="kernel")
            for w in classic + curves
            for size in (1024, 32768)
        ),
        *(
            result(**w, l1=size, machine={"l1.ways": ways})
            for w, size, ways in product(few, (1024, 4096), (1, 2, "full"))
        ),
        *(result(**w, l1=i, dcache=d) for w, i, d in product(few, SIZES, SIZES) if i != d),
        *(result(**w, l1=size, build="thumb", text_bytes=42_000) for w in few for size in SIZES),
        *(result(**w, region="kernel", seed=seed) for w in few for seed in (2, 3)),
    )
