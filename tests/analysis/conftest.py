import pytest
from support.paper_results import other_experiments, paper_rows
from support.results import write_database

from pkbench.cli import main


@pytest.fixture(scope="session")
def many_experiments(tmp_path_factory):
    """One database with the paper's sweep and five other experiments. Tests only read it."""
    path = tmp_path_factory.mktemp("analysis") / "many.db"
    return write_database(path, paper_rows() + other_experiments())


@pytest.fixture
def pkbench(capsys):
    """Runs the command in this process, and returns its status, output and errors."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return (stop.value.code or 0, *capsys.readouterr())

    return run
