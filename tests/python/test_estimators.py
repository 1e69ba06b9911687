"""cortimap.SOM and cortimap.LVQ."""

import gzip
import pickle

import cortimap as cm
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine, make_classification
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks


@parametrize_with_checks([cm.SOM(), cm.LVQ()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def iris():
    data = load_iris(as_frame=True)
    return data.data, data.target_names[data.target]


def test_fit_gives_the_map_of_the_command_line(cortimap, tmp_path):
    rows = load_wine().data
    np.save(tmp_path / "wine.npy", rows)
    printed = cortimap.json("train", "wine.npy", "-o", "wine.h5", "--no-report")["measures"]
    som = cm.SOM().fit(rows)
    np.testing.assert_array_equal(som.weights_, cm.open(tmp_path / "wine.h5").state["weights"][-1])
    assert som.quantisation_error(rows) == pytest.approx(printed["quantisation_error"], rel=1e-5)
    assert som.topographic_error(rows) == pytest.approx(printed["topographic_error"])


def test_winners_are_the_nearest_units_whatever_the_type_and_order():
    rows = load_digits().data
    som = cm.SOM((6, 7), scale="none").fit(rows)
    distances = np.linalg.norm(rows[:, None] - som.weights_.reshape(42, 64), axis=2)
    for given in (rows, rows.astype(np.uint8), np.asfortranarray(rows), rows.astype(">f4")):
        np.testing.assert_array_equal(som.winners(given), distances.argmin(1))
    np.testing.assert_array_equal(som.transform(rows).T, np.divmod(distances.argmin(1), 7))
    np.testing.assert_array_equal(som.hits_.ravel(), np.bincount(som.labels_, minlength=42))


def test_every_column_is_a_feature_even_one_that_counts_the_rows():
    frame = pd.DataFrame({"id": range(50), "label": [0, 1] * 25, "x": np.linspace(0, 1, 50) ** 2})
    assert cm.SOM().fit(frame).weights_.shape[-1] == 3


def test_a_dataframe_gives_names_labels_and_clusters(iris):
    frame, species = iris
    som = cm.SOM(n_clusters=3).fit(frame, species)
    assert adjusted_rand_score(species, som.labels_) > 0.5
    assert list(som.run_.inputs["feature_names"]) == list(frame.columns)
    placed = som.place(frame[100:], clusters=3)
    assert (placed.label == "virginica").mean() > 0.9
    assert list(placed.cluster) == list(som.predict(frame[100:]))
    assert som.set_output(transform="pandas").transform(frame[100:]).index[0] == 100
    assert som.run_.figures["labels"]._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="same order"):
        som.predict(frame[frame.columns[::-1]])


def test_missing_and_masked_values_take_no_part(iris):
    rows = iris[0].to_numpy()
    som = cm.SOM().fit(rows)
    mask = np.zeros_like(rows, bool)
    mask[:, 0] = mask[7] = True
    gapped = som.winners(np.where(mask, np.nan, rows))
    np.testing.assert_array_equal(
        som.winners(np.ma.array(np.where(mask, 99, rows), mask=mask)), gapped
    )
    assert list(np.flatnonzero(gapped < 0)) == [7]
    assert np.isnan(som.transform(np.full((1, 4), np.nan))).all()


def test_they_work_in_a_pipeline_and_a_parallel_search():
    rows, digits = load_digits(return_X_y=True)
    reduced = make_pipeline(cm.SOM((12, 12)), KNeighborsClassifier())
    assert cross_val_score(reduced, rows, digits, cv=3).mean() > 0.85
    lvq = make_pipeline(StandardScaler(), cm.LVQ())
    search = GridSearchCV(lvq, {"lvq__n_prototypes": [10, 100]}, cv=3, n_jobs=2).fit(rows, digits)
    assert search.best_params_ == {"lvq__n_prototypes": 100}
    assert search.best_score_ > 0.9


def test_partial_fit_learns_from_a_stream_and_survives_pickling():
    rows = np.random.default_rng(0).uniform(size=(20_000, 2)) * [1, 100]
    som = cm.SOM((8, 8)).partial_fit(rows[:10])
    twin = pickle.loads(pickle.dumps(som))
    first_error = som.quantisation_error(rows)
    for piece in np.array_split(rows[10:], 40):
        som.partial_fit(piece)
        twin = pickle.loads(pickle.dumps(twin.partial_fit(piece)))
    np.testing.assert_array_equal(twin.weights_, som.weights_)
    assert som.quantisation_error(rows) < 0.75 * first_error
    assert som.topographic_error(rows) < 0.05
    assert som.hits_.sum() == len(rows)
    assert not hasattr(som, "run_")


def test_lvq_learns_a_class_that_comes_late(iris):
    frame, species = iris
    lvq = cm.LVQ(12).partial_fit(frame[:100], species[:100])
    order = np.random.default_rng(0).permutation(150)
    for _ in range(5):
        lvq.partial_fit(frame.iloc[order], species[order])
    assert list(lvq.classes_) == sorted(set(species))
    assert pickle.loads(pickle.dumps(lvq)).score(frame, species) > 0.9


@pytest.mark.parametrize("rule", ["lvq1", "olvq1", "lvq2.1", "lvq3"])
def test_no_lvq_rule_runs_away_from_classes_that_overlap(rule):
    rows, classes = make_classification(
        3000, 12, n_informative=6, n_classes=5, flip_y=0.4, random_state=0
    )
    lvq = cm.LVQ(rule=rule).fit(rows[:2000], classes[:2000])
    assert lvq.score(rows[2000:], classes[2000:]) > 0.3  # chance is 0.2


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_estimators_that_an_earlier_release_pickled_still_predict(cortimap):
    path = cortimap.project / "tests" / "fixtures" / "version_1" / "estimators.pickle.gz"
    stored = pickle.loads(gzip.decompress(path.read_bytes()))
    assert list(stored["som"].predict(stored["rows"])) == stored["clusters"]
    assert list(stored["lvq"].predict(stored["rows"])) == stored["classes"]
    assert stored["som"].run_.is_complete


def test_a_bad_parameter_is_named(iris):
    with pytest.raises(ValueError, match=r"lattice\.grid"):
        cm.SOM(grid="round").fit(iris[0])
    with pytest.raises(ValueError, match="too few for 3 classes"):
        cm.LVQ(2).fit(*iris)
