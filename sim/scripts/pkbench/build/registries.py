"""Fetching a package's archive through its registry's own client. None of its code is run."""

import os
import shutil
import sys
from pathlib import Path

from pkbench.build import apt_source, clients, pip_archive
from pkbench.build.cache import file_hash
from pkbench.build.pin import Download
from pkbench.errors import PkbenchError

_QUIET_PIP = {"PIP_DISABLE_PIP_VERSION_CHECK": "1"}
# Before 1.68, cargo clones the registry's whole index with git unless these are set.
_SPARSE_INDEX = {"RUSTC_BOOTSTRAP": "1", "CARGO_UNSTABLE_SPARSE_REGISTRY": "true"}


def fetch(download: Download, scratch: Path) -> Path:
    """The package's archive, not yet verified. It may be written in `scratch`."""
    ways = {"pypi": _from_pypi, "cargo": _from_cargo, "apt": apt_source.fetch}
    return (_wheel if download.wheel else ways[download.registry])(download, scratch)


def _wheel(download: Download, scratch: Path) -> Path:
    command = [sys.executable, "-P", "-m", "pip", "download", "--quiet", f"--dest={scratch}"]
    command += ["--no-deps", "--only-binary=:all:", f"{download.package}=={download.version}"]
    said = clients.ask(command, _QUIET_PIP).messages
    if wheel := next(scratch.glob("*.whl"), None):
        return wheel
    raise PkbenchError(f"pip says: {said}")


def _from_pypi(download: Download, scratch: Path) -> Path:
    archive, wanted = scratch / "package.tar.gz", scratch / "wanted.txt"
    wanted.write_text(f"{download.package}=={download.version} --hash=sha256:{'0' * 64}\n")
    pip = [sys.executable, "-P", pip_archive.__file__, str(archive)]
    options = ["--quiet", "--no-deps", f"--no-binary={download.package}", f"--requirement={wanted}"]
    # Only the package's C files are used, so the Python that it asks for does not matter.
    options.append("--ignore-requires-python")
    # pip's files can name an index for one command alone.
    said = []
    for command in (["download", f"--dest={scratch}"], ["install", "--dry-run", "-I"]):
        said.append(clients.ask([*pip, *command, *options], _QUIET_PIP).messages)
        if archive.exists():
            return archive
    raise PkbenchError(f"pip says: {said[0]}")


def _from_cargo(download: Download, scratch: Path) -> Path:
    if archive := _in_cargo_cache(download):
        return archive
    if not shutil.which("cargo"):
        raise PkbenchError("cargo is not installed (sudo apt-get install cargo)")
    # `cargo install` fetches the one crate, then stops: it has no binary or, if it has, there is no
    # such target. `cargo fetch` would also read its dependencies, which an old cargo cannot.
    command = ["cargo", "install", download.package, "--target=pkbench-only-downloads"]
    command += [f"--version=={download.version.partition('+')[0]}", f"--root={scratch}"]
    # A newer cargo needs the flag for a crate that is newer still, and 1.65 does not know it.
    said = []
    for more in ([], ["--ignore-rust-version"]):
        said.append(clients.ask([*command, *more], _SPARSE_INDEX).messages)
        if archive := _in_cargo_cache(download):
            return archive
    raise PkbenchError(f"cargo left no crate with the pinned SHA-256 in its cache: {said[0]}")


def _in_cargo_cache(download: Download) -> Path | None:
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    crates = home.glob(f"registry/cache/*/{download.package}-{download.version}.crate")
    return next((path for path in crates if file_hash(path) == download.sha256), None)
