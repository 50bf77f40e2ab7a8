"""A paper's artifact: making it, and running it again."""

from pkbench.api.calls import public, warn
from pkbench.api.options import DEFAULT_DATABASE
from pkbench.api.values import File, path
from pkbench.bundle import packing, replay
from pkbench.bundle.packing import Bundled as Bundled
from pkbench.bundle.replay import Reproduction as Reproduction


@public
def bundle(db: File = DEFAULT_DATABASE, *, out: File) -> Bundled:
    """Writes one file with the database's rows, and all that made them and their figures."""
    made = packing.pack(path(db), path(out))
    warn(made.notes)
    return made


@public
def reproduce(file: File, out: File, *, trust: bool = False) -> Reproduction:
    """Runs a bundle again in the empty folder `out`. A number that differs raises nothing.

    Without `trust`, a bundle that would run code on this host is refused, and the error names it.
    """
    found = replay.reproduce(path(file), path(out), lambda _: trust, lambda _: None)
    warn(found.notes)
    return found
