"""A reason to think that a run's numbers are not those of the work that the user meant."""

from dataclasses import dataclass

from pkbench.catalog.allowances import Kind


@dataclass(frozen=True)
class Shortfall:
    """`cause` says what happened, and stays with a row that is allowed. `cure` says what to do."""

    kind: Kind
    cause: str
    cure: str
