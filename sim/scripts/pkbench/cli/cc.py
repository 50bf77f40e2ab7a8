"""`pkbench cc`."""

import os
import sys
from pathlib import Path

from pkbench import targets
from pkbench.build import aliases, driver
from pkbench.errors import PkbenchError

_HELP = """\
Usage: pkbench cc [--glibc | --machine NAME] GCC-ARGUMENT...
       pkbench cc [--glibc | --machine NAME] --exec COMMAND...

  Compile and link C or C++ for the simulator, as in `make CC="pkbench cc"`.

Options:
  --glibc     Use static glibc, for a program that needs more of POSIX than our runtime has.
  --machine   Build for the core of this machine, or machine file. Without it, -mcpu or
              -march chooses the core, and the default is that of the paper.
  --exec      Run a command, such as `make`, in which cc, gcc, g++, ar and strip are ours.
              This is for a Makefile that calls them by name.
  -h, --help  Show this message and exit.\
"""


def run(arguments: list[str]) -> None:
    """The arguments are GCC's, so no parser of ours may judge them."""
    ours, command = arguments, None
    if "--exec" in arguments:
        at = arguments.index("--exec")
        ours, command = arguments[:at], arguments[at + 1 :]
    glibc = "--glibc" in ours
    core, rest = _take_machine([word for word in ours if word != "--glibc"])
    if command is not None:
        if rest or not command:
            raise PkbenchError("--exec goes as in `pkbench cc [--glibc] --exec make TARGET`")
        os.environ["PATH"] = os.pathsep.join(
            [str(aliases.folder(core, glibc=glibc)), *os.get_exec_path()]
        )
        # An inherited CC would win over a Makefile's default, and choose the host's compiler.
        os.environ |= {"CC": "cc", "CXX": "c++"}
        try:
            os.execvp(command[0], command)
        except OSError as error:
            raise PkbenchError(f"cannot run {command[0]}: {error.strerror}") from error
    if rest in ([], ["-h"], ["--help"]):
        print(_HELP)
    else:
        sys.exit(driver.compile_and_link(rest, machine_core=core, glibc=glibc))


def _take_machine(words: list[str]) -> tuple[str | None, list[str]]:
    """The core that --machine chooses, if it is given, and the other words."""
    words = [p for w in words for p in (w.split("=", 1) if w.startswith("--machine=") else [w])]
    if "--machine" not in words:
        return None, words
    at = words.index("--machine")
    if at + 1 == len(words):
        raise PkbenchError("--machine needs a machine's name or file")
    name, others = words[at + 1], words[:at] + words[at + 2 :]
    if name.partition("+")[0] in targets.cores() and not Path(name).is_file():
        return name, others
    # Imported here because it is slow to load, and a Makefile starts this command many times.
    from pkbench.machine.files import load_machine, machine_path

    return load_machine(machine_path(name)).core_name, others
