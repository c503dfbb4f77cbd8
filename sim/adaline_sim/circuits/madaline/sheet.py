"""What the terminal and the datasheet say of a MADALINE."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from adaline_model.layers.madaline import Madaline
from adaline_model.parameters import weight_range
from adaline_model.support.wording import counted
from adaline_sim.circuits.bank import samples
from adaline_sim.circuits.bank.sheet import CONTEST_MEANINGS, shrunk_words
from adaline_sim.circuits.element import sheet as element_sheet
from adaline_sim.circuits.madaline import kernel_sheet as kernels
from adaline_sim.circuits.sheet import Sheet, WeightMap

if TYPE_CHECKING:
    from adaline_sim.circuits.madaline.circuit import (
        ConstantMadalineCircuit,
        MadalineCircuit,
        TwoLayers,
    )

_ON_A_BUS = (
    "ELEMENT counts the hidden elements first, and then the classes. SUM is a class's, or 0 for a "
    "hidden element. DELTA is the number of elements that adapted, and VERDICT is 0."
)


@dataclass(frozen=True, eq=False)
class TwoLayersSheet(Sheet):
    circuit: "TwoLayers"

    @property
    def madaline(self) -> Madaline:
        return self.circuit.madaline

    @property
    def meanings(self) -> Mapping[str, str]:
        return {
            **element_sheet.MEANINGS,
            **CONTEST_MEANINGS,
            **samples.meanings(self.madaline.geometry),
            "i.label": "The pattern's class, from 0. One past the last class trains nothing",
            "i.settings.target": "T, the margin by which the class must lead",
            "o.sums": "The sum of each class, from before the pattern's own update",
            "o.adapted": "0 with no update; else 2, for the output layer, plus the hidden elements "
            "that took a step",
            "o.misframed": "`tlast` came early or late; every sum is 0, and no weight has changed",
            "access.element": "A hidden element, from 0; the classes follow the last of them",
        }

    def words(self) -> list[str]:
        madaline, geometry, rule = self.madaline, self.madaline.geometry, self.madaline.rule
        stages = f", {counted(geometry.stages, 'stage')}" if geometry.stages else ""
        hidden = "kernels" if madaline.sliding else "hidden elements"
        return [
            f"MADALINE: {samples.input_words(geometry)}, {madaline.hidden:,} {hidden} "
            f"and {madaline.classes} classes; the largest sum wins.",
            *kernels.words(madaline),
            f"{sum(map(len, madaline.weights)):,} weights of {geometry.weight_bits} bits, "
            f"{counted(geometry.lanes, 'lane')}{stages}; dead zone {rule.dead_zone:,}, window "
            f"{rule.window:,}, target {rule.margin:,}.",
        ]

    def facts(self) -> dict[str, Any]:
        madaline, geometry, rule = self.madaline, self.madaline.geometry, self.madaline.rule
        names = ("weight_bits", "lanes", "stages", "input_bits", "input_point")
        shape = {name: getattr(geometry, name) for name in names}
        levels = {"dead_zone": rule.dead_zone, "window": rule.window, "target": rule.margin}
        sliding = kernels.options(madaline)
        return {
            "inputs": geometry.inputs,
            "hidden": madaline.hidden,
            "output_lanes": madaline.output.lanes,
            "parameters": {"rule": "madaline", **shape, **levels, "shift": 0, **sliding},
            "start": asdict(madaline.start),
            "weights": madaline.weights,
        }

    def figures(self) -> dict[str, object]:
        madaline, geometry = self.madaline, self.madaline.geometry
        return {
            **samples.figures(geometry),
            "Hidden elements": madaline.hidden,
            **kernels.figures(madaline),
            "Classes": madaline.classes,
            "Weights": f"{sum(map(len, madaline.weights)):,} of {geometry.weight_bits} bits",
            "Lanes, hidden and output": f"{geometry.lanes} and {madaline.output.lanes}",
            "Stages": geometry.stages,
            "Dead zone d": madaline.rule.dead_zone,
        }

    def sections(self) -> dict[str, str]:
        operation = [samples.input_order(self.madaline.geometry), *self._operation()]
        usual = {"Operation": "\n\n".join(operation), **super().sections()}
        return usual | samples.sections(self.madaline)

    def _operation(self) -> Iterator[str]:
        yield from kernels.operation(self.madaline, learns=bool(self.circuit.STEP))
        yield (
            "Each hidden element has a sum S, and a verdict V that is +1 if S > d, −1 if S < −d "
            "and otherwise 0. A class's sum is its w₀ plus a weight times each V."
        )

    def weight_maps(self) -> Iterator[WeightMap]:
        if self.madaline.sliding:
            yield from kernels.weight_maps(self.madaline)
            return
        hidden, rows = self.madaline.hidden, self.madaline.weights
        for layer, part, axes, key in (
            ("Hidden", rows[:hidden], ("input", "hidden element"), ("for +1", "for −1")),
            ("Output", rows[hidden:], ("hidden element", "class"), ("for the class", "against it")),
        ):
            caption = f"A row for each {axes[1]}."
            yield WeightMap(f"{layer} weights", caption, np.array(part)[:, 1:], axes, key)

    @property
    def least_cells(self) -> int:
        """Flip-flops hold each class's sum, and each verdict unless it is a kernel's."""
        madaline = self.madaline
        verdicts = 0 if madaline.sliding else madaline.hidden
        return 2 * verdicts + madaline.classes * madaline.output.sum_bits

    def remedy(self, resource: str, share: float) -> str:
        madaline = self.madaline
        changes = [
            f"lower --lanes (now {madaline.geometry.lanes:,})",
            f"train with fewer --hidden elements (now {madaline.hidden:,})",
        ]
        if resource == "block RAMs" and self.circuit.STEP and not madaline.is_untrained:
            changes.insert(0, "give --constant or --zero-weights, to keep one copy of the weights")
        return ", or ".join(changes)


@dataclass(frozen=True, eq=False)
class MadalineSheet(TwoLayersSheet):
    circuit: "MadalineCircuit"

    @property
    def reset_weights(self) -> str:
        seeded = f"the untrained weights of seed {self.madaline.start.seed}"
        return seeded if self.madaline.is_untrained else super().reset_weights

    def host_sections(self) -> dict[str, str]:
        operation = "\n\n".join([_ON_A_BUS, *self._operation()])
        return {"Operation": operation} | samples.sections(self.madaline, in_beats=False)

    @property
    def title(self) -> str:
        return "A MADALINE: two layers of threshold elements, which both learn."

    def figures(self) -> dict[str, object]:
        rule = self.madaline.rule
        target = "Target T (to drive on cfg_target)" if self.circuit.setting_ports else "Target T"
        own = {"Window": rule.window, target: rule.margin, "Reset gives": self.reset_weights}
        return super().figures() | own

    def _operation(self) -> Iterator[str]:
        yield from super()._operation()
        low, high = weight_range(self.madaline.geometry.weight_bits)
        yield (
            "A training pattern makes an update unless its class leads the best other, its rival, "
            "by more than T. Then each hidden element whose S lies within the window adds the "
            "pattern to its weights if its class weights it more than the rival does, and takes it "
            "away if less. The class adds the verdicts to its weights, and the rival takes them "
            f"away. Weights stop at {low} and {high}. Shuffle the patterns: a long run of one "
            "class undoes what was learned."
        )

    def options(self) -> dict[str, object]:
        madaline, geometry = self.madaline, self.madaline.geometry
        return {
            "hidden": madaline.hidden,
            "dead_zone": madaline.rule.dead_zone,
            "target": madaline.rule.margin,
            "weight_bits": geometry.weight_bits,
            "lanes": geometry.lanes,
            "stages": geometry.stages,
            **samples.options(geometry),
            **kernels.options(madaline),
        }


@dataclass(frozen=True, eq=False)
class ConstantMadalineSheet(TwoLayersSheet):
    circuit: "ConstantMadalineCircuit"

    @property
    def meanings(self) -> Mapping[str, str]:
        return {**super().meanings, "o.sums": "The sum of each class"}

    @property
    def title(self) -> str:
        return "A MADALINE with its weights in ROM, for recognition only."

    def words(self) -> list[str]:
        return [*super().words(), "Recognition only, with the weights in ROM.", *self._shrunk_words]

    def _operation(self) -> Iterator[str]:
        yield from super()._operation()
        yield from self._shrunk_words

    @property
    def _shrunk_words(self) -> list[str]:
        return shrunk_words(self.circuit.shrunk_for, "MADALINE")
