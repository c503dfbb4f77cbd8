"""Entries that take turns on one core: their pace, and their golden models."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

from adaline_model.timing import Pace

Model = TypeVar("Model")


def pace_in_turn(core: Pace, entries: int, words: int) -> Pace:
    """From that of the `core`, whose registers are swapped in so many `words`."""
    handing_over = words + 2 if words else 1

    def period(alone: int) -> int:
        """No pattern begins before the clock after the last result."""
        return handing_over + max(alone, core.beats + core.latency)

    one_more_entry = handing_over + 1 + core.reset_cycles
    return replace(
        core,
        latency=handing_over + core.latency,
        capacity=1,
        cycles_per_recognition=period(core.cycles_per_recognition),
        cycles_per_training=period(core.cycles_per_training),
        access_latency=1 + handing_over + core.access_latency,
        reset_cycles=core.reset_cycles + (entries - 1) * one_more_entry + 1,
    )


class EntryModels(Generic[Model]):
    """A golden model for each of so many `entries`, which is made when it is first needed."""

    def __init__(self, new_model: Callable[[], Model], entries: int) -> None:
        self._new_model, self.entries = new_model, entries
        self._models = {0: new_model()}

    def __getitem__(self, entry: int) -> Model:
        if entry not in self._models:
            model: Any = self._new_model()
            model.settings = self.settings
            self._models[entry] = model
        return self._models[entry]

    @property
    def settings(self) -> Any:
        """All share them. They may be set between patterns."""
        return self._first.settings

    @settings.setter
    def settings(self, settings: Any) -> None:
        models: Any = self._models.values()
        for model in models:
            model.settings = settings

    @property
    def weights(self) -> Any:
        """Those of entry 0."""
        return self._first.weights

    @property
    def _first(self) -> Any:
        return self._models[0]
