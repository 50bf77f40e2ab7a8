"""Our compiler and runtime, behind the command line of an ordinary C compiler."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pkbench import targets
from pkbench.build import arguments, markers, runtime, toolchain
from pkbench.errors import PkbenchError

_OUTPUT_FLAGS = ("-o", "-MF", "-MT", "-MQ")
_HAS_OWN_GETLINE = re.compile(rb"conflicting types for 'getline'|stdio\.h:.*error.*\n.*getline")
_WANTS_MORE_OF_POSIX = re.compile(rb"undefined reference|fatal error: \S+\.h: No such file")


def compile_and_link(typed: Sequence[str], *, machine_core: str | None, glibc: bool) -> int:
    """Runs GCC on the user's streams, and gives its exit status."""
    given = arguments.needed(arguments.expanded(typed, Path.cwd()))
    if "-shared" in given:
        raise PkbenchError(
            "a guest is linked statically; build a static library, not a -shared one"
        )
    core = arguments.core_asked(given, machine_core)
    arguments.refuse_unusable(given, core)
    if not glibc:
        arguments.refuse_own_layout(given)
    kind: runtime.Kind = "glibc" if glibc else "posix"
    target, tools = targets.of(core), toolchain_for(core, glibc=glibc)
    core_flags = target.flags(core, given)
    support = runtime.compiled(kind, target, tools, core_flags)
    if cxx := toolchain.is_cxx(given):
        toolchain.require_cxx(tools)
    command = [
        *tools.driver,
        *core_flags,
        *support.flags,
        *(("-static", "-fno-pie") if glibc else toolchain.SECTION_FLAGS),
        *(() if cxx else _old_c_flags(tools.cc)),
        f"-isystem{runtime.RUNTIME}",
        *runtime.header_flags(kind, target),
    ]
    if cxx or any(word.endswith((".c", ".i")) for word in given):
        preprocessed = toolchain.attempt([*command, *_writing_nothing(given), "-E"], Path.cwd())
        command += markers.flags_for(preprocessed.stdout)
    done = _run([*command, *given])
    if done.returncode and _HAS_OWN_GETLINE.search(done.stderr):
        done = _run([*command, f"-isystem{runtime.RUNTIME}/own-getline", *given])
    sys.stderr.buffer.write(done.stderr)
    if done.returncode and not glibc and _WANTS_MORE_OF_POSIX.search(done.stderr):
        print(
            "pkbench: if that is a part of POSIX or Linux, build it all with `pkbench cc --glibc`",
            file=sys.stderr,
        )
    return done.returncode if done.returncode >= 0 else 128 - done.returncode


def toolchain_for(core: str, *, glibc: bool) -> targets.Toolchain:
    target = targets.of(core)
    if not (tools := target.glibc_toolchain if glibc else target.toolchain):
        raise PkbenchError(f"glibc is not built for a {core}; drop --glibc")
    return tools


def _run(command: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, env=toolchain.environment(), stderr=subprocess.PIPE, check=False)


def _old_c_flags(driver: str) -> list[str]:
    """Undoes the defaults that came in with GCC 10, 14 and 15, each of which refuses old C."""
    version = int(toolchain.run([driver, "-dumpversion"], Path("/")).partition(".")[0])
    changes = {"-fcommon": 10, "-fpermissive": 14, "-std=gnu17": 15}
    return [flag for flag, since in changes.items() if version >= since]


def _writing_nothing(given: Sequence[str]) -> Iterator[str]:
    """The arguments without those that name or ask for an output file."""
    words = iter(given)
    for word in words:
        if word in _OUTPUT_FLAGS:
            next(words, None)
        elif not word.startswith(("-o", "-M", "-Wp,-M", "-save-temps")):
            yield word
