"""A user's plug-in, as part of a machine."""

import hashlib
from dataclasses import dataclass, replace
from typing import Self

from pkbench.declaration import Number, Value
from pkbench.errors import PkbenchError


@dataclass(frozen=True)
class Parameter:
    name: str
    value: int
    low: int
    high: int


@dataclass(frozen=True)
class Plugin:
    """It holds its source, so that a job can change host.

    `kind` is `replacement`, `prefetch`, `index`, `predictor`, `instruction` or `accelerator`. An
    instruction has a `number`. An accelerator replaces any of its `functions` that a program has,
    and need not change the variables that are `ignored`.
    """

    name: str
    kind: str
    source: str
    parameters: tuple[Parameter, ...] = ()
    number: int = 0
    functions: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    declares_cost: bool = False

    def value(self, parameter: str) -> int:
        return next(each.value for each in self.parameters if each.name == parameter)

    @property
    def keys(self) -> dict[str, Value]:
        """Its parameters, as the machine keys NAME.PARAMETER."""
        return {f"{self.name}.{each.name}": each.value for each in self.parameters}

    @property
    def source_sha256(self) -> str:
        return hashlib.sha256(self.source.encode()).hexdigest()

    def with_value(self, key: str, typed: object) -> Self:
        def changed(each: Parameter) -> Parameter:
            if key != f"{self.name}.{each.name}":
                return each
            try:
                return replace(each, value=int(Number(each.low, each.high).read(typed)))
            except ValueError as error:
                raise PkbenchError(f"{key}: {error}") from None

        return replace(self, parameters=tuple(map(changed, self.parameters)))
