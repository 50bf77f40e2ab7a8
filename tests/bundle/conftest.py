import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder of an author called Zaphod."""
    folder = tmp_path / "home/zaphod/paper"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    monkeypatch.setattr("pathlib.Path.home", lambda: folder.parent)
    monkeypatch.setenv("LOGNAME", "zaphod")
    return folder
