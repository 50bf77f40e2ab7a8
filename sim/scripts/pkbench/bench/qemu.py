"""Running a program on QEMU, the yardstick of speed and the judge of a guest's output."""

import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from pkbench import targets
from pkbench.catalog import shell
from pkbench.job import Output
from pkbench.program import Program, read_tree, write_tree


def run(
    program: Program,
    *,
    core: str = targets.DEFAULT_CORE,
    options: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    timeout: float = 300,
) -> Output:
    """The program's output. A guest killed by signal N has exit status -N."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "guest"
        start = folder / program.cwd
        write_tree(program.files, folder)
        write_tree({program.argv[0]: program.elf}, start)
        (start / program.argv[0]).chmod(0o755)
        given = read_tree(folder)
        variables = [word for pair in program.env.items() for word in ("-E", "=".join(pair))]
        command = [*targets.of(core).qemu, *options, *variables, *program.argv]
        if program.redirects:
            redirects = " ".join(map(shell.spell, program.redirects))
            command = ["/bin/sh", "-c", f'exec "$@" {redirects}', "sh", *command]
        stdin_path = Path(scratch) / "stdin"
        stdin_path.write_bytes(program.stdin)
        with stdin_path.open("rb") as stdin:
            done = subprocess.run(
                command,
                cwd=start,
                env=env,
                stdin=stdin,
                capture_output=True,
                timeout=timeout,
                check=False,
            )
        files = read_tree(folder)
    changed = {name: content for name, content in files.items() if given.get(name) != content}
    return Output(done.returncode, done.stdout, done.stderr, changed)
