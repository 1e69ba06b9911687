from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import _core
from ._code import Code
from ._run import Run
from ._stored_map import StoredMap
from ._tables import hold_numbers, known_labels, scratch_folder, tell_of_columns, to_frame, unmasked
from ._types import Array, Settings

if TYPE_CHECKING:
    import pandas as pd

Schedule = float | Mapping[str, Any]
RandomState = int | np.random.RandomState | None
Labels = tuple[Array, Array]  # see known_labels
LABEL_COLUMN = "(label)"


class _MapEstimator(BaseEstimator):
    random_state: RandomState
    threads: int | None
    set: Settings | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_stored")

    @property
    def _map(self) -> _core.Map:
        check_is_fitted(self)
        return self._stored.map

    @property
    def _feature_names(self) -> list[str]:
        numbered = range(1, self.n_features_in_ + 1)
        return [str(name) for name in getattr(self, "feature_names_in_", numbered)]

    def _hold(self, X: ArrayLike, labels: Labels | None = None, reset: bool = False) -> _core.Table:
        if not reset:
            check_is_fitted(self)
        rows = unmasked(X) if np.ma.isMaskedArray(X) else X
        rows = validate_data(self, rows, reset=reset, ensure_all_finite="allow-nan")
        table = hold_numbers(rows, self._feature_names)
        if labels is not None:
            is_known, known = labels
            check_consistent_length(rows, is_known)
            codes = np.full(len(rows), -1)
            classes, codes[is_known.ravel()] = np.unique(known, return_inverse=True)
            table.add_text(rows.shape[1], LABEL_COLUMN, codes, list(map(str, classes)), True)
        return table

    def _fit(self, table: _core.Table, has_labels: bool, settings: Settings) -> None:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        stimulus = {"kind": "file", "path": _core.path_of_memory, "columns": self._feature_names}
        stimulus["label"] = LABEL_COLUMN if has_labels else ""
        config = _core.Config({"model": "som", "title": "A map", "stimulus": stimulus}, Code())
        config.apply({"seed": seed, "record.snapshots": 1})
        config.apply({key: value for key, value in settings.items() if value is not None})
        config.apply(self.set or {})
        with scratch_folder() as folder:
            _core.train(config, table, folder / "map.h5", False, self.threads, None)
            self._stored: StoredMap = StoredMap((folder / "map.h5").read_bytes())
            tell_of_columns(Run(folder / "map.h5").inputs.get("column_notes", ()), stacklevel=3)

    def _learn_more(self, table: _core.Table) -> None:
        self._stored.map = self._map.after_learning(table, self.threads)
        self._stored.has_learnt_more = True

    @property
    def weights_(self) -> Array:
        """In the data's own units, with the lattice's axes and then one of features."""
        return self._map.weights().reshape([*self._map.shape, -1])

    @property
    def hits_(self) -> Array:
        """How many training rows each unit has won."""
        return self._map.learnt()[1].reshape(self._map.shape)

    @property
    def run_(self) -> Run:
        """The log of `fit`, for its figures, measures, report and export."""
        check_is_fitted(self)
        if self._stored.has_learnt_more:
            raise AttributeError(
                "run_ is the log of fit, and partial_fit has changed the map since"
            )
        return self._stored.run()

    def winners(self, X: ArrayLike) -> Array:
        """Each row's unit, counted row by row; -1 where all its values are missing."""
        return self._map.winners(self._hold(X), self.threads)

    def place(
        self, X: ArrayLike, *, clusters: int | None = None, impute: bool = False
    ) -> pd.DataFrame:
        """Each row's unit, distance, outlier percentile and label, as `cortimap map` gives them."""
        path = _core.path_of_memory
        return to_frame(self._map.place(self._hold(X), path, "", clusters, impute, self.threads), X)

    def clusters(self, count: int) -> Array:
        """Each unit's cluster, of this many, by Ward's method."""
        return self._map.clusters(count).reshape(self._map.shape)

    def quantisation_error(self, X: ArrayLike) -> float:
        """The mean distance from a row to its winner, in the scaled space."""
        return self._map.quantisation_error(self._hold(X), self.threads)


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, _MapEstimator):
    """Kohonen's self-organising map.

    What is None is chosen from the data, as `cortimap train` does. Each parameter is the config key
    of its name, and `set` holds any others. `rate` and `sigma` are numbers, or schedules such as
    {"from": 5, "to": 1}. With `n_clusters` the units are grouped by Ward's method; without, each
    unit is a cluster. NaN is a missing value.
    """

    labels_: Array
    _cluster_of_unit: Array

    def __init__(
        self,
        shape: Sequence[int] | None = None,
        *,
        grid: str | None = None,
        periodic: bool | Sequence[bool] = False,
        rule: str = "batch",
        steps: int | None = None,
        rate: Schedule | None = None,
        sigma: Schedule | None = None,
        metric: str = "euclidean",
        scale: str | None = None,
        start: str | None = None,
        n_clusters: int | None = None,
        random_state: RandomState = 1,
        threads: int | None = None,
        set: Settings | None = None,
    ) -> None:
        self.shape = shape
        self.grid = grid
        self.periodic = periodic
        self.rule = rule
        self.steps = steps
        self.rate = rate
        self.sigma = sigma
        self.metric = metric
        self.scale = scale
        self.start = start
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.threads = threads
        self.set = set

    @staticmethod
    def _labels_in(y: ArrayLike) -> Labels | None:
        """None for amounts or several targets, such as a later step of a pipeline may want."""
        is_known, known = known_labels(y)
        is_one_column = is_known.ndim > 0 and is_known.size == len(is_known)
        if not (is_one_column and known.size and type_of_target(known) in ("binary", "multiclass")):
            return None
        return is_known, known.astype(np.int64) if known.dtype.kind == "f" else known

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Train. If `y` holds classes, they label the units, and take no part in the learning.

        None and NaN in `y` are rows without a label.
        """
        labels = None if y is None else self._labels_in(y)
        table = self._hold(X, labels, reset=True)
        settings = {
            "steps": self.steps,
            "lattice.shape": self.shape,
            "lattice.grid": self.grid,
            "lattice.periodic": self.periodic,
            "learning.rule": self.rule,
            "learning.rate": self.rate,
            "learning.sigma": self.sigma,
            "learning.metric": self.metric,
            "stimulus.scale": self.scale,
            "stimulus.clusters": self.n_clusters,
            "start.kind": self.start,
        }
        self._fit(table, labels is not None, settings)
        self._group_units(table)
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """The first call is `fit`. Each later one shows its rows once, online."""
        if not self.__sklearn_is_fitted__():
            return self.fit(X, y)
        table = self._hold(X)
        self._learn_more(table)
        self._group_units(table)
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.2.0 grouped the units by Euclidean distance, whatever the metric."""
        super().__setstate__(state)
        may_differ = self.metric != "euclidean" or "metric" in str(self.set)
        if not (may_differ and self.n_clusters and self.__sklearn_is_fitted__()):
            return
        clusters = np.append(self._map.clusters(self._cluster_of_unit.max() + 1), -1)
        if not np.array_equal(clusters, self._cluster_of_unit):
            self._cluster_of_unit = clusters
            del self.labels_  # the rows that they were for are gone

    def _group_units(self, table: _core.Table) -> None:
        units = np.arange(np.prod(self._map.shape))
        clusters = units if self.n_clusters is None else self._map.clusters(self.n_clusters)
        self._cluster_of_unit = np.append(clusters, -1)  # the last is for no winner
        self._n_features_out = len(self._map.shape)
        self.labels_ = self._cluster_of_unit[self._map.winners(table, self.threads)]

    def predict(self, X: ArrayLike) -> Array:
        """Each row's cluster."""
        units = self.winners(X)
        clusters: Array = self._cluster_of_unit[units]
        return clusters

    def transform(self, X: ArrayLike) -> Array:
        """The row and column of each row's winner."""
        units = self.winners(X)
        places = np.column_stack(np.unravel_index(np.maximum(units, 0), self._map.shape))
        return np.where(units[:, None] < 0, np.nan, places)

    def score(self, X: ArrayLike, y: object = None) -> float:
        """Minus the quantisation error, so that more is better."""
        return -self.quantisation_error(X)

    def topographic_error(self, X: ArrayLike) -> float:
        """The share of rows whose two best units do not touch."""
        return self._map.topographic_error(self._hold(X), self.threads)

    @property
    def u_matrix_(self) -> Array:
        """Each unit's mean distance from its neighbours, in the scaled space."""
        return self._map.u_matrix().reshape(self._map.shape)


class LVQ(ClassifierMixin, _MapEstimator):
    """Learning vector quantisation: a row has the class of its nearest prototype.

    `rule` is "lvq3", "lvq2.1", "lvq1" or "olvq1". The other parameters are those of `SOM`.
    """

    def __init__(
        self,
        n_prototypes: int | None = None,
        *,
        rule: str = "lvq3",
        steps: int | None = None,
        rate: Schedule | None = None,
        metric: str = "euclidean",
        scale: str | None = None,
        random_state: RandomState = 1,
        threads: int | None = None,
        set: Settings | None = None,
    ) -> None:
        self.n_prototypes = n_prototypes
        self.rule = rule
        self.steps = steps
        self.rate = rate
        self.metric = metric
        self.scale = scale
        self.random_state = random_state
        self.threads = threads
        self.set = set

    def _classes_of(self, y: ArrayLike | None) -> Labels:
        if y is None:
            raise ValueError("LVQ requires y to be passed, but the target y is None")
        is_known, known = known_labels(y)
        column_or_1d(is_known, warn=True)
        if known.size == 0 and is_known.size > 0:
            raise ValueError("Input y contains NaN or None in every row, and so no class")
        check_classification_targets(known)
        return is_known, known

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.rule in ("batch", "online"):
            raise ValueError(f"{self.rule!r} is a rule of SOM, not of LVQ")
        labels = self._classes_of(y)
        table = self._hold(X, labels, reset=True)
        self.classes_: Array = np.unique(labels[1])
        rows = len(labels[1])
        count = self.n_prototypes
        if count is None:
            count = max(len(self.classes_), min(round(2 * rows**0.5), rows // 4))
        if count < len(self.classes_):
            raise ValueError(f"{count} prototypes are too few for {len(self.classes_)} classes")
        settings = {
            "steps": self.steps,
            "lattice": {"shape": [count], "grid": "square"},
            "learning.rule": self.rule,
            "learning.rate": self.rate,
            "learning.metric": self.metric,
            "stimulus.scale": self.scale,
        }
        self._fit(table, True, settings)
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """The first call is `fit`. Each later one shows its rows once, by LVQ1.

        A class that comes later takes prototypes from the others, so `classes` is not needed.
        """
        if self.__sklearn_is_fitted__():
            if classes is not None and not np.isin(self.classes_, classes).all():
                raise ValueError(f"classes={classes!r} lacks some of {self.classes_!r}")
            labels = self._classes_of(y)
            known = np.union1d(self.classes_, labels[1])
            self._learn_more(self._hold(X, labels))
            self.classes_ = known
        else:
            self.fit(X, y)
        if classes is not None:
            self.classes_ = np.union1d(self.classes_, classes)
        return self

    @property
    def prototype_classes_(self) -> Array:
        """The class of each row of `weights_`."""
        _, _, codes, names = self._map.learnt()
        position = {str(each): i for i, each in enumerate(self.classes_)}
        classes: Array = self.classes_[[position[name] for name in names]][codes]
        return classes

    def predict(self, X: ArrayLike) -> Array:
        units = self.winners(X)
        if (units < 0).any():
            raise ValueError(f"row {np.argmin(units)} has no value, and so no class")
        classes: Array = self.prototype_classes_[units]
        return classes
