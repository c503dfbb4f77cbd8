"""What the terminal and the datasheet say of a bank."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from adaline_hdl.cores.constant.heap import digit_count
from adaline_model.layers.bank import Bank
from adaline_sim.circuits.element import sheet as element_sheet
from adaline_sim.circuits.element.sheet import core_options
from adaline_sim.circuits.sheet import Sheet, WeightMap

if TYPE_CHECKING:
    from adaline_sim.circuits.bank.circuit import BankCircuit, ConstantBankCircuit, OneForEachClass

CONTEST_MEANINGS = {
    "o.winner": "The class that wins, from 0",
    "o.tie": "Several classes share the largest sum; the winner is the first of them",
}
_MOST_MAPS = 12


@dataclass(frozen=True, eq=False)
class OneForEachClassSheet(Sheet):
    circuit: "OneForEachClass"

    @property
    def bank(self) -> Bank:
        return self.circuit.bank

    def facts(self) -> dict[str, Any]:
        bank = self.bank
        parameters = asdict(bank.settings) | asdict(bank.geometry)
        if bank.contest:
            parameters["rule"] = "contest"
        inputs = parameters.pop("inputs")
        return {"inputs": inputs, "parameters": parameters, "weights": bank.weights}

    def shrunk_words(self) -> list[str]:
        return shrunk_words(self.circuit.shrunk_for, "bank")

    def weight_maps(self) -> Iterator[WeightMap]:
        encoding, weights = self.circuit.task.known_encoding(), np.array(self.bank.weights)
        if (shape := encoding.image_shape) and len(weights) <= _MOST_MAPS:
            for name, row in zip(encoding.class_names, weights, strict=True):
                image = row[1 : self.bank.geometry.inputs + 1].reshape(shape)
                caption, key = "Each input's weight at its place in the image.", ("for", "against")
                yield WeightMap(f"Weights of class {name}", caption, image, ("column", "row"), key)
        else:
            caption, key = "A row for each class.", ("for the class", "against it")
            yield WeightMap("Weights", caption, weights[:, 1:], ("input", "class"), key)


@dataclass(frozen=True, eq=False)
class BankSheet(OneForEachClassSheet):
    circuit: "BankCircuit"

    @property
    def meanings(self) -> Mapping[str, str]:
        return {
            **element_sheet.MEANINGS,
            **CONTEST_MEANINGS,
            "i.label": "The pattern's class. Its element trains towards +1, the others towards −1",
            "o.sums": "S of each element, from before the pattern's own update",
            "o.verdicts": "V of each element, for its class against the rest",
            "o.deltas": "δ of each element; 0 for recognition",
            "o.misframed": "`tlast` came early or late; no weight has changed",
            "access.element": "The class whose weight it is",
        }

    @property
    def title(self) -> str:
        return "A bank of learning elements, one for each class; the largest sum wins."

    def words(self) -> list[str]:
        return [
            f"{self.bank.classes} elements, one for each class; the largest sum wins.",
            f"Each has {element_sheet.core_words(self.circuit.first.element)}",
            *(["Settings come from ports."] if self.circuit.setting_ports else []),
        ]

    def figures(self) -> dict[str, object]:
        return {
            "Classes": self.bank.classes,
            **element_sheet.figures_of_many(self.bank, setting_ports=self.circuit.setting_ports),
        }

    def options(self) -> dict[str, object]:
        return {"multiclass": True, **core_options(self.circuit.first.element)}

    @property
    def least_cells(self) -> int:
        """Flip-flops hold each class's sum."""
        return (
            self.circuit.first.sheet.least_cells + self.bank.classes * self.bank.geometry.sum_bits
        )

    def remedy(self, resource: str, share: float) -> str:
        return self.circuit.first.sheet.remedy(resource, share)


@dataclass(frozen=True, eq=False)
class ConstantBankSheet(OneForEachClassSheet):
    circuit: "ConstantBankCircuit"

    @property
    def meanings(self) -> Mapping[str, str]:
        return {**element_sheet.MEANINGS, **CONTEST_MEANINGS, "o.sums": "S of each element"}

    @property
    def title(self) -> str:
        return "A bank with constant weights, for recognition only; the largest sum wins."

    def words(self) -> list[str]:
        geometry, digits = (
            self.bank.geometry,
            sum(map(digit_count, self.bank.weights)),
        )
        return [
            f"Recognition only: {self.bank.classes} classes of {geometry.inputs:,} inputs, "
            f"constant weights of {digits:,} signed digits in all, stages {geometry.stages}.",
            *self.shrunk_words(),
        ]

    def figures(self) -> dict[str, object]:
        geometry = self.bank.geometry
        return {
            "Classes": self.bank.classes,
            "Inputs": geometry.inputs,
            "Stages": geometry.stages,
        }

    def sections(self) -> dict[str, str]:
        return {"Operation": " ".join(self.words()), **super().sections()}

    @property
    def least_cells(self) -> int:
        """Synthesis may share adders between the classes."""
        return max(map(digit_count, self.bank.weights)) // 2

    def remedy(self, resource: str, share: float) -> str:
        in_ram = "leave out --constant, to keep the weights in block RAM"
        return in_ram if self.circuit.shrunk_for else f"give --shrink DATA, or {in_ram}"


def shrunk_words(patterns: int | None, noun: str) -> list[str]:
    if not patterns:
        return []
    return [
        f"Its weights are shrunk, so its sums are not the saved {noun}'s. It names the same "
        f"class for the {patterns:,} patterns given that had no tie; for others it may not."
    ]
