"""The modern suite's input.bin and output.bin: fields, each after its two-byte length."""

from collections.abc import Mapping

from pkbench.errors import RunError
from pkbench.job import Output
from pkbench.program import Program

INPUT_FILE = "input.bin"
OUTPUT_FILE = "output.bin"
_LENGTH_BYTES = 2


def pack(*fields: bytes) -> bytes:
    return b"".join(len(field).to_bytes(_LENGTH_BYTES) + field for field in fields)


def unpack(packed: bytes) -> list[bytes]:
    fields = []
    while packed:
        end = _LENGTH_BYTES + int.from_bytes(packed[:_LENGTH_BYTES])
        if end > len(packed):
            raise RunError("a file of fields ends in the middle of one")
        fields.append(packed[_LENGTH_BYTES:end])
        packed = packed[end:]
    return fields


def operands(program: Program) -> list[bytes]:
    return unpack(program.files[INPUT_FILE])


def answers(output: Output, count: int) -> list[bytes]:
    """The fields that a guest wrote, of which there must be `count`."""
    written = unpack(output.files.get(OUTPUT_FILE, b""))
    if len(written) != count:
        raise RunError(f"{OUTPUT_FILE} has {len(written)} fields, not {count}")
    return written


def expect(output: Output, expected: Mapping[str, bytes]) -> None:
    """Raises RunError, naming the field, unless the guest wrote exactly `expected`, in order."""
    for name, written in zip(expected, answers(output, len(expected)), strict=True):
        if written != expected[name]:
            raise RunError(f"the {name} differs from the host's")


def expect_verdicts(output: Output, first: bool, second: bool) -> None:
    """Compares a verifier's verdicts on two messages with the host's."""
    expect(
        output,
        {
            "verdict on the signed message": bytes([first]),
            "verdict on the other message": bytes([second]),
        },
    )
