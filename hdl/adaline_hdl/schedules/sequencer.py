"""What the core asks of either way of stepping patterns through the weights."""

from abc import abstractmethod
from collections.abc import Sequence

from amaranth.hdl import Module, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.payloads import (
    access_layout,
    beat_layout,
    move_shape,
    step_layout,
    summed_layout,
)
from adaline_hdl.blocks.pipeline import spread
from adaline_hdl.blocks.summing_node import tree_levels
from adaline_model.parameters import Geometry, Settings


def control_ports(request: data.StructLayout) -> dict[str, wiring.Member]:
    """What joins a sequencer to the streams, whatever its terms.

    Members
    -------
    ready : Out(1)
    accept : In(1)
        A beat is taken, which needs `ready`.
    partway : Out(1)
        High between the beats of a pattern.
    decided : Out(1)
        The oldest pattern inside has its result in this clock.
    settle : In(1)
        While it is high and no pattern begins, the sequencer becomes `empty`.
    empty : Out(1)
    serve : In(1)
        Carries out `request`, which needs `empty`. The request must hold until `done`.
    request : In(request)
    done : Out(1)
        Comes with the old `value` of the weight.
    value : Out(signed)
    restoring : Out(1)
        High while the initial weights are being written after reset.
    """
    return {
        "ready": Out(1),
        "accept": In(1),
        "partway": Out(1),
        "decided": Out(1),
        "settle": In(1),
        "empty": Out(1),
        "serve": In(1),
        "request": In(request),
        "done": Out(1),
        "value": Out(request.members["value"]),
        "restoring": Out(1),
    }


def stage_places(geometry: Geometry) -> tuple[list[int], tuple[int, int]]:
    """Its registers at each level of the summing node, and those after the error and the step."""
    levels = tree_levels(geometry.lanes if geometry.folded else geometry.weight_count)
    # Delayed steps end in a register anyway, so stages go there last.
    places = levels + 1 if geometry.delay and geometry.stages <= levels + 1 else levels + 2
    *in_tree, after_error, after_step = [*spread(geometry.stages, places), 0][: levels + 2]
    return in_tree, (after_error, after_step)


class Sequencer(wiring.Component):
    """Keeps the weights, sums patterns with them, and adapts them as it is told.

    The summing node has the registers `in_tree`.

    Members
    -------
    beat : In(beat_layout)
        Taken while `accept` is high.
    summed : Out(summed_layout)
    step : In(step_layout)
        What to do about the pattern that was `summed` exactly `deciding` clocks ago. It is taken
        if `decided` is high.

    The others are the `control_ports`.
    """

    def __init__(
        self,
        geometry: Geometry,
        settings: Settings | None,
        initial: Sequence[int],
        *,
        in_tree: Sequence[int],
        deciding: int,
    ) -> None:
        self.geometry, self.initial, self.in_tree = geometry, initial, in_tree
        self.stages = sum(in_tree) + deciding
        super().__init__(
            {
                "beat": In(beat_layout(geometry, with_settings=settings is None)),
                "summed": Out(summed_layout(geometry, with_settings=settings is None)),
                "step": In(step_layout(move_shape(geometry, settings))),
                **control_ports(access_layout(geometry)),
            }
        )

    @property
    @abstractmethod
    def latency(self) -> int:
        """Clocks from a pattern's last fold to the first in which its result can be offered."""

    def give(self, m: Module, last_beat: data.View, **fields: Value) -> None:
        """Drive `summed` from `fields`, and the rest of it from the pattern's `last_beat`."""
        for name in self.summed.shape().members:
            m.d.comb += self.summed[name].eq(fields[name] if name in fields else last_beat[name])
