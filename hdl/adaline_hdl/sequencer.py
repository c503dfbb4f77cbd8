"""What the core asks of either way of stepping patterns through the weights."""

from abc import abstractmethod
from collections.abc import Sequence

from amaranth.hdl import Module, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.ports import access_layout, beat_layout, move_shape, step_layout, summed_layout
from adaline_model.parameters import Geometry, Settings


class Sequencer(wiring.Component):
    """Keeps the weights, sums patterns with them, and adapts them as it is told.

    It takes `beat` while `accept` is high, which needs `ready`; `partway` is high between the
    beats of a pattern. The summing node has the registers `in_tree`. What to do about a `summed`
    pattern must be on `step` exactly `deciding` clocks later, and is taken if `decided` is high.

    While `settle` is high and no pattern begins, it becomes `empty`. Only then may `serve` be high,
    to carry out `request`, which must hold until `done` comes with the old `value`. `restoring` is
    high while the initial weights are being written after reset.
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
                "accept": In(1),
                "ready": Out(1),
                "partway": Out(1),
                "summed": Out(summed_layout(geometry, with_settings=settings is None)),
                "step": In(step_layout(move_shape(geometry, settings))),
                "decided": Out(1),
                "settle": In(1),
                "empty": Out(1),
                "restoring": Out(1),
                "request": In(access_layout(geometry)),
                "serve": In(1),
                "value": Out(signed(geometry.weight_bits)),
                "done": Out(1),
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
