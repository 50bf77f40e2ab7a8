"""NIST's CAVP response files, from the cryptography-vectors package."""

from collections import defaultdict
from functools import cache

from cryptography_vectors import open_vector_file


@cache
def sections(path: str, last_key: str) -> dict[str, list[dict[str, str]]]:
    """Each `[section]`'s cases. A case ends at `last_key`, and inherits the values before it."""
    found, section, values = defaultdict(list), "", {}
    with open_vector_file(f"asymmetric/{path}", "r") as file:
        for line in map(str.strip, file):
            if line.startswith("["):
                section = line.strip("[]")
            elif " = " in line and not line.startswith("#"):
                key, value = line.split(" = ", 1)
                values[key] = value
                if key == last_key:
                    found[section].append(dict(values))
    return dict(found)


def numbers(case: dict[str, str], keys: str) -> list[int]:
    return [int(case[key], 16) for key in keys.split()]


def ecdsa_section(curve: str, digest: str = "SHA-1") -> str:
    return f"{curve[0].upper()}-{curve[1:]},{digest}"
