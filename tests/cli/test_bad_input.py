"""Damaged files and impossible sizes get one line, and users' text stays text."""

import csv
import io
import json
import os
import re
import resource
import shutil
import struct
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "version_1"
QUIETLY = ("--threads", 1, "--quiet")
NEEDS = r"needs about \S+ [A-Z]B of memory"


def one_gigabyte():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def refusal(cortimap, *arguments, status=2):
    """The one line with which a command is refused."""
    result = cortimap(*arguments, *QUIETLY, status=status, timeout=20, preexec_fn=one_gigabyte)
    assert result.stderr.count("\n") == 1, result.stderr
    assert "a bug in cortimap" not in result.stderr
    return result.stderr


def run(config, *changes):
    return ("run", config, *(f"--set={change}" for change in changes))


def copy_of(cortimap, fixture, name="bad.h5"):
    """Copies a stored log or checkpoint, and points it at this checkout's data."""
    shutil.copyfile(cortimap.project / "data" / "iris.csv", cortimap.folder / "iris.csv")
    path = shutil.copyfile(FIXTURES / fixture, cortimap.folder / name)
    with h5py.File(path, "r+") as file:
        file.attrs["config"] = file.attrs["config"].replace("/data/", f"{cortimap.project}/data/")
        if "input_names" in file.attrs:
            file.attrs["input_names"] = [f"{cortimap.project}/data/iris.csv"]
    return path


def damage(path, name, how):
    with h5py.File(path, "r+") as file:
        old = file[name]
        if not isinstance(how, str):
            old[...] = how
            return
        values = old[()]
        notes = {key: old.attrs[key] for key in ("units", "long_name") if key in old.attrs}
        replacement = {
            "missing": None,
            "empty": {"data": values[..., :0], "dtype": old.dtype},
            "short": {"data": values[..., :1], "dtype": old.dtype},
            "scalar": {"data": 1},
            "text": {"data": np.full(old.shape, "x", object), "dtype": h5py.string_dtype()},
            "huge": {"shape": (*old.shape[:-1], 2**40), "dtype": old.dtype, "chunks": True},
        }[how]
        del file[name]
        if replacement:
            file.create_dataset(name, **replacement).attrs.update(notes)


READERS = {
    "analyze": "analyze bad.h5",
    "report": "report bad.h5",
    "plot": "plot bad.h5 u_matrix -o figure.csv",
    "map": "map bad.h5 iris.csv --clusters 2",
    "export": "export bad.h5 -o units.csv",
    "present": "present bad.h5 grating",
    "resume": "resume bad.h5",
    "branch": "run som --from bad.h5",
    "sweep": "sweep som --from bad.h5 --vary learning.rate=0.1 -o grid",
}


@pytest.mark.parametrize("how", ["empty", "truncated", "foreign", "newer"])
def test_every_command_refuses_what_is_not_a_log(cortimap, how):
    path = copy_of(cortimap, "table.h5")
    if how in ("empty", "truncated"):
        os.truncate(path, 0 if how == "empty" else 20_000)
    else:
        with h5py.File(path, "w" if how == "foreign" else "r+") as file:
            file.attrs["format_version"] = 2
    for command in READERS.values():
        assert "bad.h5" in refusal(cortimap, *command.split())


@pytest.mark.parametrize(
    ("command", "name", "how"),
    [
        ("analyze", "step", "missing"),
        ("analyze", "step", "huge"),
        ("analyze", "measures/quantisation_error", "text"),
        ("plot", "maps/u_matrix", "missing"),
        ("plot", "maps/u_matrix", "huge"),
        ("plot", "maps/u_matrix", "text"),
        ("export", "state/weights", "huge"),
        ("export", "state/weights", "empty"),
        ("export", "inputs/scale_divisor", "missing"),
        ("export", "inputs/label_names", "short"),
        ("export", "inputs/label_names", "scalar"),
        ("export", "maps/label", "short"),
        ("export", "maps/label", 2_000_000_000),
        ("map", "inputs/feature_sources", "short"),
        ("map", "final/hits", "scalar"),
    ],
)
def test_a_damaged_array_names_its_log(cortimap, command, name, how):
    damage(copy_of(cortimap, "table.h5"), name, how)
    assert "bad.h5" in refusal(cortimap, *READERS[command].split())


@pytest.mark.parametrize(
    ("fixture", "name", "how"),
    [
        ("goodhill", "state/weights", "short"),
        ("competitive", "state/step", "empty"),
        ("hierarchy", "state/complex/weights", "missing"),
        ("network", "state/cortex/threshold", "huge"),
        ("network", "state/step", -7),
        ("table", "state/classes", -7),
        ("table", "state/classes", 2_000_000_000),
    ],
)
def test_a_branch_refuses_a_damaged_state(cortimap, fixture, name, how):
    path = copy_of(cortimap, f"{fixture}.h5")
    with h5py.File(path) as log:
        (cortimap.folder / "same.toml").write_text(log.attrs["config"])
        longer = run("same.toml", f"steps={log.attrs['steps'] + 1}")
    damage(path, name, how)
    assert "bad.h5" in refusal(cortimap, *longer, "--from", "bad.h5")


@pytest.mark.parametrize("figures", ["[{", '[{"name": 1}]'])
def test_damaged_figure_descriptions_name_their_log(cortimap, figures):
    with h5py.File(copy_of(cortimap, "table.h5"), "r+") as log:
        log.attrs["figures"] = figures
    assert "bad.h5" in refusal(cortimap, *READERS["plot"].split())


@pytest.mark.parametrize("offset", [9, 26])
def test_a_flipped_byte_among_the_texts_is_refused(cortimap, offset):
    """HDF5's heap of texts has no checksum. These bytes hold its size and its first text's."""
    contents = bytearray((FIXTURES / "table.h5").read_bytes())
    contents[contents.index(b"GCOL") + offset] ^= 0xFF
    (cortimap.folder / "bad.h5").write_bytes(contents)
    assert "bad.h5" in refusal(cortimap, "analyze", "bad.h5")


@pytest.mark.parametrize("how", ["truncated", "newer", "missing", "short", "text", "huge"])
def test_a_damaged_checkpoint_is_named(cortimap, how):
    copy_of(cortimap, "stopped.h5")
    path = copy_of(cortimap, "stopped.h5.checkpoint", "bad.h5.checkpoint")
    if how == "truncated":
        os.truncate(path, 5000)
    elif how == "newer":
        with h5py.File(path, "r+") as file:
            file.attrs["format_version"] = 2
    else:
        damage(path, "state/scaled_weights", how)
    assert "bad.h5.checkpoint" in refusal(cortimap, "resume", "bad.h5")


def png_chunk(body):
    return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))


NPY_HEADER = b"{'descr': '<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296), }\n"
HUGE_HEADERS = {
    "a.npy": b"\x93NUMPY\1\0" + struct.pack("<H", len(NPY_HEADER)) + NPY_HEADER + bytes(64),
    "a.idx": b"\0\0\x08\x03" + b"\x7f\xff\xff\xff" * 3 + bytes(9),
    "a.dat": b"2000000000\n1 2\n",
    "a.lrn": b"% 99999999999\n% 2000000000\n% 9 1\n% K a\n1 2\n",
    "a.svm": b"1 2000000000:1\n0 1:2\n",
    "a.pgm": b"P5 60000 60000 255\nabc",
    "a.png": b"\x89PNG\r\n\x1a\n"
    + png_chunk(b"IHDR" + struct.pack(">IIB4x", 60_000, 60_000, 8))
    + png_chunk(b"IDAT" + zlib.compress(bytes(99)))
    + png_chunk(b"IEND"),
}


@pytest.mark.parametrize("name", HUGE_HEADERS)
def test_a_header_that_claims_a_huge_size_is_refused(cortimap, name):
    (cortimap.folder / name).write_bytes(HUGE_HEADERS[name])
    assert name in refusal(cortimap, "train", name)


@pytest.mark.parametrize(
    "arguments",
    [
        run("som", "lattice.shape=[10000, 10000]"),
        run("som", "learning.rule=batch", "learning.batch_size=100_000_000"),
        run("lvq", "lattice.shape=[3000, 3000]"),
        run("lines", "layer.output.units=1_000_000", "layer.output.clusters=10_000"),
        run("goodhill", "stimulus.retina=[1000, 1000]"),
        run("gcal", "sheet.v1.density=2000"),
        run("gcal", "sheet.retina.density=1000", "steps=1"),
        run("hierarchy", "simple.shape=[1000, 1000]", "front_end.radius=100"),
        run("lexicon", "maps.form=300", "maps.meaning=300"),
        run("tsp", "stimulus.cities=2_000_000"),
        ("sweep", "som", "--vary", "lattice.shape=[8000,8000],[9000,9000]", "-o", "grid"),
    ],
    ids=lambda arguments: " ".join(arguments[1:4]),
)
def test_a_run_too_large_for_the_memory_says_what_it_needs(cortimap, arguments):
    assert re.search(NEEDS, refusal(cortimap, *arguments))
    assert not list(cortimap.folder.rglob("*.h5"))


@pytest.mark.parametrize("width", [650, 2000])
def test_a_picture_too_large_for_the_memory_is_refused(cortimap, width):
    plot = ("plot", FIXTURES / "goodhill.h5", "ocularity", "--dpi", 600, "--width", width)
    assert re.search(f"{NEEDS}|too large", refusal(cortimap, *plot, "-o", "large.png"))


@pytest.mark.parametrize(
    ("change", "limit"),
    [
        ("lattice.shape=[10001, 10000]", "1e+08"),
        ("lattice.shape=[4000001]", "4000000"),
        ("steps=1_000_000_000_000_001", "1000000000000000"),
        ("record.snapshots=1_000_001", "1000000"),
    ],
)
def test_a_limit_is_stated(cortimap, change, limit):
    assert re.search(rf"(to|limit is) {re.escape(limit)}\b", refusal(cortimap, *run("som", change)))


DEEP_KEY = "a." * 200_000 + "a"
NESTINGS = {
    "lists": "a = " + "[" * 300 + "]" * 300,
    "inline tables": "a = " + "{ a = " * 300 + "1" + "}" * 300,
    "dotted key": f"{DEEP_KEY} = 1",
    "table header": f"[{DEEP_KEY}]",
    "key of a phase": f'[phase.p]\nat = 0.5\nset = {{ "{DEEP_KEY}" = 1 }}',
}


@pytest.mark.parametrize("kind", NESTINGS)
def test_a_deeply_nested_config_is_refused(cortimap, kind):
    (cortimap.folder / "deep.toml").write_text(f'model = "som"\n{NESTINGS[kind]}\n')
    assert "deep.toml" in refusal(cortimap, "run", "deep.toml")


@pytest.mark.parametrize("change", ["KEY=1", "lesion.sheet={ KEY = 1 }"])
def test_a_deeply_nested_setting_is_refused(cortimap, change):
    assert "--set" in refusal(cortimap, *run("som", change.replace("KEY", "a." * 60_000 + "a")))


def test_runaway_activity_stops_with_the_step_and_the_cause(cortimap):
    line = refusal(cortimap, *run("gcal", "projection.excitatory.strength=1e6"), status=1)
    assert re.search(r"diverged by step \d+; weaken its lateral excitation", line)


NAME = '=1<zq a="b">&lt;\'é'
LABELS = [f"{NAME}</script>", "@SUM(1)\nzwei", '-<span size="x">猫</span>', "+a\x01{0}%s"]
MARKED_UP = f"""
# </pre></script><zq>
model = "som"
title = {json.dumps(LABELS[0])}
description = "`<zq>` $<zq>$ </script><zq>"
steps = 200
lattice.shape = [3, 3]
record.snapshots = 2
stimulus = {{ path = "=dä<zq>.csv", label = "-kind<zq>", ignore = ["=id"] }}
phase.{json.dumps(NAME)} = {{ at = 0.5, set = {{ "learning.rate" = 0.1 }} }}
condition.{json.dumps(NAME)}.set = {{ "learning.sigma" = 0 }}

[[claim]]
says = {json.dumps(LABELS[0])}
source = {json.dumps(LABELS[0])}
seeds = 2
controls = [{json.dumps(NAME)}]
checks = [{{ measure = "topographic_error", at_most = 0.3 }}]
"""


@pytest.fixture
def marked_up(tmp_path):
    """A config and a table in which every text looks like markup or a formula."""
    with (tmp_path / "=dä<zq>.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["=id", NAME, '@b,"c"', "+c\nd", "-kind<zq>"])
        for i in range(24):
            table.writerow([f"=row{i}", i % 4 + i / 50, i * 0.37 % 1, i % 5 + 0.5, LABELS[i % 4]])
    (tmp_path / "ö<zq>.toml").write_text(MARKED_UP, encoding="utf-8")
    return "ö<zq>.toml"


def assert_no_formulas(text):
    rows = list(csv.reader(io.StringIO(text)))
    assert len({len(row) for row in rows}) == 1
    cells = {cell for row in rows for cell in row}
    assert not [cell for cell in cells if re.match(r"[=+@]|-\D", cell)]
    assert any(re.match(r"'[=+@-]", cell) for cell in cells)


def test_users_text_stays_text_in_pages_figures_and_tables(cortimap, tmp_path, marked_up):
    cortimap("run", marked_up, "-o", "ü<zq>.h5", *QUIETLY)
    cortimap("reproduce", marked_up, "-o", "claims.html", *QUIETLY)
    cortimap("sweep", marked_up, "--vary", 'title="=<zq>/../b","@é"', "-o", "grid", *QUIETLY)
    for name in ("ü<zq>.html", "claims.html", "grid/report.html"):
        page = (tmp_path / name).read_text(encoding="utf-8")
        assert "&lt;zq" in page
        assert "<zq" not in page

    for name in ("labels.svg", "labels.png", "labels.csv"):
        assert cortimap("plot", "ü<zq>.h5", "labels", "-o", name, *QUIETLY).stderr == ""
    assert not any(
        node.tag.endswith("zq") for node in ElementTree.parse(tmp_path / "labels.svg").iter()
    )

    cortimap("export", "ü<zq>.h5", "-o", "units.csv", *QUIETLY)
    for name in ("units.csv", "labels.csv", "grid/summary.csv"):
        assert_no_formulas((tmp_path / name).read_text(encoding="utf-8"))
    placed = cortimap("map", "ü<zq>.h5", "=dä<zq>.csv", "--id", "=id", "--impute", *QUIETLY)
    assert_no_formulas(placed.stdout)


def test_a_locale_with_a_decimal_comma_changes_nothing(cortimap, tmp_path, marked_up):
    if not shutil.which("localedef"):
        pytest.skip("localedef is not installed")
    define = ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"]
    if subprocess.run(define, capture_output=True, check=False).returncode != 0:
        pytest.skip("the sources of locales are not installed")

    def outputs(locale):
        env = {**os.environ, "LOCPATH": str(tmp_path), "LC_ALL": locale}
        for command in (
            f"run {marked_up} -o ü.h5 --no-report",
            "export ü.h5 -o ü.csv",
            "plot ü.h5 quantisation_error --width 85.5 -o ü.svg",
        ):
            cortimap(*command.split(), "--force", *QUIETLY, env=env)
        files = [(tmp_path / name).read_bytes() for name in ("ü.csv", "ü.svg")]
        return [cortimap("analyze", "ü.h5", *QUIETLY, env=env).stdout, *files]

    assert outputs("de_DE") == outputs("C")
