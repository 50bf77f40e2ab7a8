"""The version of pkbench itself."""

import tomllib
from importlib import metadata

from pkbench.paths import DATA


def installed_version() -> str:
    """A checkout's own version, or else that of the installed wheel."""
    project = DATA / "pyproject.toml"
    if project.is_file():
        return str(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["version"])
    return metadata.version("pkbench")
