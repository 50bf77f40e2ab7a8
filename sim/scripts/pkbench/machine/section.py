"""A table of a machine file, and the keys that it declares."""

from collections.abc import Iterator

from pydantic import BaseModel, ConfigDict

from pkbench.declaration import Key


class Section(BaseModel):
    """Each field is annotated with its `Values` and its `About`.

    A field's default is the value that changes nothing, and is left out of `machine_id`. The keys
    of format 1 have no default here, because they are always part of the id.
    """

    # Every command waits for these classes, and few are ever validated apart from their machine.
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, defer_build=True
    )


def keys_of(name: str, section: type[Section]) -> Iterator[Key]:
    for field, info in section.model_fields.items():
        values, about = info.metadata
        optional = not info.is_required()
        yield Key(f"{name}.{field}", values, about, optional, info.default if optional else None)
