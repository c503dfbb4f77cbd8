"""What the terminal and the datasheet say of a combiner with constant weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from adaline_hdl.cores.constant.heap import digit_count
from adaline_hdl.export import markdown
from adaline_model.support.wording import counted
from adaline_sim.circuits import symbol_sheet
from adaline_sim.circuits.sheet import Sheet
from adaline_sim.circuits.symbol_sheet import fewer_lanes, patterns

if TYPE_CHECKING:
    from adaline_sim.circuits.constant_combiner.circuit import ConstantCombinerCircuit


@dataclass(frozen=True, eq=False)
class ConstantCombinerSheet(Sheet):
    circuit: "ConstantCombinerCircuit"

    @property
    def _learner(self) -> Sheet:
        return self.circuit.learner.sheet

    @property
    def _signed_digits(self) -> int:
        """A filter has no threshold weight, which `digit_count` would leave out."""
        own = self.circuit.coefficients
        geometry = self.circuit.combiner.geometry
        return digit_count((0, *own) if geometry.tapped else own) * geometry.parts

    @property
    def title(self) -> str:
        geometry = self.circuit.combiner.geometry
        samples = f"on {geometry.input_bits}-bit samples"
        if geometry.tapped:
            noun = symbol_sheet.noun(geometry, "FIR filter")
            return f"A fixed {noun} of {symbol_sheet.size(geometry)}, {samples}."
        kind = "A quadratic summer" if geometry.quadratic else "An element"
        return f"{kind} with constant weights, {samples}."

    @property
    def meanings(self) -> Mapping[str, str]:
        parts = {"o.output.0": "y. Its I part", "o.output.1": "y. Its Q part"}
        return {**self._learner.meanings, "o.output": "y", **parts}

    def words(self) -> list[str]:
        geometry, digits = self.circuit.combiner.geometry, self.circuit.digits
        multipliers = "no multiplier"
        if geometry.quadratic:
            multipliers = f"a multiplier for each of {counted(len(geometry.pairs), 'product')}"
        if geometry.powers != (1,):
            multipliers = "multipliers only for the powers"
        return [
            f"{counted(geometry.terms, 'constant weight')} of {self._signed_digits:,} signed "
            f"digits in all, and {multipliers}. Inputs of {geometry.input_bits} bits, outputs of "
            f"{geometry.output_bits}. {counted(digits.count, 'clock')} a pattern, at "
            f"{counted(digits.bits, 'bit')} a clock; --lanes changes that.",
            *self._shrunk_words,
        ]

    @property
    def _shrunk_words(self) -> list[str]:
        if not (count := self.circuit.shrunk_for):
            return []
        return [
            "Its weights are shrunk, so only the output's sign means anything. That is the saved "
            f"element's for the {count:,} patterns given that it identified; for others it may "
            "not be."
        ]

    def facts(self) -> dict[str, Any]:
        digits = self.circuit.digits
        constant = {
            "coefficients": self.circuit.coefficients,
            "digits": self._signed_digits,
            "clocks": digits.count,
            "stages": digits.stages,
        }
        return self._learner.facts() | {"constant": constant}

    def figures(self) -> dict[str, object]:
        combiner, digits = self.circuit.combiner, self.circuit.digits
        geometry = combiner.geometry
        return {
            "Taps" if geometry.tapped else "Inputs": geometry.inputs,
            **{n: v for n, v in symbol_sheet.figures(combiner).items() if n != "Modulus"},
            "Input bits B": geometry.input_bits,
            "Output bits R": geometry.output_bits,
            "Fraction bits of a coefficient, P": geometry.sum_point,
            "Reject band": combiner.settings.reject_band,
            **({"Input delay": geometry.input_delay} if geometry.tapped else {}),
            "Bits of each sample in a clock": digits.bits,
            "Stages": digits.stages,
        }

    def sections(self) -> dict[str, str]:
        learner = self._learner.sections()
        return {
            "Operation": self._operation(),
            **super().sections(),
            **{name: learner[name] for name in ("Symbols", "Inputs", "Values") if name in learner},
            "Coefficients": self._coefficients(),
        }

    def _coefficients(self) -> str:
        geometry, own = self.circuit.combiner.geometry, self.circuit.coefficients
        if not geometry.tapped or geometry.terms == geometry.inputs:
            return markdown.table(("i", "cᵢ"), enumerate(own))
        rows = zip(range(len(own)), symbol_sheet.weight_names(geometry), own, strict=True)
        return markdown.table(("i", "Of", "cᵢ"), rows)

    def output_sections(self) -> dict[str, str]:
        return {} if self.circuit.shrunk_for else self._learner.output_sections()

    def _operation(self) -> str:
        geometry = self.circuit.combiner.geometry
        if geometry.tapped:
            said = [
                "The terms x₀, x₁, … are the last samples, newest first, and zeros after reset.",
                *symbol_sheet.terms(geometry, learns=False),
            ]
        else:
            said = [f"The term x₀ is {geometry.threshold_input}, and the inputs follow."]
        if geometry.quadratic:
            said.append(
                f"Then come x₁², x₁x₂, …, x₂², … each over 2^{geometry.input_point}, rounded, and "
                "clamped to B bits."
            )
        if geometry.input_delay:
            late = patterns(geometry, geometry.input_delay)
            said.append(f"The gates hold `x` back by {late}; add no delay of your own.")
        if geometry.lag:
            said.append(
                f"`output` stands for the desired signal of {patterns(geometry, geometry.lag)} "
                "ago: hold that back by as many before you subtract."
            )
        if geometry.blind:
            said.append(
                "**It learned blind, so its output has no known phase or delay.** Settle both "
                "with known symbols, or code the data differentially."
            )
        usual = ["Halves round up. The outputs are the learner's with `train` low."]
        said += self._shrunk_words or usual
        return " ".join(said) + "\n\n```text\ny = round(Σ cᵢ · xᵢ / 2^P), clamped to R bits\n```"

    @property
    def least_cells(self) -> int:
        """Synthesis merges some adders that repeat, so fewer than a cell for each digit may do."""
        return self._signed_digits * self.circuit.digits.bits // 2

    def remedy(self, resource: str, share: float) -> str:
        geometry = self.circuit.combiner.geometry
        in_ram = "leave out --constant and give few --lanes, to keep the weights in block RAM"
        if self.circuit.digits.bits == 1 or geometry.quadratic:
            return in_ram
        fewer = fewer_lanes(geometry, share)
        return f"lower --lanes (now {geometry.lanes:,}; try {fewer:,})"
