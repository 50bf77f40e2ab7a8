"""An answer in words, for the top of the report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """`headline` is one sentence, and `detail` gives its numbers and conditions. Plain text."""

    headline: str
    detail: str = ""
