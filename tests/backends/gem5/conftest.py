import pytest
from support import fake_gem5


@pytest.fixture
def fake(tmp_path, monkeypatch):
    """Makes the stand-in the gem5 in use, with an empty cache. Calling it lists the runs."""
    log = tmp_path / "runs.log"
    log.touch()
    monkeypatch.setenv("GEM5", str(fake_gem5.install(tmp_path)))
    monkeypatch.setenv("FAKE_GEM5_LOG", str(log))
    monkeypatch.setenv("PKBENCH_CACHE", str(tmp_path / "cache"))
    return lambda: log.read_text().split()
