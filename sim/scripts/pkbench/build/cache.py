"""The build cache: folders named by a hash of all that went into them."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from pkbench.errors import RunError
from pkbench.paths import cache_dir

# Part of every key. Raise it when the same inputs would give an entry other contents.
_LAYOUT = 1


def key_of(*parts: object) -> str:
    text = json.dumps([_LAYOUT, parts], sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_hashes(folders: Iterable[Path]) -> list[tuple[str, str]]:
    """The relative name and hash of every file in the folders."""
    return [
        (str(path.relative_to(folder)), file_hash(path))
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    ]


def entry(
    kind: str,
    name: str,
    make: Callable[[Path], None],
    is_current: Callable[[Path], bool] = Path.is_dir,
) -> Path:
    """The folder `<cache>/<kind>/<name>`, which `make` fills unless it is there and current.

    One process makes it while the others wait. It appears by a rename, so it is whole or absent.
    """
    parent = cache_dir() / kind
    final = parent / name
    try:
        if is_current(final):
            return final
        # Imported here because it is slow to load, and `pkbench cc` starts once for each file.
        from filelock import FileLock

        parent.mkdir(parents=True, exist_ok=True)
        with FileLock(parent / f".{name}.lock"):
            if is_current(final):
                return final
            for abandoned in parent.glob(f".{name}.partial-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            with tempfile.TemporaryDirectory(
                prefix=f".{name}.partial-", dir=parent, ignore_cleanup_errors=True
            ) as scratch:
                partial = Path(scratch) / "new"
                partial.mkdir()
                make(partial)
                if final.exists():
                    final.rename(Path(scratch) / "old")
                partial.rename(final)
    except OSError as error:
        raise RunError(f"cannot fill the build cache in {cache_dir()}: {error}") from error
    return final
