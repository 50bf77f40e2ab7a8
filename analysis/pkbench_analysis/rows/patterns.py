"""How the text of a `-w` flag divides into patterns, for sweeping and for reading alike."""

import re
from collections.abc import Container, Iterable, Iterator


def split_patterns(typed: Iterable[str], names: Container[str]) -> Iterator[str]:
    """Commas part patterns, but not in `[...]` or in one of `names`, which are in lower case."""
    for text in typed:
        pieces = [piece for piece in re.split(r",(?![^\[]*\])", text) if piece.strip()]
        yield from pieces if pieces and text.strip().lower() not in names else [text]
