"""Other builds of one circuit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from amaranth.lib import wiring

from adaline_model.errors import NoMeaning, NotBuilt
from adaline_model.tables.loading import Dataset

if TYPE_CHECKING:
    from adaline_sim.circuits.base import Circuit


@dataclass(frozen=True, eq=False)
class Variants:
    """A kind overrides those that it has. The others are refused, as `NoMeaning` or `NotBuilt`."""

    circuit: "Circuit"

    def for_training(self) -> "Circuit":
        """What a run simulates and loads the weights into. It serves many runs, for one build."""
        return self.circuit

    def zeroed(self) -> "Circuit":
        """As it was before any training."""
        circuit = self.circuit
        if not circuit.STEP:
            raise NoMeaning.of("--zero-weights", circuit.NOUN, "it could never learn others")
        count = sum(map(len, circuit.weight_rows))
        return circuit.with_weights(circuit.weights_from([0] * count))

    def with_setting_ports(self) -> "Circuit":
        """Each pattern brings the settings of the rule."""
        if not self.circuit.STEP:
            raise NoMeaning.of("--setting-ports", self.circuit.NOUN, "it has no rule to set")
        raise NotBuilt.of("--setting-ports", self.circuit.NOUN, "its settings are in its gates")

    def constant(self) -> "Circuit":
        """Recognition only, with the weights in the gates."""
        if self.circuit.STEP:
            raise NotBuilt.of("--constant", self.circuit.NOUN, "it has only a core that learns")
        return self.circuit

    def shrunk(self, read: Callable[[], Dataset]) -> "Circuit":
        """A constant circuit in fewer gates, with the same answers on what it will `read`."""
        because = "the search takes only what `run` has trained"
        raise NotBuilt.of("--shrink", self.circuit.NOUN, because)

    def check_turns(self, entries: int) -> None:
        """Refuse it, unless so many entries can take turns on its gates."""
        if not self.circuit.STEP:
            raise NoMeaning.of(
                "--entries", self.circuit.NOUN, "entries that never learn stay alike"
            )

    @property
    def swapped_words(self) -> int:
        """In how many its registers go out for another entry's; 0 if all it keeps is in RAM."""
        return 0

    def gates_for_registers(self) -> wiring.Component:
        """The settings that these take with each pattern become registers."""
        return self.circuit.gates()
