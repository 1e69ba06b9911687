"""The progress bar, in a real kernel."""

import subprocess
import sys

import nbclient
import nbformat

START = """
import cortimap as cm, cortimap._progress, numpy as np
SMALL = {"model": "som", "steps": 10, "lattice": {"shape": [3, 3]}}
ENDLESS = {**SMALL, "steps": 10**12}
"""
# Each call would go on for hours, so the test does not depend on the machine's speed.
STOP_AT_THE_THIRD_DRAWING = """
cm._progress.QUIET_SECONDS = cm._progress.SECONDS_BETWEEN_DRAWINGS = 0
draw, drawings = cm._progress.ProgressBar._draw, []
def draw_and_stop(bar, content):
    draw(bar, content)
    drawings.append(content)
    if len(drawings) % 3 == 0:
        raise KeyboardInterrupt
cm._progress.ProgressBar._draw = draw_and_stop
"""
LONG_CALLS = {
    "cm.run(ENDLESS, output='a.h5')": "of 1,000,000,000,000 steps",
    "cm.resume('a.h5')": "of 1,000,000,000,000 steps",
    "cm.train(np.eye(9), {'learning.rule': 'online', 'steps': 10**12})": "000 steps",
    "cm.sweep(ENDLESS, seeds=2, threads=1)": "0 of 2 runs",
    "cm.Simulation(SMALL).advance(10**13)": "of 10,000,000,000,000 steps",
}


class Watcher(nbclient.NotebookClient):
    """Keeps every version of what each cell shows."""

    def process_message(self, msg, cell, cell_index):
        if msg["msg_type"] in ("display_data", "update_display_data"):
            cell.metadata.setdefault("shown", []).append(msg["content"]["data"]["text/html"])
        return super().process_message(msg, cell, cell_index)


def test_a_notebook_shows_a_bar_during_long_calls_alone(cortimap, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(cortimap.path.parent / "python"))
    quiet = [
        START + "cm.Simulation(SMALL).advance(1000)",
        STOP_AT_THE_THIRD_DRAWING + "cm.Simulation(SMALL).advance(1000, progress=max)",
    ]
    stopped = [f"try: {call}\nexcept KeyboardInterrupt: pass" for call in LONG_CALLS]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, quiet + stopped)))
    Watcher(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [cell.metadata.get("shown", []) for cell in notebook.cells]
    assert shown[:2] == [[], []]
    for (*bars, last), words in zip(shown[2:], LONG_CALLS.values(), strict=True):
        assert [bar.startswith("<progress") and words in bar for bar in bars] == [True] * 3
        assert last == ""
    assert "left" in shown[-1][2]


def test_a_terminal_shows_none(cortimap, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(cortimap.path.parent / "python"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    code = START + "cm._progress.QUIET_SECONDS = 0\ncm.Simulation(SMALL).advance(1000)"
    for program in ([sys.executable], [sys.executable, "-m", "IPython"]):
        done = subprocess.run([*program, "-c", code], capture_output=True, text=True, check=True)
        assert "steps" not in done.stdout
