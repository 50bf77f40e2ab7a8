from pathlib import Path

import pytest
from support import foreign

TOOL = Path(__file__).with_name("tool.c").read_text()


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder, with the program `tool`, and files in it, below it and beside it."""
    folder = tmp_path / "project"
    files = {"in.bin": "IN", "data/a.txt": "A", "data/deep/b.txt": "B", "../beside/c.txt": "C"}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "tool").write_bytes(foreign.compiled(TOOL, foreign.GLIBC))
    monkeypatch.chdir(folder)
    return folder
