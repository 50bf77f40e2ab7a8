"""The paper's core: an XScale-like ARMv5TE, behind L1 caches."""

from collections.abc import Iterator

from pkbench.targets import arm
from pkbench.targets.image import Executable
from pkbench.targets.target import Core, Toolchain

GLIBC = Toolchain(
    cc="arm-linux-gnueabi-gcc",
    prefix="arm-linux-gnueabi-",
    libc="glibc",
    version_header="features.h",
    version_macro="__GLIBC_MINOR__",
    packages="gcc-arm-linux-gnueabi libc6-dev-armel-cross",
    cxx_packages="g++-arm-linux-gnueabi",
)

_HARD_FLOAT_ABI = 0x400


class XScale(arm.Arm):
    name = "xscale"
    title = "XScale-like"
    cores = {
        "xscale": Core(
            flags=("-mcpu=xscale", "-mfloat-abi=soft"),
            # Makefiles of its time also name the ARMv4 and ARMv5 cores, whose code it runs.
            chosen_by=r"-mcpu=(xscale|strongarm\d*|arm([789]|10)\S*|fa\d\w+)|-march=armv[45]\S*",
            unusable=arm.BIG_ENDIAN | arm.HARD_FLOAT,
        )
    }
    parts = ("pipeline", "predictor", "tlb", "l1", "l2", "scratchpad", "memory")
    default_grid = {"sizes": tuple(256 << n for n in range(8)), "memory.latency": (24, 96)}
    reference = "gem5"
    glibc_toolchain = GLIBC
    instruction_sets = {"usual": ("-marm",), "thumb": ("-mthumb",)}
    overlaps_custom_instructions = True
    qemu = ("qemu-arm", "-cpu", "pxa255")

    def faults(self, program: Executable) -> Iterator[str]:
        yield from arm.abi_faults(program)
        built_for = arm.Architecture.of(program)
        if built_for.is_for_cortex_m:
            machine = "cortex-m4" if built_for.number == arm.ARMV7E_M else "cortex-m3"
            yield f"is built for {built_for}, and the core is ARMv5TE (try --machine {machine})"
        elif (built_for.number or 0) > arm.ARMV5TEJ:
            yield f"is built for {built_for}, and the core is ARMv5TE"
        if program.flags & _HARD_FLOAT_ABI or program.attributes.get("TAG_ABI_VFP_ARGS") == 1:
            yield "is hard-float, and the core has no floating-point unit"
        elif program.attributes.get("TAG_FP_ARCH"):
            yield "uses VFP instructions (softfp), and the core has no floating-point unit"
        if program.attributes.get("TAG_WMMX_ARCH"):
            yield "uses iWMMXt instructions, and the core has no coprocessor"

    def advice(self, core: str) -> str:
        return (
            f"build it with `{GLIBC.cc} -static -march=armv5te -mfloat-abi=soft` or "
            f"`{self.toolchain.cc} -mcpu={core} -mfloat-abi=soft --specs=rdimon.specs`, "
            "or give its C files to --source"
        )


TARGET = XScale()
