"""MIRACL's unrolled multipliers: its macro expander fills a template with its ARM macros."""

import re

from pkbench.build.recipe import RecipeContext
from pkbench.errors import RunError


def unroll(context: RecipeContext) -> None:
    """Write `params.template`.c for operands of `params.words` words."""
    template, words = context.params["template"], context.params["words"]
    macros = (context.tree / "gccarm.mcs").read_text()
    (context.tree / "inlinable.mcs").write_text(_safe_to_inline(macros))
    context.run(["cc", "-w", "-o", "mex", "mex.c"])
    complaint = context.run(["./mex", str(words), "inlinable", template])

    # mex exits with 0 whatever happens.
    source = context.tree / f"{template}.c"
    if not source.exists():
        raise RunError(f"MIRACL cannot unroll {template} for {words} words: {complaint.strip()}")
    # The macros have no Thumb form, so this one file is ARM code in every build.
    source.write_bytes(b'#pragma GCC target("arm")\n' + source.read_bytes())


def _safe_to_inline(macros: str) -> str:
    """Declare that the assembly changes the flags, and make its labels unique.

    No instruction changes. Without this, an optimizing GCC may keep a condition across the
    assembly, and defines a label twice when it inlines.
    """
    return re.sub(r"\bk%d", ".Lk%d_%%=", macros.replace('"memory"', '"cc","memory"'))
