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

from pkbench.backends.gem5.config_script import CONFIG, keys_of
from pkbench.backends.gem5.process import run_process
from pkbench.errors import PkbenchError, RunError
from pkbench.machine import load_machine

SCRIPT = CONFIG / "run.py"
_NAMES = ("gem5.fast", "gem5.opt", "gem5", "gem5.debug")
_DOCUMENTATION = "https://www.gem5.org/documentation/general_docs/building"
_DESCRIBE_SECONDS = 300
_READERS = ("counters.py", "traffic.py")


@dataclass(frozen=True)
class Installation:
    """The three flags are what the config script found by trying, as its probe.py says."""

    path: Path
    version: str
    backend_version: str
    btb_ways_work: bool
    counts_svc: bool
    strides_by_line: bool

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
        (folder / "machine.json").write_text(json.dumps(keys_of(load_machine())))
        command = [str(path), f"--outdir={folder}", "--listener-mode=off", "--dot-config="]
        command += [str(SCRIPT), "--keys=machine.json", "--describe"]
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
    for source in (*sorted(CONFIG.glob("*.py")), *map(Path(__file__).with_name, _READERS)):
        digest.update(source.read_bytes())
    version = about["version"]
    flags = (about[name] for name in ("btb_ways_work", "counts_svc", "strides_by_line"))
    return Installation(path, version, f"{version}+{digest.hexdigest()[:10]}", *flags)
