"""What the core asks of either way of stepping patterns through the weights."""

from abc import abstractmethod
from collections.abc import Sequence

from amaranth.hdl import Module, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.ports import access_layout, beat_layout, move_shape, step_layout, summed_layout
from adaline_model.parameters import Geometry, Settings


def control_ports(request: data.StructLayout) -> dict[str, wiring.Member]:
    """What joins a sequencer to the streams, whatever its terms."""
    flags = dict.fromkeys(("ready", "partway", "decided", "empty", "restoring", "done"), Out(1))
    flags |= dict.fromkeys(("accept", "settle", "serve"), In(1))
    return {"request": In(request), "value": Out(request.members["value"]), **flags}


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
