"""Gathering instructions into functions, whether or not the program has symbols."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence

from pkbench import targets
from pkbench.elf import Image
from pkbench.profile.model import Function, Site, sum_of

_USER_HELPERS = 0xFFFF0000


def gather(
    image: Image, sites: Sequence[Site], call_targets: Sequence[int]
) -> tuple[tuple[Function, ...], int]:
    """The functions that `sites` are in, and how many of them have no symbol.

    Code without one is cut wherever a call landed, and is named by its address.
    """
    ends = (function.address + function.size for function in image.functions)
    segments = (segment.address for segment in image.segments)
    entry = targets.of(image.core).code_address(image.entry)
    cuts = sorted({0, entry, *call_targets, *ends, *segments})
    members: dict[tuple[int, str], list[Site]] = defaultdict(list)
    for site in sites:
        if function := image.function_at(site.address):
            key = (function.address, function.name)
        elif site.address >= _USER_HELPERS:
            key = (_USER_HELPERS, "[kernel user helpers]")
        else:
            key = (cuts[bisect_right(cuts, site.address) - 1], "")
        members[key].append(site)

    names = {(address, name): name.strip() or f"0x{address:08x}" for address, name in members}
    # Static functions of different files may share a name.
    while len(uses := Counter(names.values())) < len(names):
        names = {
            key: f"{name}@0x{key[0]:08x}" if uses[name] > 1 else name for key, name in names.items()
        }
    functions = tuple(
        Function(names[key], key[0], tuple(own), sum_of(site.cost for site in own))
        for key, own in members.items()
    )
    return functions, sum(not name for _, name in members)
