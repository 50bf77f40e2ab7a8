"""Our compiler and runtime, behind the command line of an ordinary C compiler."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from pkbench.build import markers, runtime, toolchain
from pkbench.build.targets import XSCALE, core_of, target_flags
from pkbench.errors import PkbenchError

# These mean nothing in a static program with one thread. -s would remove the symbols by which the
# markers, the stack and the heap are found. Our runtime does what rdimon would.
_DROPPED = frozenset(("-rdynamic", "-pthread", "-pie", "-no-pie", "-static-pie", "-s", "-Wl,-s"))
_DROPPED |= {"-specs=rdimon.specs", "--specs=rdimon.specs"}
_PASSES_ON = ("-Xlinker", "-Xassembler", "-Xpreprocessor")
_OUTPUT_FLAGS = ("-o", "-MF", "-MT", "-MQ")
_HAS_OWN_GETLINE = re.compile(rb"conflicting types for 'getline'|stdio\.h:.*error.*\n.*getline")
_WANTS_MORE_OF_POSIX = re.compile(rb"undefined reference|fatal error: \S+\.h: No such file")


def compile_and_link(arguments: Sequence[str], *, glibc: bool) -> int:
    """Runs GCC on the user's streams, and gives its exit status."""
    if "-shared" in arguments:
        raise PkbenchError(
            "a guest is linked statically; build a static library, not a -shared one"
        )
    kind: runtime.Kind = "glibc" if glibc else "posix"
    driver = toolchain.GLIBC_CC if glibc else toolchain.CC
    core = core_of(arguments)
    if glibc and core != XSCALE:
        raise PkbenchError(f"glibc is not built for a {core}; drop --glibc")
    target = target_flags(core, arguments)
    support = runtime.compiled(kind, target)
    if cxx := toolchain.is_cxx(arguments):
        toolchain.require_cxx(driver)
    command = [
        driver,
        *target,
        *support.flags,
        *(("-static", "-fno-pie") if glibc else toolchain.SECTION_FLAGS),
        *(() if cxx else _old_c_flags(driver)),
        f"-isystem{runtime.RUNTIME}",
        *runtime.header_flags(kind),
    ]
    given = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if word not in _DROPPED or before in _PASSES_ON
    ]
    if cxx or any(word.endswith((".c", ".i")) or word.startswith("@") for word in given):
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


def _run(command: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, env=toolchain.environment(), stderr=subprocess.PIPE, check=False)


def _old_c_flags(driver: str) -> list[str]:
    """Undoes the defaults that came in with GCC 10, 14 and 15, each of which refuses old C."""
    version = int(toolchain.run([driver, "-dumpversion"], Path("/")).partition(".")[0])
    changes = {"-fcommon": 10, "-fpermissive": 14, "-std=gnu17": 15}
    return [flag for flag, since in changes.items() if version >= since]


def _writing_nothing(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments without those that name or ask for an output file."""
    words = iter(arguments)
    for word in words:
        if word in _OUTPUT_FLAGS:
            next(words, None)
        elif not word.startswith(("-o", "-M", "-Wp,-M", "-save-temps")):
            yield word
