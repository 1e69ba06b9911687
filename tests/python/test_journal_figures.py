"""The user's own words, scales and panels, and figures in Matplotlib."""

import io
import sys
import xml.etree.ElementTree as ET

import cortimap as cm
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

matplotlib.use("agg")
RAMP = np.tile(np.arange(20.0), (10, 1))


class Known(cm.Model):
    steps = 10
    a = cm.Parameter(1.0)
    b = cm.Parameter(1.0)

    def start(self, rng):
        return {"x": 0.0}

    def step(self, stimulus, rng):
        self.state["x"] += self.a * 10 + self.b

    def observe(self):
        return {"ramp": RAMP, "signed": RAMP - 4.25, "total": self.state["x"]}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return cm.run(Known, {"record.snapshots": 2}, output="run.h5")


def texts(path):
    return [each.text for each in ET.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_an_svg_has_the_users_words_as_text(run, cortimap):
    words = ["--title", "<b>A & $B$</b>", "--x-label", "across", "--colour-label", "height"]
    cortimap("plot", "run.h5", "ramp", *words, "--font", "dejavu serif", "-o", "a.svg")
    assert {"<b>A & $B$</b>", "across", "height"} <= set(texts("a.svg"))
    assert "DejaVu Serif" in ET.parse("a.svg").find("{*}text").get("font-family")
    refused = cortimap("plot", "run.h5", "--font", "Comic Nonesuch", "-o", "b.svg", status=2)
    assert "is not installed" in refused.stderr


def test_millimetres_and_the_scale_bar_are_to_scale(run):
    figure = run.plot("ramp", side_mm=4, colours=["#00ff00", "#00ff00"], title="")
    figure.save("a.svg")
    assert {"1 mm", "distance (mm)", "4"} <= set(texts("a.svg"))
    pixels = np.asarray(Image.open(io.BytesIO(figure._repr_png_())).convert("RGB")).astype(int)
    is_map = (pixels == [0, 255, 0]).all(-1)
    rows = np.flatnonzero(is_map.sum(1) > 0.6 * is_map.sum(1).max())
    rows = rows[: np.argmax(np.diff(rows, append=10**6) > 20) + 1]
    columns = np.flatnonzero(is_map[rows[0]])
    inside = pixels[rows[0] : rows[-1], columns[0] : columns[-1]]
    bar = (inside.max(-1) < 60).sum(1).max()
    assert bar / len(columns) == pytest.approx(1 / 4, abs=0.01)


def test_contours_lie_at_their_levels(run):
    def places(**options):
        lines = run.plot("ramp", **options).draw(plt.figure().gca()).lines
        return [set(np.unique(line.get_xdata()[np.isfinite(line.get_xdata())])) for line in lines]

    assert places(contours="signed") == [{4.25}]
    assert places(contours="ramp", levels=[2.5, 11.5]) == [{2.5}, {11.5}]


def test_a_figure_hands_over_its_data_and_draws_into_matplotlib(run):
    assert np.array_equal(run.plot("ramp").data().ramp, RAMP.ravel())
    _, (left, right) = plt.subplots(1, 2)
    run.plot("ramp", colours=plt.get_cmap("magma"), x_range=[2, 8]).draw(left)
    assert left.get_xlim() == (2, 8)
    assert left.images[0].get_array()[0, 0].data == pytest.approx(
        plt.get_cmap("magma")(0)[:3], abs=0.01
    )
    run.plot("total", y_label="sum").draw(right)
    assert list(right.lines[0].get_ydata()) == [0, 55, 110]
    assert right.get_ylabel() == "sum"
    with pytest.raises(cm.InputError, match="2 panels"):
        run.plot("ramp", step=[0, 10]).draw(left)


@pytest.mark.parametrize("config", ["gcal", "homunculus", "square", "word_roles", "lines"])
def test_every_figure_of_a_model_draws_in_matplotlib(config):
    sim = cm.Simulation(config)
    sim.advance(5)
    for name in sim._recording().figure_names():
        axes = np.ravel(sim.plot(name).draw())
        assert axes[0].has_data() or axes[0].texts
        axes[0].figure.canvas.draw()
        plt.close("all")


def test_a_sweep_at_a_step_and_as_a_heat_map(run):
    cm.sweep(Known, {"a": [1, 2, 3], "b": [4, 5]}, set={"record.snapshots": 2}, output="grid")
    early = cm.plot("grid", "total", step=5).data().dropna(subset="mean")
    assert list(early["mean"]) == [70, 120, 170, 75, 125, 175]
    ax = cm.plot("grid", "total", heat_map=True).draw(plt.figure().gca())
    assert {text.get_position(): text.get_text() for text in ax.texts}[2, 0] == "340"
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a", "b")
    assert ax.get_ylim()[0] < ax.get_ylim()[1]
    with pytest.raises(cm.InputError, match="the nearest are 0 and 5"):
        cm.plot("grid", "total", step=3).data()


def test_panels_from_a_file_are_those_from_python(run, cortimap, tmp_path):
    page = (
        'log = "run.h5"\n[[panel]]\nfigure = "ramp"\ntitle = "One"\n[[panel]]\nfigure = "total"\n'
    )
    (tmp_path / "page.toml").write_text(page)
    cortimap("plot", "page.toml", "-o", "file.png")
    both = cm.panels([run.plot("ramp", title="One"), run.plot("total")])
    both.save("python.png")
    assert (tmp_path / "file.png").read_bytes() == (tmp_path / "python.png").read_bytes()
    both.save("page.svg")
    assert {"A", "B", "One"} <= set(texts("page.svg"))
    (tmp_path / "page.toml").write_text(page + "x_lable = 'x'\n")
    assert "page.toml:7" in cortimap("plot", "page.toml", "-o", "b.pdf", status=2).stderr


def test_the_documented_script_makes_its_four_panels(cortimap, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(cortimap.path.parent / "python"))
    cortimap.path = sys.executable
    cortimap(cortimap.project / "examples" / "four_panels.py", "figure.svg")
    words = set(texts(tmp_path / "figure.svg"))
    assert {*"ABCD", "1 mm", "contrast 0.05", "Tilt aftereffect"} <= words
