"""A circuit that is built around another."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from adaline_model.choices import Choices
from adaline_model.patterns import Integers
from adaline_sim.circuits.base import Circuit, Model, Weights
from adaline_sim.circuits.variants import Variants


@dataclass(frozen=True, eq=False)
class Wrapper(Circuit[Model]):
    """It has the weights, the labels and the updates of `inner`, which is all that is saved."""

    inner: Circuit

    def __post_init__(self) -> None:
        for name in ("FORMAT", "NOUN", "STEP", "MISFRAMED", "PROBES"):
            object.__setattr__(self, name, getattr(self.inner, name))

    def label_from(self, code: int) -> int:
        return self.inner.label_from(code)

    def adapted(self, steps: NDArray[Any]) -> Integers:
        return self.inner.adapted(steps)

    def updates_in(self, steps: NDArray[Any]) -> int:
        return self.inner.updates_in(steps)

    @property
    def weight_rows(self) -> tuple[tuple[int, ...], ...]:
        return self.inner.weight_rows

    def with_weights(self, weights: Weights) -> Circuit:
        return replace(self, inner=self.inner.with_weights(weights))

    def changed(self, choices: Choices) -> Circuit:
        return replace(self, inner=self.inner.changed(choices))

    @classmethod
    def load(cls, source: Path | str) -> Circuit:
        raise TypeError("only the circuit inside is saved; load that, and build this around it")

    def save(self, folder: Path | str) -> Path:
        return self.inner.save(folder)


@dataclass(frozen=True, eq=False)
class WrapperVariants(Variants):
    circuit: Wrapper[Any]

    def zeroed(self) -> Circuit:
        return replace(self.circuit, inner=self.circuit.inner.variants.zeroed())

    def with_setting_ports(self) -> Circuit:
        return replace(self.circuit, inner=self.circuit.inner.variants.with_setting_ports())
