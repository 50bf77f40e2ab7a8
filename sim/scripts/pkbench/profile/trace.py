"""Streaming a job's addresses to a file, which appears only if the run passes its check."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any

import zstandard

from pkbench.backends import fast
from pkbench.job import Job, Outcome
from pkbench_analysis.output import whole_file

# The fastest level of each, since a trace is large and repeats itself.
_COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 1, file, mtime=0),
    ".bz2": lambda file: bz2.BZ2File(file, "wb", compresslevel=1),
    ".xz": lambda file: lzma.open(file, "wb", preset=0),  # noqa: SIM115
    ".zst": lambda file: zstandard.ZstdCompressor(1).stream_writer(file),
}


def write_trace(job: Job, path: Path, judge: Callable[[Outcome], Outcome]) -> Outcome:
    """`judge` raises RunError, or adds its notes."""

    def run(file: IO[bytes]) -> Outcome:
        result = fast.execute(fast.image_of(job), job, trace=file.write)
        return judge(fast.outcome_of(job, result))

    if path == Path("-"):
        return run(sys.stdout.buffer)
    compress = _COMPRESSORS.get(path.suffix.lower(), nullcontext)
    with whole_file(path) as file, compress(file) as stream:
        return run(stream)
