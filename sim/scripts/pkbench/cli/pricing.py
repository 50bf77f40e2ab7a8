"""The flag with which a command chooses the table of energy and area."""

from contextlib import AbstractContextManager
from typing import Annotated

from pkbench.cli.flags import flag
from pkbench_analysis.energy import technology

Energy = Annotated[
    str | None,
    flag("--energy", "NAME|FILE", f"The table of energy and area. Default: {technology.USUAL}."),
]


def priced(energy: str | None) -> AbstractContextManager[None]:
    """Rows must be chosen, and their metrics read, inside this."""
    if energy is None:
        return technology.applied(None)
    # pydantic is slow to import.
    from pkbench.api.technology import energy as with_table

    return with_table(energy)
