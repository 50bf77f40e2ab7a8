"""The engine's speed on one point of each RISC-V core, beside that core's RTL under Verilator."""

from collections.abc import Iterator
from functools import partial

from pkbench import build, catalog
from pkbench.backends import fast, rtl
from pkbench.backends.rtl import cores, support
from pkbench.bench.measure import Measurement, cpu_seconds, least_cpu_seconds
from pkbench.job import Job

# It is long enough that loading does not count, and is not held out from the cores' calibration.
WORKLOAD = "sha"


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
