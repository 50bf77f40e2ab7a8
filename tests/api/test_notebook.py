"""The example notebook, in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).parents[2] / "docs" / "sweep-to-figure.ipynb"


def test_it_goes_from_a_sweep_to_a_restyled_figure(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    assert sum("image/png" in data for data in shown) == 2
    svg = (tmp_path / "results" / "misses.svg").read_text()
    assert ">RSA encryption<" in svg and ">Size of each L1 (KB)<" in svg and "sans-serif" in svg
    assert "stand-ins" in (tmp_path / "results" / "misses.txt").read_text()
