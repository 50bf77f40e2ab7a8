"""GMP: its configure chooses each low-level routine, and only the pin's are made ready."""

from pkbench.build.recipe import RecipeContext
from pkbench.errors import RunError

_TABLES = ("fac_table.h", "fib_table.h", "mp_bases.h", "sieve_table.h")


def configure(context: RecipeContext) -> None:
    """Leave in chosen/ one C or assembly file for each routine in `params.mpn`."""
    context.run(
        [
            "sh",
            "./configure",
            "--host=armxscale-none-eabi",
            "--disable-shared",
            # Its test programs must link, and nosys.specs lets them without our runtime.
            f"CC={' '.join(context.tools.driver)} --specs=nosys.specs",
            f"CFLAGS={' '.join(context.cflags)}",
            f"AR={context.tools.tool('ar')}",
            f"NM={context.tools.tool('nm')}",
            "CC_FOR_BUILD=cc",
            "CPPFLAGS=",
            "LDFLAGS=",
            "LIBS=",
        ]
    )
    mpn = context.tree / "mpn"
    if not (mpn / "addmul_1.asm").exists():
        raise RunError("GMP's configure did not choose its ARM assembly")
    context.run(["make", *_TABLES])

    chosen = context.tree / "chosen"
    chosen.mkdir()
    for name in context.params["mpn"]:
        # One source can hold several routines, and OPERATION_<name> picks one.
        if (mpn / f"{name}.asm").exists():
            assembly = context.run(["m4", f"-DOPERATION_{name}", f"{name}.asm"], cwd=mpn)
            (chosen / f"{name}.s").write_text(assembly)
        else:
            source = (mpn / f"{name}.c").read_bytes()
            (chosen / f"{name}.c").write_bytes(f"#define OPERATION_{name}\n".encode() + source)
