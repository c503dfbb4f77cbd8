"""`adaline run`: test a set, size a core, train it, and check it against model and prediction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from adaline_model.element import FILE_NAME, Element
from adaline_model.errors import InputError
from adaline_model.files import check_writable
from adaline_model.golden import Score
from adaline_model.least_squares import LeastSquares, least_squares, mean_square_error
from adaline_model.lms_sizing import LMS_TOLERANCE
from adaline_model.parameters import Choices, Rule
from adaline_model.prediction import Cause, Kind
from adaline_model.separability.solution_set import SolutionSet
from adaline_model.tables.loading import Dataset, Source, load, load_held_out
from adaline_model.tables.selection import Selection
from adaline_sim.bench import open_bench
from adaline_sim.learner import Learner, SimulatedLearner, TracedStep
from adaline_sim.obstacles import Obstacle, training_obstacle
from adaline_sim.plan import Plan, plan_run
from adaline_sim.progress import Progress, silent
from adaline_sim.recognition import Recognition, encoding_of, recognise_in
from adaline_sim.reports.destination import check_destination
from adaline_sim.reports.reproduction import parameters_of, reproduction
from adaline_sim.scoreboard import ElementScoreboard
from adaline_sim.training import History, Stop, forecast_cycles, train


@dataclass(frozen=True, kw_only=True, eq=False)
class Run:
    """`element` has the weights read back from the hardware, and `recognition` its last pass.

    `cycles` counts everything: loading, training, recognition and reading back.
    """

    plan: Plan
    engine: str
    history: History
    element: Element
    recognition: Recognition
    held_out: Recognition | None
    cycles: int
    scoreboard: ElementScoreboard
    advice: str | None = None
    saved_as: Path | None = None
    report: Path | None = None

    @property
    def score(self) -> Score:
        assert self.recognition.score is not None
        return self.recognition.score

    @property
    def trained(self) -> Element:
        """What took the steps: on a board with spare inputs, the copies of `element`'s weights."""
        model = self.scoreboard.model
        return Element(geometry=model.geometry, settings=model.settings, weights=model.weights)

    @cached_property
    def in_solution_set(self) -> bool:
        plan = self.plan
        solutions = SolutionSet(plan.terms, self.element.settings.dead_zone, plan.verdict)
        return self.element.weights in solutions

    @cached_property
    def least_squares(self) -> LeastSquares | None:
        """What `lms` should approach; None under the other rules."""
        settings = self.element.settings
        return (
            least_squares(self.plan.terms, settings.target) if settings.rule is Rule.LMS else None
        )

    @cached_property
    def mean_square_error(self) -> float:
        return mean_square_error(
            self.plan.terms, self.element.weights, self.element.settings.target
        )

    @property
    def short_of_least_squares(self) -> bool:
        """Whether the rule is `lms`, and ended further from its goal than a default run does."""
        best = self.least_squares
        return best is not None and (
            self.mean_square_error > best.mean_square_error + LMS_TOLERANCE * best.target**2
        )

    @property
    def obstacle(self) -> Obstacle | None:
        """Why the set was not learned. None if it was, or if the hardware is at fault."""
        prediction = self.plan.sizing.prediction
        if self.score.learned or self.scoreboard.mismatches:
            return None
        if prediction.cause is Cause.NOT_SEPARABLE:
            return Obstacle.NOT_SEPARABLE
        if prediction.cause is Cause.TOO_FEW_BITS:
            return Obstacle.TOO_FEW_BITS
        if prediction.kind is Kind.LEARNS:
            return Obstacle.BUDGET
        if self.least_squares and not self.short_of_least_squares:
            return Obstacle.LEAST_SQUARES
        return training_obstacle(self.plan, self.history, self.trained, self.least_squares)

    @cached_property
    def contradictions(self) -> tuple[str, ...]:
        """How the run goes against what the separability test and least squares have proved."""
        found = [
            self.plan.sizing.prediction.contradiction(
                updates=self.history.updates,
                converged=self.history.stopped is Stop.CONVERGED,
                learned=self.score.learned,
            )
        ]
        if self.in_solution_set != self.score.learned:
            found.append("the hardware and the solution set differ on whether the set is learned")
        # The allowance is for the floats that least squares is computed in.
        if (best := self.least_squares) and (
            self.mean_square_error < best.mean_square_error - 1e-6 * best.target**2
        ):
            found.append("the mean-square error is below that of least squares")
        return tuple(filter(None, found))

    @property
    def agrees(self) -> bool:
        return not (self.scoreboard.mismatches or self.contradictions)

    def summary(self) -> dict[str, Any]:
        plan, prediction = self.plan, self.plan.sizing.prediction
        summary = {
            **element_summary(self.element),
            "separable": plan.verdict.separable,
            "values_separable": plan.dataset.values_separable,
            "prediction": prediction.kind,
            "prediction_cause": prediction.cause,
            "update_bound": prediction.update_bound,
            "engine": self.engine,
            "epochs": self.history.epochs,
            "updates": self.history.updates,
            "cycles": self.cycles,
            "stopped": self.history.stopped,
            **self.recognition.counts(),
            "learned": self.score.learned,
            "obstacle": self.obstacle,
            "in_solution_set": self.in_solution_set,
            **self.scoreboard.summary(),
            "contradictions": self.contradictions,
            "agrees": self.agrees,
            "reasons": plan.sizing.reasons,
            "notes": [*plan.dataset.notes, *filter(None, [self.advice])],
        }
        if self.least_squares:
            summary["mean_square_error"] = self.mean_square_error
            summary["least_squares"] = {
                "mean_square_error": self.least_squares.mean_square_error,
                "wrong": len(self.least_squares.wrong_rows),
            }
        if self.held_out:
            summary["test"] = self.held_out.summary()
        return summary


def element_summary(element: Element) -> dict[str, Any]:
    geometry = element.geometry
    return {
        "inputs": geometry.inputs,
        "parameters": {
            **asdict(element.settings),
            "weight_bits": geometry.weight_bits,
            "lanes": geometry.lanes,
            "stages": geometry.stages,
            "quadratic": geometry.quadratic,
        },
        "weights": element.weights,
    }


def run(
    data: Source,
    selection: Selection = Selection(),
    *,
    choices: Choices = Choices(),
    epochs: int | None = None,
    seconds: float | None = None,
    engine: str | None = None,
    start_from: Element | Path | str | None = None,
    weights: Sequence[int] | None = None,
    init: str = "zero",
    test: Source | None = None,
    out: Path | str | None = None,
    vcd: Path | str | None = None,
    report: Path | str | None = None,
    trace: Callable[[TracedStep], None] | None = None,
    progress: Progress = silent,
) -> Run:
    """The arguments are the options of `adaline run`; `trace` is called for each pattern.

    An element is saved to `out` only if every check agrees.
    """
    saved, dataset, held_out = gather(
        data, selection, start_from, test, out=out, vcd=vcd, report=report
    )
    plan = plan_run(
        dataset,
        choices,
        epochs=epochs,
        seconds=seconds,
        saved=saved,
        weights=weights,
        init=init,
        progress=progress,
    )
    with open_bench(
        plan.element.geometry,
        plan.element.settings,
        engine,
        cycles=0 if engine else forecast_cycles(plan),
        vcd=None if vcd is None else Path(vcd),
        progress=progress,
    ) as bench:
        result = carry_out(plan, SimulatedLearner(bench, progress, trace), held_out, out, progress)
    result = replace(result, advice=bench.engine.advice)
    if report is None:
        return result
    given = {
        "engine": engine,
        "init": None if init == "zero" else init,
        "weights": None if weights is None else plan.element.weights,
        "from": start_from,
        "test": test,
    }
    return reported(result, Path(report), "run", data, selection, given, progress)


def reported(
    result: Run,
    path: Path,
    subcommand: str,
    data: Source,
    selection: Selection,
    options: Mapping[str, object],
    progress: Progress = silent,
) -> Run:
    """Write the page of a run. `options` add to its parameters, in the command that repeats it."""
    progress("Writing the report")
    # Matplotlib is slow to load, and the page imports this module.
    from adaline_sim.reports.run_page import write_report

    options = {**parameters_of(result), **options}
    write_report(result, path, reproduction(subcommand, data, selection, options, result.saved_as))
    return replace(result, report=path)


def gather(
    data: Source,
    selection: Selection,
    start_from: Element | Path | str | None,
    test: Source | None,
    *,
    out: Path | str | None,
    vcd: Path | str | None,
    report: Path | str | None,
) -> tuple[Element | None, Dataset, Dataset | None]:
    """Refuse bad outputs, then read the saved element, the data and the held-out file."""
    if out is not None:
        check_writable(Path(out) / FILE_NAME)
    check_destination(vcd, data, test, start_from, out)
    check_destination(report, data, test, start_from, out, vcd)
    if isinstance(data, str) and isinstance(test, str) and data == test == "-":
        raise InputError("standard input can be read only once; give DATA or --test as a file")
    saved = Element.load(start_from) if isinstance(start_from, Path | str) else start_from
    dataset = load(data, selection, encoding=encoding_of(saved) if saved else None)
    held_out = None if test is None else load_held_out(test, selection, dataset.encoding)
    return saved, dataset, held_out


def carry_out(
    plan: Plan,
    learner: Learner,
    held_out: Dataset | None = None,
    out: Path | str | None = None,
    progress: Progress = silent,
) -> Run:
    """Train and recognise on any hardware whose weights are zero and whose settings are planned."""
    if any(plan.element.weights):
        learner.load_weights(plan.element.weights)
    history = train(learner, plan, progress)
    recognition = recognise_in(learner, plan.dataset)
    tested = recognise_in(learner, held_out) if held_out else None
    weights = learner.read_weights()
    # A core that hung has not given them all.
    weights += (0,) * (len(plan.element.weights) - len(weights))
    result = Run(
        plan=plan,
        engine=learner.name,
        history=history,
        element=replace(plan.element, weights=weights),
        recognition=recognition,
        held_out=tested,
        cycles=learner.cycles,
        scoreboard=learner.scoreboard,
    )
    if out is not None and result.agrees:
        return replace(result, saved_as=result.element.save(out))
    return result
