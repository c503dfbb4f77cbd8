"""ADALINE as a scikit-learn regressor."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from adaline_model.errors import InputError
from adaline_model.tables.loading import Dataset, load
from adaline_model.tables.selection import Selection
from adaline_sim.estimators.base import CircuitEstimator
from adaline_sim.runs.combiner_plan import plan_combiner
from adaline_sim.runs.request import Request
from adaline_sim.runs.result import Plan


class AdalineRegressor(RegressorMixin, CircuitEstimator):
    """A linear combiner, trained and answering in the RTL, as in `adaline run --regress`.

    Parameters left as None are chosen to suit the data. `intercept_` and `coef_` are in the data's
    own units. `engine="model"` runs no RTL, and gives the same weights with nothing to compile.
    """

    def __init__(
        self,
        *,
        rule: str | None = None,
        learning_rate: float | None = None,
        input_bits: int | None = None,
        weight_bits: int | None = None,
        leak: int | None = None,
        lanes: int | None = None,
        quadratic: bool = False,
        epochs: int | None = None,
        engine: str | None = None,
    ) -> None:
        self.rule, self.learning_rate, self.leak = rule, learning_rate, leak
        self.input_bits, self.weight_bits, self.lanes = input_bits, weight_bits, lanes
        self.quadratic, self.epochs, self.engine = quadratic, epochs, engine

    def fit(self, X: Any, y: Any) -> Self:
        """Train from zero, until the error is close to that of least squares."""
        self.__dict__.pop("run_", None)
        table = self._table(X, reset=True)
        if y is None:
            raise InputError("a regressor requires y to be passed, but the target y is None")
        targets = column_or_1d(check_array(y, ensure_2d=False, dtype=np.float64), warn=True)
        check_consistent_length(table, targets)
        # The caller has chosen the features, so none is taken for an identifier.
        every = [f"#{place + 1}" for place in range(table.shape[1])]
        data = load((table, targets), Selection(keep=every, regress=True), real="mixed")
        return self._train(replace(data, targets=targets))

    def predict(self, X: Any) -> NDArray[np.float64]:
        return np.asarray(self._recognised(X).values)

    @property
    def intercept_(self) -> float:
        return float(self.circuit_.facts()["real_weights"][0])

    @property
    def coef_(self) -> NDArray[np.float64]:
        """One for each input, and if `quadratic` then for x₁², x₁x₂, …, x₂², …"""
        return np.array(self.circuit_.facts()["real_weights"][1:])

    def _plan(self, data: Dataset, request: Request, saved: Any) -> Plan:
        return plan_combiner(data, request, saved)
