"""The engine's speed on each RISC-V core, beside that core's RTL under Verilator and QEMU."""

from collections.abc import Iterator
from functools import partial

from pkbench import build, catalog
from pkbench.backends import fast, rtl
from pkbench.backends.rtl import cores, support
from pkbench.bench import qemu
from pkbench.bench.measure import Measurement, cpu_seconds, least_cpu_seconds
from pkbench.job import Job

# It is long enough that loading does not count, and is not held out from the cores' calibration.
WORKLOAD = "sha"
# One of each of the paper's families, and the MiBench-like ciphers.
SWEPT = ("elgd.1024", "ec-dh.p256", "ec-dh.b283", "bf.enc", "rj.enc")


def beside_verilator() -> Iterator[Measurement]:
    (workload,) = catalog.select([WORKLOAD])
    for core in cores.names():
        machine = support.as_built(core)
        rtl.prepare([machine])
        build.prepare([workload.for_core(core)])
        job = Job(build.build(workload.for_core(core), "O2", seed=1).program, (machine,))
        cycles = fast.run(job).counters[0].cycles
        (ours,) = least_cpu_seconds(partial(fast.run, job))
        theirs = cpu_seconds(partial(rtl.run, job))
        yield Measurement(
            f"{core} under Verilator, {WORKLOAD}", cycles / theirs / 1e6, "M cycles/s"
        )
        yield Measurement(f"{core}'s time, as a share of Verilator's", 100 * ours / theirs, "%", 1)


def beside_qemu() -> Iterator[Measurement]:
    """The paper's 16 points."""
    for core in cores.names():
        machines = tuple(
            support.as_built(core).with_values(
                {"l1.icache_bytes": size, "l1.dcache_bytes": size, "memory.latency": latency}
            )
            for latency in (24, 96)
            for size in (256 << step for step in range(8))
        )
        workloads = [each.for_core(core) for each in catalog.select(SWEPT)]
        build.prepare(workloads)
        times = [
            least_cpu_seconds(
                partial(fast.run, Job(program, machines)), partial(qemu.run, program, core=core)
            )
            for program in (build.build(each, "O2", seed=1).program for each in workloads)
        ]
        ours, theirs = map(sum, zip(*times, strict=True))
        yield Measurement(f"16 points on {core}, against qemu-riscv32", ours / theirs, "×", 6)
