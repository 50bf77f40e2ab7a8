"""Where each layer of a stacked bar begins and ends."""

from collections.abc import Sequence

BELOW_ZERO = (
    "A stall below zero is cycles that the core saves, as by folding instructions. It is also "
    "taken off the instructions' part, so that a bar ends at its total."
)


def spans(layers: Sequence[float]) -> list[tuple[float, float]]:
    """The last positive layer ends at the sum, because the first gives up what is negative."""
    first, *others = layers
    high, low = first + sum(min(size, 0) for size in others), 0.0
    found = [(0.0, high)]
    for size in others:
        if size < 0:
            found.append((low, low := low + size))
        else:
            found.append((high, high := high + size))
    return found
