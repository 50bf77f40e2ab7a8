"""Each library's answer against Python's integers."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from pkbench.crypto.curves import named
from pkbench.errors import RunError
from pkbench.inputs.bignum import FILE_NAME, measured_operands
from pkbench.job import Output
from pkbench.program import Program


def integer(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    a, b, modulus, *_ = measured_operands(program.files[FILE_NAME])
    match params["operation"]:
        case "mul":
            expected = a * b
        case "gcd":
            expected = math.gcd(a, b)
        case "inv":
            expected = pow(a, -1, modulus)
        case _:
            expected = pow(a, b, modulus)
    _compare(output, [expected])


def point(program: Program, output: Output, params: Mapping[str, Any]) -> None:
    px, py, qx, qy, scalar = measured_operands(program.files[FILE_NAME])
    curve = named(params["curve"])
    if params["operation"] == "point-add":
        expected = curve.add((px, py), (qx, qy))
    else:
        expected = curve.multiply(scalar, (px, py))
    _compare(output, expected or ())


def _compare(output: Output, expected: Sequence[int]) -> None:
    try:
        answer = [int(line, 16) for line in output.stdout.split()]
    except ValueError:
        raise RunError("the library's answer is not hexadecimal") from None
    if answer != list(expected):
        raise RunError("the library's answer differs from Python's")
