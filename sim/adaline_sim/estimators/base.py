"""What every estimator shares: it fits by a run, and answers by a recognition pass."""

from abc import ABC, abstractmethod
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import _safe_indexing
from sklearn.utils.multiclass import _check_partial_fit_first_call, check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from adaline_model.errors import InputError
from adaline_model.limits import check_size
from adaline_model.parameters import Choices
from adaline_model.patterns import Integers
from adaline_model.tables.encoding import Encoding
from adaline_model.tables.loading import Dataset, load, load_held_out
from adaline_model.tables.selection import Selection
from adaline_sim.circuits.base import DEFAULT_NAME, Circuit
from adaline_sim.runs.recognition import Recognition
from adaline_sim.runs.request import Request
from adaline_sim.runs.result import Plan, Run
from adaline_sim.runs.running import simulate

# One batch cannot tell what width the later ones will need.
_STREAM_WEIGHT_BITS = 24
# A stream's first rows are kept, until there are so many of each class, to fit its encoding.
_OPENING_ROWS = 16

# A table, and the place of each row's label among the classes.
_Batch = tuple[Any, Integers]


class CircuitEstimator(BaseEstimator, ABC):
    """Parameters that are named like those of `Choices` are passed on as such.

    Fitting leaves the `Run` in `run_`. A check that disagrees raises `Disagreement`.
    """

    engine: str | None
    epochs: int | None
    run_: Run

    @abstractmethod
    def _plan(self, data: Dataset, request: Request, saved: Any) -> Plan: ...

    @property
    def circuit_(self) -> Circuit:
        return self.run_.circuit

    @property
    def errors_(self) -> NDArray[Any]:
        """The error in each epoch of the last fit."""
        return self.run_.errors

    @property
    def n_iter_(self) -> int:
        return self.run_.history.epochs

    def export(self, folder: Path | str, name: str = DEFAULT_NAME) -> tuple[Path, ...]:
        """Write the fitted circuit as Verilog, with a datasheet, a bench and a FuseSoC core."""
        check_is_fitted(self)
        return self.run_.export(folder, name)

    def save(self, folder: Path | str) -> Path:
        """Write the file that `adaline export`, `synth` and `run --from` take."""
        check_is_fitted(self)
        return self.run_.save(folder)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "run_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _table(self, x: Any, *, reset: bool) -> Any:
        """A data frame keeps its categories and its names; anything else must be numbers."""
        if issparse(x):
            check_size(x.shape[0], x.shape[-1])
            x = x.toarray()
        numbers = "numeric" if not hasattr(x, "columns") else None
        finite = "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True
        checked = validate_data(self, x, reset=reset, dtype=numbers, ensure_all_finite=finite)
        return x if hasattr(self, "feature_names_in_") and not numbers else checked

    def _train(self, data: Dataset, saved: Circuit | None = None, *, partial: bool = False) -> Self:
        names = {each.name for each in fields(Choices)}
        choices = Choices(**{name: value for name, value in vars(self).items() if name in names})
        if partial and choices.weight_bits is None:
            least = saved.facts()["parameters"]["weight_bits"] if saved else 0
            choices = replace(choices, weight_bits=max(least, _STREAM_WEIGHT_BITS))
        request = Request(choices=choices, epochs=1 if partial else self.epochs)
        self.run_ = simulate(self._plan(data, request, saved), engine=self.engine).agreed()
        return self

    def _recognised(self, x: Any) -> Recognition:
        check_is_fitted(self)
        data = self._encoded(self._table(x, reset=False), self.circuit_.known_encoding())
        plan = Plan(circuit=self.circuit_, dataset=data)
        return simulate(plan, engine=self.engine).agreed().recognition

    def _encoded(self, table: Any, encoding: Encoding) -> Dataset:
        # Columns are matched as in training, where the labels came last.
        blank = np.full(len(table), np.nan)
        return load_held_out((table, blank), Selection(), encoding)


class CircuitClassifier(ClassifierMixin, CircuitEstimator):
    """Answers in the caller's own labels. Columns are encoded as `adaline run` encodes them."""

    threshold: float | None
    classes_: NDArray[Any]
    _opening: _Batch | None

    def fit(self, X: Any, y: Any) -> Self:
        """Train from the start, until an epoch makes no update or the epochs run out."""
        self.__dict__.pop("run_", None)
        self._opening = None
        table, labels = self._labelled(X, y, reset=True)
        self.classes_ = np.unique(labels)
        places = self._places(labels)
        return self._train(self._dataset(table, places, self._encoding(table, places)))

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Train on for one epoch. The first call needs all `classes`.

        The first rows of each class settle the encoding. Each time their number has doubled, up to
        16, it is fitted again, and if it changes, training starts again from those rows.
        """
        _check_partial_fit_first_call(self, classes)
        saved = self.circuit_ if hasattr(self, "run_") else None
        table, labels = self._labelled(X, y, reset=not saved)
        places, earlier = self._places(labels), self._opening if saved else None
        encoding = saved.known_encoding() if saved else self._encoding(table, places)
        if not saved:
            self._opening = _joined((table, places))
        elif earlier:
            counts = np.bincount(earlier[1], minlength=len(self.classes_))
            wanted = np.flatnonzero(counts[places] < _OPENING_ROWS)
            if len(wanted):
                self._opening = opening = _joined(
                    earlier, (_safe_indexing(table, wanted), places[wanted])
                )
                after = np.bincount(opening[1], minlength=len(counts))
                doubled = (np.frexp(after)[1] > np.frexp(counts)[1]).any()
                if doubled and (better := self._encoding(*opening)) != encoding:
                    saved, encoding = None, better
                    table, places = _joined(earlier, (table, places))
        return self._train(self._dataset(table, places, encoding), saved, partial=True)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The circuit's sum for each class; of two classes, one that is above 0 for the second."""
        scores = np.asarray(self._recognised(X).scores, np.float64)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the largest sum, or the first of several. None is left unidentified."""
        places: Integers = np.asarray(self._recognised(X).scores).argmax(axis=1)
        return self.classes_[places]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _labelled(self, x: Any, y: Any, *, reset: bool) -> tuple[Any, NDArray[Any]]:
        table = self._table(x, reset=reset)
        if y is None:
            raise InputError("a classifier requires y to be passed, but the target y is None")
        labels = column_or_1d(y, warn=True)
        check_consistent_length(table, labels)
        check_classification_targets(labels)
        return table, labels

    def _places(self, labels: NDArray[Any]) -> Integers:
        if len(self.classes_) < 2:
            raise InputError("y has only one class, and two or more are needed")
        if unknown := np.setdiff1d(labels, self.classes_).tolist():
            raise InputError(f"y has labels that are not among the classes: {unknown}")
        return np.searchsorted(self.classes_, labels)

    def _dataset(self, table: Any, places: Integers, encoding: Encoding) -> Dataset:
        return replace(self._encoded(table, encoding), classes=places)

    def _encoding(self, table: Any, places: Integers) -> Encoding:
        if (places == places[0]).all():
            # A first batch may hold one class or one row, and the reader needs two that differ.
            other = _blank_row(table) if _all_alike(table) else _safe_indexing(table, [0])
            table, places = _joined((table, places), (other, places[:1] + 1))
        # The caller has chosen the features, so none is taken for an identifier.
        every = [f"#{place + 1}" for place in range(table.shape[1])]
        selection = Selection(keep=every, threshold=self.threshold)
        encoding = load((table, places), selection, multiclass=True).encoding
        names = tuple(map(str, self.classes_.tolist()))
        return replace(encoding, label=replace(encoding.label, classes=names))


def _all_alike(table: Any) -> bool:
    cells = np.asarray(table).astype(str)
    return bool((cells == cells[0]).all())


def _blank_row(table: Any) -> Any:
    return table[:1].shift(1) if hasattr(table, "columns") else np.full(table[:1].shape, np.nan)


def _joined(*batches: _Batch) -> _Batch:
    """A copy of the rows of arrays, or of data frames of one library."""
    tables, places = zip(*batches, strict=True)
    library = import_module(type(tables[0]).__module__.partition(".")[0])
    join = library.concat if all(hasattr(table, "columns") for table in tables) else np.concatenate
    return join(list(tables)), np.concatenate(places)
