"""A primality test that gives the same answer on every run."""

import hashlib
import math

_SMALL_PRIMES = frozenset(
    n for n in range(2, 4096) if all(n % d for d in range(2, math.isqrt(n) + 1))
)
_PRIMORIAL = math.prod(_SMALL_PRIMES)
_ROUNDS = 16


def is_prime(n: int) -> bool:
    """Miller-Rabin. The bases are hashed from `n`, so no known pseudoprime is made for them."""
    if n < 2 or math.gcd(n, _PRIMORIAL) != 1:
        return n in _SMALL_PRIMES
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    for trial in range(_ROUNDS):
        base = int.from_bytes(hashlib.sha256(f"{trial} {n:x}".encode()).digest()) % (n - 3) + 2
        power = pow(base, (n - 1) >> twos, n)
        if power == 1:
            continue
        for _ in range(twos):
            if power == n - 1:
                break
            power = power * power % n
        else:
            return False
    return True
