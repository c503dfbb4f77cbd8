"""ADALINE as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any

from adaline_model.tables.loading import Dataset
from adaline_sim.estimators.base import CircuitClassifier
from adaline_sim.runs.bank_plan import plan_bank
from adaline_sim.runs.element_plan import plan_element
from adaline_sim.runs.request import Request
from adaline_sim.runs.result import Plan


class AdalineClassifier(CircuitClassifier):
    """One element for two classes, or a bank for more, trained and answering in the RTL.

    The parameters are the options of `adaline run`, and those left as None are chosen to suit the
    data. `engine="model"` runs no RTL, and gives the same weights with nothing to compile.
    """

    def __init__(
        self,
        *,
        rule: str | None = None,
        weight_bits: int | None = None,
        dead_zone: int | None = None,
        target: int | None = None,
        shift: int | None = None,
        lanes: int | None = None,
        stages: int | None = None,
        delay: int | None = None,
        quadratic: bool = False,
        threshold: float | None = None,
        epochs: int | None = None,
        engine: str | None = None,
    ) -> None:
        self.rule, self.weight_bits, self.dead_zone = rule, weight_bits, dead_zone
        self.target, self.shift, self.lanes, self.stages = target, shift, lanes, stages
        self.delay, self.quadratic, self.threshold = delay, quadratic, threshold
        self.epochs, self.engine = epochs, engine

    def _plan(self, data: Dataset, request: Request, saved: Any) -> Plan:
        # `predict` goes by the sign of the sum, and so must the exported circuit.
        request = replace(request, choices=replace(request.choices, by_sign=True))
        return (plan_element if len(self.classes_) == 2 else plan_bank)(data, request, saved)
