"""What the terminal and the datasheet say of a table of entries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from adaline_model.layers.entries import EntryTable
from adaline_sim.circuits.element import sheet as element_sheet
from adaline_sim.circuits.sheet import Sheet

if TYPE_CHECKING:
    from adaline_sim.circuits.table.circuit import TableCircuit

ENTRY_MEANINGS = {
    "i.entry": "The entry that takes the pattern, from 0; read with its first beat",
    "i.tag": "Any number; read with the last beat",
    "o.tag": "The pattern's",
}


@dataclass(frozen=True, eq=False)
class TableSheet(Sheet):
    circuit: "TableCircuit"

    @property
    def table(self) -> EntryTable:
        return self.circuit.table

    @property
    def meanings(self) -> Mapping[str, str]:
        return element_sheet.MEANINGS | {
            **ENTRY_MEANINGS,
            "o.misframed": "`tlast` came early or late, or there is no such entry; all but the "
            "tag is 0, and no weight has changed",
            "access.element": "The entry whose weight it is",
        }

    @property
    def title(self) -> str:
        return f"A table of {self.table.entries:,} learning threshold elements, with one datapath."

    def words(self) -> list[str]:
        first, *rest = self.circuit.first.sheet.words()
        entries = f"{self.table.entries:,} entries, and tags of {self.table.tag_bits} bits."
        return [entries, f"Each entry has {first}", *rest]

    def facts(self) -> dict[str, Any]:
        table = self.table
        own = {"entries": table.entries, "tag_bits": table.tag_bits, "weights": table.weights}
        return self.circuit.first.sheet.facts() | own

    def figures(self) -> dict[str, object]:
        return {
            "Entries": self.table.entries,
            **element_sheet.figures_of_many(self.table, setting_ports=self.circuit.setting_ports),
        }

    def sections(self) -> dict[str, str]:
        sheet = self.circuit.first.sheet.sections()
        timing = super().sections()["Timing"]
        if self.table.geometry.delay:
            timing += (
                " The delay counts the patterns of all entries, and any access ends it for all."
            )
        return sheet | {"Timing": timing}

    @property
    def least_cells(self) -> int:
        return self.circuit.first.sheet.least_cells

    def remedy(self, resource: str, share: float) -> str:
        remedy = self.circuit.first.sheet.remedy(resource, share)
        if resource == "block RAMs":
            remedy += f", or lower --entries (now {self.table.entries:,})"
        return remedy
