"""Puts Xbyak's pinned headers in a folder. The set-up runs this before it compiles the engine."""

import platform
import shutil
import sys
from pathlib import Path

from pkbench.build import sources
from pkbench.build.pin import load_pin
from pkbench.catalog import LibraryUse
from pkbench.errors import PkbenchError
from pkbench.paths import DATA


def install(folder: Path) -> None:
    # No version is in both distributions, and a mirror has only its own.
    distribution = "ubuntu" if "UBUNTU_CODENAME" in platform.freedesktop_os_release() else "debian"
    tree = sources.obtain(load_pin(LibraryUse(f"xbyak-{distribution}"), DATA / "requirements"))
    # The copies are newer than what was compiled from any others.
    shutil.copytree(tree.folder / "xbyak", folder, copy_function=shutil.copyfile)


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]))
    except (OSError, PkbenchError) as error:
        sys.exit(f"Without Xbyak the engine gives the same counts, more slowly: {error}")
