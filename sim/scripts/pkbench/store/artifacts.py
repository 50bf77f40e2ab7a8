"""A simulator's own files, kept in a folder beside the database."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path


def keep(database: Path, files: Mapping[str, bytes]) -> str | None:
    """Writes a folder named after its content, and gives its path from the database's folder.

    The folder appears whole or not at all, and before any row names it.
    """
    if not files:
        return None
    digest = hashlib.sha256()
    for name, data in sorted(files.items()):
        digest.update(f"{name}\0{len(data)}\0".encode() + data)
    folder = database.parent / f"{database.name}.artifacts" / digest.hexdigest()[:20]
    folder.parent.mkdir(exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=folder.parent, prefix=".partial-"))
    try:
        draft = scratch / "run"
        for name, data in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            with (draft / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        draft.rename(folder)
    except OSError:
        if not folder.is_dir():
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder.relative_to(database.parent).as_posix()
