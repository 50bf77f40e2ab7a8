"""Running a program on qemu-arm, the yardstick of speed and the judge of a guest's output."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pkbench.job import Output
from pkbench.program import Program


def run(
    program: Program,
    *,
    options: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    timeout: float = 300,
) -> Output:
    """The program's output. A guest killed by signal N has exit status -N."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "guest"
        folder.mkdir()
        given = {**program.files, program.argv[0]: program.elf}
        for name, content in given.items():
            (folder / name).write_bytes(content)
        (folder / program.argv[0]).chmod(0o755)
        stdin_path = Path(scratch) / "stdin"
        stdin_path.write_bytes(program.stdin)
        with stdin_path.open("rb") as stdin:
            done = subprocess.run(
                ["qemu-arm", "-cpu", "pxa255", *options, *program.argv],
                cwd=folder,
                env=env,
                stdin=stdin,
                capture_output=True,
                timeout=timeout,
                check=False,
            )
        files = {path.name: path.read_bytes() for path in folder.iterdir()}
    changed = {name: content for name, content in files.items() if given.get(name) != content}
    return Output(done.returncode, done.stdout, done.stderr, changed)
