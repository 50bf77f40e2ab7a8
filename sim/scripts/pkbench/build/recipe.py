"""What a library's recipe is given to work with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pkbench.build import toolchain
from pkbench.targets import Toolchain


@dataclass(frozen=True)
class RecipeContext:
    """`tree` is a private copy of the sources, which is moved once the library is built.

    Nothing that a recipe leaves there may hold that folder's name or the time.
    """

    tree: Path
    cflags: tuple[str, ...]
    params: Mapping[str, Any]
    tools: Toolchain

    @property
    def cc(self) -> str:
        return " ".join(self.tools.clang or self.tools.driver)

    def run(
        self,
        command: Sequence[str | Path],
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> str:
        """A tool's standard output. It runs in the tree, in a bare environment plus `env`."""
        return toolchain.run(command, self.tree / (cwd or "."), env)
