"""`pkbench cc`."""

import os
import sys

from pkbench.build import aliases, driver
from pkbench.errors import PkbenchError

_HELP = """\
Usage: pkbench cc [--glibc] GCC-ARGUMENT...
       pkbench cc [--glibc] --exec COMMAND...

  Compile and link C or C++ for the simulator, as in `make CC="pkbench cc"`.

Options:
  --glibc     Use static glibc, for a program that needs more of POSIX than our runtime has.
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
    rest = [word for word in ours if word != "--glibc"]
    if command is not None:
        if rest or not command:
            raise PkbenchError("--exec goes as in `pkbench cc [--glibc] --exec make TARGET`")
        os.environ["PATH"] = os.pathsep.join(
            [str(aliases.folder(glibc=glibc)), *os.get_exec_path()]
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
        sys.exit(driver.compile_and_link(rest, glibc=glibc))
