"""Reading a .sql file in which each statement follows a line `-- name: NAME`."""

import re
from importlib.resources import files


def named_queries(package: str) -> dict[str, str]:
    """The statements of a package's `queries.sql`."""
    text = (files(package) / "queries.sql").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))
