"""`train`, `map` and `export`, and the faults that users of other SOM tools report."""

import csv
import gzip
import io
import resource
import struct

import h5py
import numpy as np
import pytest
import xarray


def save(path, values, names, *further):
    """`further` are (name, cells) for columns of text."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*names, *(name for name, _ in further)])
        for i, row in enumerate(values):
            numbers = ["NA" if np.isnan(x) else repr(float(x)) for x in row]
            writer.writerow([*numbers, *(cells[i] for _, cells in further)])


def blobs(rows=300, seed=0):
    random = np.random.default_rng(seed)
    classes = np.arange(rows) % 3
    centres = np.array([[0, 0, 0], [8, 0, 3], [0, 8, -3]])
    return centres[classes] + random.normal(size=(rows, 3)), np.array(list("pqr"))[classes]


def train(cortimap, *arguments, log="map.h5"):
    return cortimap.json("train", *arguments, "-o", log, "--force", "--no-report")["measures"]


def weights(cortimap, log="map.h5"):
    with h5py.File(cortimap.folder / log) as file:
        return file["state/weights"][-1]


def placed(cortimap, *arguments):
    return list(csv.DictReader(io.StringIO(cortimap("map", "map.h5", *arguments).stdout)))


def column(rows, name, kind=float):
    return np.array([kind(row[name]) for row in rows])


@pytest.fixture
def data(tmp_path):
    values, labels = blobs()
    save(tmp_path / "data.csv", values, "abc", ("kind", labels))
    return values, labels


def test_train_chooses_explains_and_stores_its_config(cortimap, tmp_path):
    values, labels = blobs()
    counted = np.column_stack([np.arange(1, 301), values * [1, 1000, 1]])
    save(tmp_path / "data.csv", counted, ["n", *"abc"], ("kind", labels))
    result = cortimap("train", "data.csv", "-o", "map.h5")
    assert "3: a, b, c; n counts the rows" in result.stderr
    assert "standard" in result.stderr
    assert "Confusion" in (tmp_path / "map.html").read_text()

    run = xarray.open_datatree(tmp_path / "map.h5")
    assert float(run["measures/topographic_error"][-1]) < 0.05
    assert float(run["measures/trustworthiness"][-1]) > 0.9
    assert np.array_equal(run["final/confusion"], 100 * np.eye(3))
    assert len(np.unique(run["final/cluster"])) == 3
    (tmp_path / "again.toml").write_text(run.attrs["config"])
    cortimap("run", "again.toml", "-o", "again.h5", "--no-report")
    assert np.array_equal(weights(cortimap), weights(cortimap, "again.h5"))


def test_map_finds_the_winners_by_column_name(cortimap, tmp_path, data):
    values, labels = data
    train(cortimap, "data.csv", "--shape", "5x8", "--set", "stimulus.scale=standard")
    new = np.vstack([blobs(30, 1)[0], [[50, 50, 50]]])
    names = ("who", [f"=row{i}" for i in range(31)])
    save(tmp_path / "new.csv", np.column_stack([new[:, ::-1], new[:, 0]]), "CBAz", names)
    rows = placed(cortimap, "new.csv", "--id", "who", "--clusters", 3)

    gaps = (new[:, None] - weights(cortimap).reshape(40, 3)) / values.std(axis=0)
    distances = np.linalg.norm(gaps, axis=2)
    assert list(rows[0])[:4] == ["sample", "row", "column", "distance"]
    assert np.array_equal(8 * column(rows, "row") + column(rows, "column"), distances.argmin(1))
    assert column(rows, "distance") == pytest.approx(distances.min(1), rel=1e-4)
    assert list(column(rows, "label", str)[:30]) == list(labels[:30])
    assert len({(row["label"], row["cluster"]) for row in rows[:30]}) == 3
    assert rows[3]["id"] == "'=row3"
    assert float(rows[-1]["outlier_percentile"]) == 100
    own = column(placed(cortimap, "data.csv"), "outlier_percentile")
    assert own.mean() == pytest.approx(50, abs=1)

    np.save(tmp_path / "new.npy", new)
    assert placed(cortimap, "new.npy")[5]["distance"] == rows[5]["distance"]
    save(tmp_path / "short.csv", new[:, :2], "ab")
    assert "no column 'c'" in cortimap("map", "map.h5", "short.csv", status=2).stderr


def test_gaps_are_imputed_and_a_column_of_weight_zero_is_predicted(cortimap, tmp_path, data):
    train(cortimap, "data.csv", "--set", "stimulus.column_weights={ c = 0 }")
    save(tmp_path / "new.csv", [[8, 0], [np.nan, 8], [np.nan, np.nan]], "ab", ("note", "uvw"))
    first, second, empty = placed(cortimap, "new.csv", "--impute")
    assert float(first["predicted_c"]) == pytest.approx(3, abs=0.7)
    assert (first["a"], second["b"]) == ("8", "8")
    assert float(second["c"]) == pytest.approx(-3, abs=0.7)
    assert abs(float(second["a"])) < 2
    assert (empty["sample"], empty["row"], empty["a"]) == ("2", "", "")


def test_log_and_one_hot_columns(cortimap, tmp_path):
    save(tmp_path / "d.csv", [[1], [100]], ["size"], ("colour", ["red", "blue"]))
    options = ("--set", "stimulus.log=size", "--set", "stimulus.one_hot=colour")
    train(cortimap, "d.csv", "--shape", 1, *options)
    assert weights(cortimap)[0] == pytest.approx([10, 0.5, 0.5], rel=1e-5)
    cortimap("export", "map.h5", "-o", "units.csv")
    assert "size,colour=red,colour=blue" in (tmp_path / "units.csv").read_text()
    assert len(placed(cortimap, "d.csv")) == 2
    save(tmp_path / "bad.csv", [[0]], ["size"], ("colour", ["red"]))
    assert "no logarithm" in cortimap("map", "map.h5", "bad.csv", status=2).stderr


@pytest.mark.parametrize("rule", ["batch", "online"])
def test_a_sample_weight_is_like_repeating_the_row(cortimap, tmp_path, rule):
    save(tmp_path / "weighted.csv", [[0, 3], [4, 1]], ["x", "count"])
    save(tmp_path / "repeated.csv", [[0], [0], [0], [4]], ["x"])
    common = [f"--set={s}" for s in (f"learning.rule={rule}", "stimulus.order=sequential")]
    common += [f"--set={s}" for s in ("learning.rate=0.2", "start.kind=ordered", "start.high=9")]
    options = ("--set=stimulus.sample_weight=count", "--set=steps=2")
    train(cortimap, "weighted.csv", "--shape", 1, *common, *options)
    train(cortimap, "repeated.csv", "--shape", 1, *common, "--set=steps=4", log="other.h5")
    assert weights(cortimap) == pytest.approx(weights(cortimap, "other.h5"), rel=1e-5)


def test_held_out_rows_take_no_part_in_training(cortimap, tmp_path):
    values, labels = blobs()
    groups = np.array(["s1", "s2", "s3", "s4"])[np.arange(300) % 4]
    save(tmp_path / "all.csv", values, "abc", ("kind", labels), ("who", groups))
    for name, rows in (("train", groups != "s2"), ("test", groups == "s2")):
        save(tmp_path / f"{name}.csv", values[rows], "abc", ("kind", labels[rows]))
    scale = "--set=stimulus.scale=standard"
    by_file = train(cortimap, "train.csv", scale, "--test", "test.csv", log="other.h5")
    by_group = train(cortimap, "all.csv", scale, '--set=stimulus.test={column="who",values="s2"}')
    assert by_file == by_group
    assert by_file["accuracy"] > 0.95
    assert np.array_equal(weights(cortimap), weights(cortimap, "other.h5"))
    train(cortimap, "all.csv", "--set=stimulus.test.share=0.1")
    with h5py.File(tmp_path / "map.h5") as log:
        assert (log["final/confusion"][:].sum(), log["final/hits"][:].sum()) == (30, 270)


def test_lvq_nears_the_bayes_limit_for_two_gaussians(cortimap, tmp_path):
    """Equal means, deviations 1 and 2: no classifier can pass 73.6%."""
    random = np.random.default_rng(0)
    for name, rows in (("train", 4000), ("test", 20000)):
        wide = np.arange(rows) % 2
        points = random.normal(size=(rows, 2)) * (1 + wide[:, None])
        save(tmp_path / f"{name}.csv", points, "xy", ("kind", np.array(list("nw"))[wide]))
    task = ["stimulus.path=train.csv", "stimulus.test={path='test.csv'}", "lattice.shape=[16]"]

    def accuracy(*settings):
        options = [f"--set={setting}" for setting in (*task, *settings)]
        runs = cortimap.json("sweep", "lvq", *options, "--seeds", 10, "--no-report")["runs"]
        return np.mean([run["measures"]["accuracy"] for run in runs])

    assert 0.705 <= accuracy("steps=2240") < 0.745
    assert accuracy("steps=0") < 0.705
    assert accuracy("steps=2240", "stimulus.shuffle_labels=true", "phase.tuning.set={}") < 0.705


def test_a_phase_cannot_switch_to_batch(cortimap):
    phase = '--set=phase.late={ at = 0.5, set = { "learning.rule" = "batch" } }'
    assert "batch passes" in cortimap("run", "som", phase, status=2).stderr


@pytest.mark.parametrize("shape", ["3x5", "4x3"])
@pytest.mark.parametrize("grid", ["square", "hex"])
def test_every_export_has_the_same_rows_and_columns(cortimap, tmp_path, data, shape, grid):
    lattice = ("--shape", shape, "--set", f"lattice.grid={grid}")
    train(cortimap, "data.csv", *lattice)
    expected = weights(cortimap)
    rows, columns, _ = expected.shape
    for extension in ("npy", "csv", "cod", "wts", "umx"):
        cortimap("export", "map.h5", "-o", f"out.{extension}")
    assert np.array_equal(np.load(tmp_path / "out.npy"), expected)
    units = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    hits = np.zeros((rows, columns))
    for row in placed(cortimap, "data.csv"):
        hits[int(row["row"]), int(row["column"])] += 1
    for unit in units:
        at = int(unit["row"]), int(unit["column"])
        assert (np.float32(unit["b"]), int(unit["hits"])) == (expected[at][1], hits[at])
    cod = (tmp_path / "out.cod").read_text()
    assert cod.startswith(f"3 {'hexa' if grid == 'hex' else 'rect'} {columns} {rows} gaussian")
    assert np.loadtxt(tmp_path / "out.umx", comments="%").shape == (rows, columns)

    for extension in ("cod", "wts", "npy"):
        start = ("--set", f"start.path=out.{extension}", "--set=steps=0")
        train(cortimap, "data.csv", *lattice, *start, "--set=stimulus.scale=none", log="back.h5")
        assert np.array_equal(weights(cortimap, "back.h5"), expected)
    cortimap("export", "back.h5", "-o", "back.cod")
    assert (tmp_path / "back.cod").read_text().splitlines()[:3] == cod.splitlines()[:3]


@pytest.mark.parametrize("rule", ["batch", "online"])
def test_shifting_or_shrinking_the_data_gives_as_good_a_map(cortimap, tmp_path, rule):
    values = np.random.default_rng(0).uniform(size=(500, 4))
    errors = []
    for factor, shift in ((1, 0), (1, 1000), (1e-6, 0)):
        np.save(tmp_path / "d.npy", values * factor + shift)
        options = ("--set=stimulus.scale=none", f"--set=learning.rule={rule}")
        errors.append(train(cortimap, "d.npy", *options)["quantisation_error"] / factor)
    assert errors == pytest.approx([errors[0]] * 3, rel=0.03)


@pytest.mark.parametrize("start", ["pca", "samples", "random"])
@pytest.mark.parametrize("values", [[[1, 2]], [[1, 7], [2, 7], [4, 7]], [[5, 5], [5, 5]]])
def test_tiny_and_constant_data_stay_finite(cortimap, tmp_path, values, start):
    save(tmp_path / "d.csv", values, "ab")
    settings = (f"start.kind={start}", "steps=1", "learning.sigma=0.1", "stimulus.scale=standard")
    cortimap("train", "d.csv", "--shape", "6x7", *(f"--set={s}" for s in settings), "-o", "map.h5")
    assert np.isfinite(weights(cortimap)).all()
    assert weights(cortimap)[..., 1] == pytest.approx(values[0][1])


def test_the_start_lies_along_the_principal_components(cortimap, tmp_path):
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(40, 40)))[0]
    values = 100 + random.normal(size=(2000, 40)) * [9, 4, *[0.5] * 38] @ axes.T
    np.save(tmp_path / "d.npy", values)
    train(cortimap, "d.npy", "--shape", "5x9", "--set=steps=0", "--set=stimulus.scale=none")
    start = weights(cortimap)
    assert start.mean(axis=(0, 1)) == pytest.approx(values.mean(axis=0), abs=1e-3)
    for step, axis, deviation, count in (
        (start[0, 1] - start[0, 0], 0, 9, 9),
        (start[1, 0] - start[0, 0], 1, 4, 5),
    ):
        assert abs(step @ axes[:, axis]) == pytest.approx(12**0.5 * deviation / count, rel=0.05)


def test_images_are_not_standardised_and_every_container_gives_one_map(cortimap, tmp_path):
    random = np.random.default_rng(0)
    images = np.repeat(random.integers(0, 255, (40, 1, 8)) * (np.arange(8) > 0), 8, axis=1)
    images = images.astype(np.uint8)
    np.save(tmp_path / "d.npy", images)
    idx = struct.pack(">4B3I", 0, 0, 8, 3, 40, 8, 8) + images.tobytes()
    (tmp_path / "d-ubyte.gz").write_bytes(gzip.compress(idx))
    with h5py.File(tmp_path / "d.h5", "w") as file:
        file.create_dataset("group/images", data=images, compression="gzip")
    flat = images.reshape(40, 64)
    save(tmp_path / "d.csv", flat, [f"p{i}" for i in range(64)])
    lines = ("+1 " + " ".join(f"{i + 1}:{x}" for i, x in enumerate(row) if x) for row in flat)
    (tmp_path / "d.svm").write_text("\n".join(lines))

    assert "images" in cortimap("train", "d.npy", "-o", "map.h5").stderr
    for name in ("d-ubyte.gz", "d.h5:/group/images", "d.csv", "d.svm"):
        train(cortimap, name, log="other.h5")
        assert np.array_equal(weights(cortimap), weights(cortimap, "other.h5")), name


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (struct.pack(">4B3I", 0, 0, 8, 3, 2**31, 2**31, 9) + b"abc", "truncated"),
        (b"1 1:0.5 3:1\n1 3:2 3:4\n", ":2: '3:4'"),
        (b"1 1:0.5 99999999999999:1\n", "the limit is 1000000"),
        (b"% 3\n% 2\n% 9 1\n% Key a\n1 0.5\n", "header says 3"),
    ],
)
def test_a_malformed_file_is_named(cortimap, tmp_path, contents, message):
    (tmp_path / "bad").write_bytes(contents)
    assert message in cortimap("train", "bad", status=2).stderr


@pytest.mark.parametrize(
    ("name", "labels", "rows", "features", "classes"),
    [
        ("som_pak/iris.dat", None, 150, 4, 3),
        ("som_pak/iris_hexa_7x4_trained.cod", None, 28, 4, 0),
        ("esom/rgbs.lrn", None, 28, 3, 0),
        ("esom/rgbs.txt", None, 28, 3, 0),
        ("esom/rgbs_5cols_3rows.wts", None, 15, 3, 0),
        ("esom/Hepta.lrn", "esom/Hepta.cls", 212, 3, 7),
        ("libsvm/rgbs.svm", None, 28, 3, 0),
        ("libsvm/heart_scale", None, 270, 13, 2),
        ("idx/fashion100-images-idx3-ubyte", "idx/fashion100-labels-idx1-ubyte", 100, 784, 10),
    ],
)
def test_other_tools_files_load(cortimap, reference_data, name, labels, rows, features, classes):
    folder = reference_data / "formats"
    train(cortimap, folder / name, *(("--labels", folder / labels) if labels else ()))
    with h5py.File(cortimap.folder / "map.h5") as log:
        assert log["inputs/stimuli"].shape == (rows, features)
        assert len(log["inputs"].get("label_names", [])) == classes


def test_somoclus_map_gives_its_winners_and_u_matrix(cortimap, reference_data):
    stem = reference_data / "formats/esom/rgbs_5cols_3rows"
    data = stem.with_name("rgbs.lrn")
    start = (f"--set=start.path={stem}.wts", "--set=steps=0", "--set=stimulus.scale=none")
    train(cortimap, data, "--shape", "3x5", *start)
    cortimap("export", "map.h5", "-o", "out.umx")
    ours, theirs = (
        np.loadtxt(f, comments="%") for f in (cortimap.folder / "out.umx", f"{stem}.umx")
    )
    assert ours == pytest.approx(theirs, abs=1e-5)
    rows = placed(cortimap, data)
    winners = np.loadtxt(f"{stem}.bm", comments="%")
    assert np.array_equal(
        np.column_stack([column(rows, "row"), column(rows, "column")]), winners[:, 1:]
    )


def test_names_are_ids_and_a_numbered_class_is_the_label(cortimap, tmp_path):
    values = np.column_stack([blobs()[0], np.arange(300) % 3])
    save(tmp_path / "d.csv", values, [*"abc", "Class"], ("name", [f"n{i}" for i in range(300)]))
    assert train(cortimap, "d.csv")["training_accuracy"] > 0.95
    assert weights(cortimap).shape[-1] == 3
    row = placed(cortimap, "d.csv")[4]
    assert (row["id"], row["label"]) == ("n4", "1")


def test_more_pairs_of_row_and_unit_than_32_bits_count_fit_in_little_memory(cortimap, tmp_path):
    np.save(tmp_path / "d.npy", np.random.default_rng(0).uniform(size=(70_000, 2)))
    settings = ("steps=1", "learning.sigma=1", "start.kind=ordered")
    measures = cortimap.json(
        *("train", "d.npy", "--shape", "256x256", "-o", "map.h5", "--no-report", "--threads", 1),
        *(f"--set={setting}" for setting in settings),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )["measures"]
    assert measures["quantisation_error"] < 1 / 256
    with h5py.File(tmp_path / "map.h5") as log:
        assert log["final/hits"][:].sum() == 70_000
