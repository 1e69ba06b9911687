"""The example notebook, run as Jupyter would run it."""

import nbclient
import nbformat


def test_the_notebook_runs_and_shows_its_pictures(cortimap, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(cortimap.path.parent / "python"))
    notebook = nbformat.read(cortimap.project / "examples" / "goodhill.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=300)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in data for data in shown) == 2
    assert any("<img" in data.get("text/html", "") for data in shown)
    assert (tmp_path / "squint.pdf").read_bytes().startswith(b"%PDF")
