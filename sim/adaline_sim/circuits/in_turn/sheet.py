"""What the terminal and the datasheet say of entries that take turns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from adaline_model.support.wording import counted
from adaline_sim.circuits.sheet import Sheet
from adaline_sim.circuits.table.sheet import ENTRY_MEANINGS

if TYPE_CHECKING:
    from adaline_sim.circuits.in_turn.circuit import InTurnCircuit

_TURNS = (
    "Each entry learns as if it had the circuit to itself: it has its own weights, and a filter's "
    "has its own past samples. All else on this page holds for each of them. They may come in any "
    'order, and share the clocks under "Timing". A pattern that names an entry past the last is '
    "answered in the next clock, and changes nothing."
)


@dataclass(frozen=True, eq=False)
class InTurnSheet(Sheet):
    circuit: "InTurnCircuit"

    @property
    def _inner(self) -> Sheet:
        return self.circuit.inner.sheet

    @property
    def has_setting_ports(self) -> bool:
        return any(name.startswith("settings.") for name in self.circuit.interface["i"].widths)

    @property
    def meanings(self) -> Mapping[str, str]:
        framing = "`tlast` came early or late, or there" if self.circuit.pace.beats > 1 else "There"
        return {
            **self._inner.meanings,
            **ENTRY_MEANINGS,
            "o.misframed": f"{framing} is no such entry; nothing was summed, or changed",
            "access.entry": "The entry whose weight it is",
        }

    @property
    def title(self) -> str:
        return f"{self._inner.title.removesuffix('.')}, for {self.circuit.count:,} entries in turn."

    @property
    def reset_weights(self) -> str:
        return self._inner.reset_weights

    def words(self) -> list[str]:
        circuit = self.circuit
        clocks = counted(circuit.pace.cycles_per_update, "clock")
        return [
            *self._inner.words(),
            f"{circuit.count:,} entries take turns on it, with tags of {circuit.tag_bits} bits. "
            f"With its turn, an update takes {clocks}.",
        ]

    def facts(self) -> dict[str, Any]:
        own = {"entries": self.circuit.count, "tag_bits": self.circuit.tag_bits}
        return self._inner.facts() | own

    def figures(self) -> dict[str, object]:
        return {"Entries": self.circuit.count, **self._inner.figures()}

    def sections(self) -> dict[str, str]:
        timing = super().sections()["Timing"]
        return {"Turns": _TURNS, **self._inner.sections(), "Timing": timing}

    def output_sections(self) -> dict[str, str]:
        return self._inner.output_sections()

    def host_files(self, name: str) -> dict[str, str]:
        return self._inner.host_files(name)

    def host_sections(self) -> dict[str, str]:
        return self._inner.host_sections()

    @property
    def least_cells(self) -> int:
        return self._inner.least_cells

    def remedy(self, resource: str, share: float) -> str:
        fewer = f"lower --entries (now {self.circuit.count:,}), or " if "RAM" in resource else ""
        return fewer + self._inner.remedy(resource, share)
