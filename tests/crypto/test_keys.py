"""The groups and test keys under params/."""

import subprocess
import sys

import pytest

from pkbench.cli.keys import command
from pkbench.crypto import keys
from pkbench.crypto.curves import NIST_NAMES, named, record
from pkbench.crypto.curves.primality import is_prime
from pkbench.paths import PARAMS


def shipped(name):
    return record.read((PARAMS / name).read_bytes())


def test_the_command_remakes_the_shipped_files(tmp_path, monkeypatch):
    # The search for the larger primes takes half a minute.
    monkeypatch.setattr(keys, "_DSA_ORDER_BITS", {1024: 160})
    command(tmp_path)
    made = [path.relative_to(tmp_path) for path in tmp_path.glob("*/*")]
    assert len(made) == 8 + 2 * len(NIST_NAMES)
    for name in made:
        assert (tmp_path / name).read_bytes() == (PARAMS / name).read_bytes()


def test_a_folder_that_cannot_be_written_is_one_message(tmp_path):
    (tmp_path / "file").touch()
    arguments = [sys.executable, "-m", "pkbench", "keys", "--out", tmp_path / "file"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 2
    assert "cannot write" in done.stderr


@pytest.mark.parametrize(("bits", "order_bits"), [(1024, 160), (2048, 224), (3072, 256)])
def test_the_dsa_groups_have_the_sizes_and_the_structure_of_fips_186(bits, order_bits):
    _, p, q, g = shipped(f"groups/dsa{bits}.txt").values()
    assert (p.bit_length(), q.bit_length()) == (bits, order_bits)
    assert is_prime(q)
    assert pow(3, p - 1, p) == 1
    assert g != 1
    assert pow(g, q, p) == 1
    assert pow(g, shipped(f"keys/dsa{bits}.key")["x"], p) == shipped(f"keys/dsa{bits}.pub")["y"]


def test_the_smallest_modp_group_has_a_safe_prime():
    p = shipped("groups/modp1024.txt")["p"]
    assert p.bit_length() == 1024
    assert is_prime(p)
    assert is_prime(p // 2)


def test_private_keys_are_full_size():
    for bits in (1024, 2048, 3072):
        assert shipped(f"keys/elg{bits}.key")["x"].bit_length() > bits - 16
    for name in NIST_NAMES:
        assert shipped(f"keys/{name}.key")["d"].bit_length() > named(name).bits - 16
