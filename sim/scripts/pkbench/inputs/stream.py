"""The byte stream of the guests' `pkbench_random_bytes`, on the host."""

_MASK = 0xFFFFFFFF


class RandomStream:
    """What a guest reads after `pkbench_seed(seed)`. It is the same in every Python version."""

    def __init__(self, seed: int) -> None:
        self._counter = _mix(seed & _MASK)

    def word(self) -> int:
        """One whole step of the stream, of which a guest sees the top byte."""
        self._counter = (self._counter + 0x9E3779B9) & _MASK
        return _mix(self._counter)

    def take(self, count: int) -> bytes:
        return bytes(self.word() >> 24 for _ in range(count))


def first_counter(seed: int) -> int:
    """Where a sweep's seed starts the stream. Seed 1 leaves it at 0, as the program was linked."""
    return _mix((seed - 1) & _MASK)


def _mix(x: int) -> int:
    x = (x ^ x >> 16) * 0x85EBCA6B & _MASK
    x = (x ^ x >> 13) * 0xC2B2AE35 & _MASK
    return x ^ x >> 16
