"""Keeping the compiler from moving work into or out of a marked region.

To GCC the markers are calls that may touch memory. Work that touches none can pass them: it is
sunk to where its result is used, or hoisted out of a loop.
"""

import re

# The first stops GCC from finding out that a function touches no memory, so that calls stay in
# order. The second keeps inlined work, and calls such as `sin`, where they were written.
_FLAGS = ("-fno-ipa-pure-const", "-fno-tree-sink")
# These are the passes of LLVM that sink work.
_CLANG_FLAGS = ("-mllvm", "-instcombine-code-sinking=false", "-mllvm", "-disable-machine-sink")
# A declaration has `(void)`.
_CALL = re.compile(r"\bpkbench_region_(?:start|stop)\s*\(\s*\)")


def flags_for(preprocessed: str, *, clang: bool = False) -> tuple[str, ...]:
    """Only a source that calls a marker gets them, so all other code is as its flags say."""
    return (_CLANG_FLAGS if clang else _FLAGS) if _CALL.search(preprocessed) else ()
