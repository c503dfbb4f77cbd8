"""What workers run. A job is given all that it needs, and reads none of the user's files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from adaline_hdl.fpga import flow
from adaline_hdl.fpga.devices import Device
from adaline_hdl.fpga.harness import Design
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_hdl.tools import digest
from adaline_model.element import Element
from adaline_model.errors import InputError, ToolError
from adaline_model.parameters import Geometry, Rule, Settings
from adaline_model.prediction import Kind
from adaline_model.sizing import size
from adaline_model.tables.loading import Dataset
from adaline_sim.bench import open_bench
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.runs.element_plan import ElementPlan
from adaline_sim.runs.running import carry_out, expected_cycles
from adaline_sim.sweeps.grid import Point
from adaline_sim.sweeps.outcomes import Failed, Impossible, Measured, Trained
from adaline_sim.sweeps.store import code_digest, patterns_digest

# With no epoch limit given, a point may sum this many terms, within these numbers of epochs.
_TERMS_SUMMED = 2**28
_LEAST_EPOCHS, _MOST_EPOCHS = 10, 10_000
# A gated rule with no proof mostly comes to rest early or never, and a grid has many such points.
_UNPROVED_EPOCHS = 250


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem:
    """What the points share. `plan` is that of any one run, and brings the data and its verdict."""

    plan: ElementPlan
    held_out: Dataset | None
    epochs: int | None
    engine: str | None

    @property
    def most_epochs(self) -> int:
        """A limit that depends on the data alone, so that a point is the same on any machine."""
        if self.epochs is not None:
            return self.epochs
        terms = len(self.plan.terms) * self.plan.element.geometry.weight_count
        return min(max(_TERMS_SUMMED // terms, _LEAST_EPOCHS), _MOST_EPOCHS)

    @cached_property
    def digest(self) -> str:
        sets = [
            patterns_digest(data.patterns) for data in (self.plan.dataset, self.held_out) if data
        ]
        return digest([sets, self.plan.element.geometry.quadratic, self.epochs, self.engine])

    def plan_for(self, point: Point) -> ElementPlan:
        plan, shape = self.plan, self.plan.element.geometry
        choices = point.choices(shape.quadratic)
        sizing = size(plan.terms, plan.verdict, choices, None, self.epochs)
        geometry = choices.geometry(shape.inputs, sizing.weight_bits)
        element = Element(geometry=geometry, settings=sizing.settings, weights=plan.element.weights)
        epochs = min(sizing.epochs or self.most_epochs, self.most_epochs)
        unproved = sizing.prediction.kind is Kind.OPEN and sizing.settings.rule is not Rule.LMS
        if unproved and self.epochs is None:
            epochs = min(epochs, _UNPROVED_EPOCHS)
        return plan.with_element(element, sizing, epochs)


def perform(code: str, function: Callable[[Any], Any], job: object) -> Any:
    """Run a job on a worker, whose `code` must be the client's."""
    if code != code_digest():
        return Failed("a worker has another version of adaline-hdl or Amaranth; install the same")
    try:
        return function(job)
    except ToolError as error:
        return Failed(str(error))
    except MemoryError:
        return Failed("the worker ran out of memory; lower --jobs")


def train_point(problem: Problem, point: Point) -> Trained | Impossible:
    try:
        plan = problem.plan_for(point)
    except InputError as error:
        return Impossible(str(error))
    geometry, settings, engine = plan.element.geometry, plan.element.settings, problem.engine
    blank = plan.circuit.for_training()
    cycles = 0 if engine else expected_cycles(plan)
    with open_bench(blank, None, engine, cycles=cycles) as bench:
        run = carry_out(plan, bench, problem.held_out)
    return Trained(
        geometry=geometry,
        settings=settings,
        prediction=plan.sizing.prediction.kind,
        cause=plan.sizing.prediction.cause,
        engine=run.engine,
        epochs=run.history.epochs,
        updates=run.history.updates,
        cycles=run.cycles,
        stopped=run.history.stopped,
        score=run.score,
        held_out=run.held_out.score if run.held_out else None,
        comparisons=run.scoreboard.comparisons,
        mismatches=run.scoreboard.mismatches,
        disagreements=(*map(str, run.scoreboard.earliest[:1]), *run.judgement.contradictions),
    )


def tool_versions(device: Device) -> dict[str, str]:
    return flow.tool_versions(device, Toolchain())


def measure_core(
    device: Device, versions: dict[str, str], core: tuple[Geometry, Settings]
) -> Measured | Impossible:
    """A core with its settings built in, from tools of these `versions`."""
    geometry, settings = core
    if (found := tool_versions(device)) != versions:
        raise ToolError(f"one worker has {versions} and another {found}; install the same")
    weights = geometry.checked_weights(None)
    circuit = ElementCircuit(Element(geometry=geometry, settings=settings, weights=weights))
    try:
        flow.check_cells(circuit.least_cells, device)
        placed = flow.measure(Design.of(circuit.gates()), device).median
    except flow.DoesNotFit as error:
        return Impossible(str(error))
    assert placed.fmax_mhz, "sweeps take only devices that are placed"
    return Measured(
        logic_cells=placed.logic_cells, block_rams=placed.block_rams, fmax_mhz=placed.fmax_mhz
    )
