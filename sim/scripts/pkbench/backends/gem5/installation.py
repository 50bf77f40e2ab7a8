"""Finding the user's gem5, and asking it what it is."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pkbench.backends.gem5.process import run_process
from pkbench.errors import PkbenchError, RunError
from pkbench.paths import CONFIGS

CONFIG = CONFIGS / "gem5"
SCRIPT = CONFIG / "run.py"
_NAMES = ("gem5.fast", "gem5.opt", "gem5", "gem5.debug")
_DOCUMENTATION = "https://www.gem5.org/documentation/general_docs/building"
_DESCRIBE_SECONDS = 300


@dataclass(frozen=True)
class Installation:
    path: Path
    version: str
    btb_has_ways: bool
    backend_version: str

    @property
    def release(self) -> tuple[int, ...]:
        """(24, 0) for 24.0.0.1, and for a development version, the release it leads to."""
        return tuple(int(number) for number in re.findall(r"\d+", self.version)[:2])


def find() -> Installation:
    """The gem5 that `GEM5` names, or else the one on PATH."""
    named = os.environ.get("GEM5", "").strip()
    names = (str(Path(named).expanduser()),) if named else _NAMES
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        cause = (
            f"GEM5 is {named!r}, which is not an executable file"
            if named
            else "no gem5 was found: GEM5 is not set, and no gem5.fast or gem5.opt is on PATH"
        )
        raise PkbenchError(
            f"{cause}. Set GEM5 to a gem5 binary built for ARM, such as build/ARM/gem5.opt; "
            f"see {_DOCUMENTATION}"
        )
    return _describe(Path(path).absolute())


@cache
def _describe(path: Path) -> Installation:
    with tempfile.TemporaryDirectory(prefix="pkbench-gem5-") as scratch:
        folder = Path(scratch)
        command = [str(path), f"--outdir={folder}", str(SCRIPT), "--describe"]
        try:
            run_process(command, folder, folder / "gem5.log", _DESCRIBE_SECONDS)
            about = json.loads((folder / "gem5.json").read_text())
        except RunError as error:
            raise PkbenchError(f"{path} cannot run pkbench's config script: {error}") from None
        except (OSError, ValueError):
            raise PkbenchError(f"{path} is not gem5: it did not run the config script") from None
    if not about["has_arm_minor"]:
        raise PkbenchError(f"{path} has no ArmMinorCPU; build gem5 for ARM: {_DOCUMENTATION}")
    # The build's date tells a patched gem5 from the release whose number it bears.
    digest = hashlib.sha256(about["compiled"].encode())
    for source in (*sorted(CONFIG.glob("*.py")), Path(__file__).with_name("counters.py")):
        digest.update(source.read_bytes())
    version = about["version"]
    return Installation(
        path, version, about["btb_has_ways"], f"{version}+{digest.hexdigest()[:10]}"
    )
