"""Fetching a package's archive through its registry's own client. None of its code is run."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pkbench.build.cache import file_hash
from pkbench.build.pin import Download
from pkbench.errors import PkbenchError

_TIMEOUT_SECONDS = 60.0


def fetch(download: Download, scratch: Path) -> Path:
    """The package's archive, not yet verified. It may be written in `scratch`."""
    return (_from_pypi if download.registry == "pypi" else _from_cargo)(download, scratch)


def _from_pypi(download: Download, scratch: Path) -> Path:
    # Imported here because they are slow to load and a cached build needs neither.
    import pypi_simple
    import requests

    pip = _pip_settings()
    for folder in pip.get("find-links", "").split():
        for path in Path(folder.removeprefix("file://")).glob(f"*-{download.version}.tar.gz"):
            if file_hash(path) == download.sha256:
                return path
    if pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        raise PkbenchError("pip is set to use no index, and its find-links do not have it")

    indexes = [pip.get("index-url") or pypi_simple.PYPI_SIMPLE_ENDPOINT]
    reason = ""
    archive = scratch / "package.tar.gz"
    for index in indexes + pip.get("extra-index-url", "").split():
        with requests.Session() as session:
            if "proxy" in pip:
                session.proxies = {"http": pip["proxy"], "https": pip["proxy"]}
            session.verify = pip.get("cert", True)
            session.cert = pip.get("client-cert")
            client = pypi_simple.PyPISimple(index, session=session)
            try:
                page = client.get_project_page(download.package, timeout=_TIMEOUT_SECONDS)
                for package in page.packages:
                    if package.package_type == "sdist" and package.version == download.version:
                        client.download_package(
                            package, archive, verify=False, timeout=_TIMEOUT_SECONDS
                        )
                        return archive
                reason = reason or "the index has no source archive of that version"
            except (
                OSError,
                ValueError,
                pypi_simple.NoSuchProjectError,
                pypi_simple.UnsupportedRepoVersionError,
            ) as error:
                reason = reason or str(error)
    # An index's address may hold a password.
    raise PkbenchError(re.sub(r"://[^/@\s]*@", "://", reason))


def _pip_settings() -> dict[str, str]:
    """The options that `pip download` would use, from its files and from PIP_* variables."""
    listed = subprocess.run(
        [sys.executable, "-m", "pip", "config", "list"], capture_output=True, text=True, check=False
    )
    found = re.findall(r"^(\w+)\.([\w-]+)=(.+)$", listed.stdout, re.MULTILINE)
    settings = {
        key: str(ast.literal_eval(value))
        for wanted in ("global", "install", "download")
        for section, key, value in found
        if section == wanted
    }
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            settings[name.removeprefix("PIP_").lower().replace("_", "-")] = value
    return settings


def _from_cargo(download: Download, scratch: Path) -> Path:
    if archive := _in_cargo_cache(download):
        return archive
    if not shutil.which("cargo"):
        raise PkbenchError("cargo is not installed (sudo apt-get install cargo)")
    version = download.version.partition("+")[0]
    (scratch / "lib.rs").touch()
    (scratch / "Cargo.toml").write_text(
        '[package]\nname = "fetch"\nversion = "0.0.0"\n[lib]\npath = "lib.rs"\n[workspace]\n'
        f'[dependencies."{download.package}"]\nversion = "={version}"\ndefault-features = false\n'
    )
    # `cargo info` fetches the one crate; before cargo 1.82 only `fetch` exists, which also
    # fetches the crate's dependencies.
    for command, cwd in (
        (["cargo", "info", f"{download.package}@{version}"], scratch.parent),
        (["cargo", "fetch"], scratch),
    ):
        done = subprocess.run(
            command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        if archive := _in_cargo_cache(download):
            return archive
    said = " ".join(done.stderr.split())[-300:]
    raise PkbenchError(f"cargo left no crate with the pinned SHA-256 in its cache: {said}")


def _in_cargo_cache(download: Download) -> Path | None:
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    crates = home.glob(f"registry/cache/*/{download.package}-{download.version}.crate")
    return next((path for path in crates if file_hash(path) == download.sha256), None)
