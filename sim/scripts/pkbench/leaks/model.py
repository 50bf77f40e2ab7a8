"""What a leak check finds."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

Kind = Literal["branch", "address", "latency"]
KINDS: tuple[Kind, ...] = ("branch", "address", "latency")

# By the engine's names for what a secret can decide.
CAUSES: dict[str, tuple[Kind, str]] = {
    "branch": ("branch", "whether it branches"),
    "target": ("branch", "where it jumps"),
    "condition": ("branch", "whether an instruction runs"),
    "system-call": ("branch", "a system call's work"),
    "load": ("address", "where it loads"),
    "store": ("address", "where it stores"),
    "multiply": ("latency", "a multiply's time"),
    "divide": ("latency", "a division's time"),
    "accelerator": ("latency", "an accelerator's time"),
}

# Those of a finding's record.
FIELDS = (
    "kind",
    "cause",
    "function",
    "file",
    "line",
    "count",
    "crosses_line",
    "addresses",
    "stack",
)


@dataclass(frozen=True)
class Frame:
    """A place in the source. Code with no debugging information has no `file` or `line`."""

    function: str
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Finding:
    """The instructions of one source line that leak in one way, under the same three calls.

    `stack` starts with that line. `crosses_line` is whether an address can leave its cache line,
    and is None for the other kinds, and where no cache lies before the memory.
    """

    cause: str
    stack: tuple[Frame, ...]
    addresses: tuple[int, ...]
    count: int
    crosses_line: bool | None

    @property
    def kind(self) -> Kind:
        return CAUSES[self.cause][0]

    @property
    def function(self) -> str:
        return self.stack[0].function

    def record(self) -> dict[str, object]:
        """As the JSON has it."""
        return {
            "kind": self.kind,
            "cause": self.cause,
            **vars(self.stack[0]),
            "count": self.count,
            "crosses_line": self.crosses_line,
            "addresses": [f"0x{address:08x}" for address in self.addresses],
            "stack": [dict(vars(frame)) for frame in self.stack],
        }


@dataclass(frozen=True)
class Report:
    """`findings` are in the order of KINDS, and then commonest first."""

    findings: tuple[Finding, ...]
    marked_bytes: int
    warnings: tuple[str, ...]

    def places(self) -> Counter[Kind]:
        """How many instructions leak in each way."""
        leaking = {(each.kind, address) for each in self.findings for address in each.addresses}
        return Counter(kind for kind, _ in leaking)
