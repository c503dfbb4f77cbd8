"""What `--constant` and `--shrink` build, for `synth` and `export` alike."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adaline_hdl.constant.core import ConstantCore
from adaline_hdl.constant.heap import digit_count
from adaline_hdl.constant.shrinking import shrunk
from adaline_model.element import Element, element_from
from adaline_model.errors import InputError
from adaline_model.parameters import Choices
from adaline_model.tables.loading import Source, load_held_out
from adaline_model.tables.selection import Selection
from adaline_sim.progress import Progress, silent
from adaline_sim.recognition import encoding_of


@dataclass(frozen=True, kw_only=True)
class ConstantBuild:
    """`element` is built in. It is `saved`, or gives its verdicts on `shrunk_for` patterns."""

    saved: Element
    element: Element
    shrunk_for: int | None = None

    @property
    def latency(self) -> int:
        return self.element.geometry.stages + 1

    def core(self) -> ConstantCore:
        """Shrunk weights keep only the verdicts, so their core gives no sum."""
        return ConstantCore(self.element, with_sum=self.shrunk_for is None)

    def words(self) -> list[str]:
        weights, geometry = self.element.weights, self.element.geometry
        said = [
            f"Recognition only: {geometry.inputs:,} inputs, constant weights of "
            f"{digit_count(weights):,} signed digits in all, dead zone "
            f"{self.element.settings.dead_zone:,}, stages {geometry.stages}."
        ]
        if self.shrunk_for is not None:
            said.append(
                f"Shrunk from {digit_count(self.saved.weights):,} digits. The verdicts on the "
                f"{self.shrunk_for:,} patterns given are the saved element's; on others they may "
                "differ."
            )
        return said

    def summary(self) -> dict[str, Any]:
        return {
            "weights": self.element.weights,
            "digits": digit_count(self.element.weights),
            "saved_digits": digit_count(self.saved.weights),
            "shrunk_for": self.shrunk_for,
        }


def constant_build(
    saved: Path | str | None,
    inputs: int | None,
    choices: Choices,
    *,
    shrink: Source | None = None,
    selection: Selection | None = None,
    progress: Progress = silent,
) -> ConstantBuild:
    """The saved element, or with `shrink` the cheapest found with its verdicts on that data."""
    if saved is None:
        raise InputError("--constant needs trained weights; save them with `adaline run --out`")
    for name in ("rule", "weight_bits", "target", "shift", "lanes"):
        if getattr(choices, name) is not None:
            option = "--" + name.replace("_", "-")
            raise InputError(f"{option} has no meaning with --constant; leave it out")
    element = element_from(saved, inputs, choices)
    if shrink is None:
        return ConstantBuild(saved=element, element=element)
    data = load_held_out(shrink, selection or Selection(), encoding_of(element))
    x = data.x
    progress("Looking for the least weights…")
    return ConstantBuild(saved=element, element=shrunk(element, x), shrunk_for=len(x))
