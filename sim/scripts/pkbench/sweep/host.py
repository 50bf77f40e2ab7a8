"""The cores and memory that this process may use."""

import os
import re
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    return len(os.sched_getaffinity(0))


def free_bytes() -> int:
    """The host's free memory, or less where a container or a batch system sets a limit."""
    # Imported here because it is slow to load, and only a sweep on gem5 needs it.
    import psutil

    free = int(psutil.virtual_memory().available)
    own = Path()
    with suppress(OSError):
        if match := re.search(r"^0::/(.*)$", Path("/proc/self/cgroup").read_text(), re.MULTILINE):
            own = Path(match[1])
    for group in (own, *own.parents):
        # A group with no limit has no such file, or the word "max" in it.
        with suppress(OSError, ValueError):
            limit = int((_CGROUPS / group / "memory.max").read_text())
            usage = (_CGROUPS / group / "memory.stat").read_text().split()
            free = min(free, limit - int(usage[usage.index("anon") + 1]))
    return free
