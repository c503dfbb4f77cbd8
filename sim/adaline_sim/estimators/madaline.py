"""MADALINE as a scikit-learn classifier."""

from dataclasses import replace
from numbers import Integral
from typing import Any

from sklearn.utils import check_random_state

from adaline_model.tables.loading import Dataset
from adaline_sim.estimators.base import CircuitClassifier
from adaline_sim.runs.madaline_plan import plan_madaline
from adaline_sim.runs.request import Request
from adaline_sim.runs.result import Plan


class MadalineClassifier(CircuitClassifier):
    """A layer of `hidden` elements and one for the classes, trained and answering in the RTL.

    The parameters are the options of `adaline run --hidden`, with `random_state` for `--seed`.
    `engine="model"` runs no RTL, and gives the same weights with nothing to compile.
    """

    def __init__(
        self,
        hidden: int = 64,
        *,
        weight_bits: int | None = None,
        dead_zone: int | None = None,
        target: int | None = None,
        lanes: int | None = None,
        stages: int | None = None,
        threshold: float | None = None,
        epochs: int | None = None,
        random_state: Any = 0,
        engine: str | None = None,
    ) -> None:
        self.hidden, self.weight_bits, self.dead_zone = hidden, weight_bits, dead_zone
        self.target, self.lanes, self.stages = target, lanes, stages
        self.threshold, self.epochs = threshold, epochs
        self.random_state, self.engine = random_state, engine

    def _plan(self, data: Dataset, request: Request, saved: Any) -> Plan:
        state = self.random_state
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        return plan_madaline(data, replace(request, hidden=self.hidden, seed=int(seed)), saved)
