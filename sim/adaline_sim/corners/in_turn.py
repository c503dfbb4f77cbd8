"""The corners of entries that take turns on one core."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from adaline_model.in_turn import EntryModels
from adaline_sim.corners.notions import Corner, Corners, Quantities
from adaline_sim.traffic import Pattern


@dataclass(frozen=True)
class InTurnCorners(Corners):
    """Those of the `core`, in the entry that each pattern names. `Hazards` has the turns."""

    core: Corners

    def declared(self) -> Iterable[Corner]:
        return self.core.declared()

    def measured(self, model: EntryModels[Any], pattern: Pattern) -> Quantities:
        if pattern.entry >= model.entries:
            return {}
        return self.core.measured(model[pattern.entry], pattern)
