"""`adaline run --from SAVED --recognise`: a saved element answers a file, in the RTL."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from adaline_model.element import Element
from adaline_model.parameters import Choices
from adaline_model.tables.loading import Source, load_held_out
from adaline_model.tables.selection import Selection
from adaline_sim.bench import open_bench
from adaline_sim.commands.run import element_summary
from adaline_sim.learner import SimulatedLearner
from adaline_sim.progress import Progress, silent
from adaline_sim.recognition import Recognition, encoding_of, recognise_in
from adaline_sim.reports.destination import check_destination
from adaline_sim.scoreboard import Scoreboard


@dataclass(frozen=True, kw_only=True)
class Recognised:
    element: Element
    engine: str
    recognition: Recognition
    weights: tuple[int, ...]
    cycles: int
    scoreboard: Scoreboard
    advice: str | None

    @property
    def agrees(self) -> bool:
        return not self.scoreboard.mismatches

    def summary(self) -> dict[str, Any]:
        """The keys of a run. Nothing is tested or trained, so those for that are empty."""
        return {
            **element_summary(self.element),
            "weights": self.weights,
            "separable": None,
            "prediction": None,
            "engine": self.engine,
            "epochs": 0,
            "updates": 0,
            "cycles": self.cycles,
            "stopped": "recognised",
            **self.recognition.summary(),
            **self.scoreboard.summary(),
            "agrees": self.agrees,
        }


def recognise(
    saved: Element | Path | str,
    data: Source,
    selection: Selection = Selection(),
    *,
    choices: Choices = Choices(),
    engine: str | None = None,
    vcd: Path | str | None = None,
    progress: Progress = silent,
) -> Recognised:
    """`data` goes through the saved encoding, and need not have labels."""
    check_destination(vcd, data, saved)
    element = (saved if isinstance(saved, Element) else Element.load(saved)).changed(choices)
    held_out = load_held_out(data, selection, encoding_of(element))
    geometry = element.geometry
    rows = held_out.rows
    with open_bench(
        geometry,
        element.settings,
        engine,
        cycles=len(rows) * geometry.folds + 12 * geometry.weight_count,
        vcd=None if vcd is None else Path(vcd),
        progress=progress,
    ) as bench:
        learner = SimulatedLearner(bench, progress)
        learner.load_weights(element.weights)
        recognition = recognise_in(learner, held_out)
        weights = learner.read_weights()
    return Recognised(
        element=element,
        engine=learner.name,
        recognition=recognition,
        weights=weights,
        cycles=learner.cycles,
        scoreboard=learner.scoreboard,
        advice=bench.engine.advice,
    )
