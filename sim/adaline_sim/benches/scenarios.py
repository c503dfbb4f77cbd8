"""What the benches do. Each scenario starts from a reset, and ends by reading the weights back."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from adaline_model.element import Element
from adaline_model.patterns import PatternSet
from adaline_model.timing import Timing
from adaline_sim.benches import stalls
from adaline_sim.circuits.stimulus import Stimulus
from adaline_sim.traffic import Pattern

if TYPE_CHECKING:
    from adaline_sim.benches.driver import StreamDriver

# A design with a deeper queue than this leaves a coverage bin empty.
_DEEPEST_QUEUE = 5000
_TRAINING_ROWS = 8


@dataclass(frozen=True, kw_only=True)
class Session:
    """`patterns` is the length of a random run."""

    driver: "StreamDriver"
    element: Element
    stimulus: Stimulus
    rng: random.Random
    patterns: int


# It may return a remark for the report.
Scenario = Callable[[Session], Awaitable[str | None]]


def scenarios(element: Element, *, setting_ports: bool) -> dict[str, Scenario]:
    """By name, the quickest to find a fault first."""
    directed = ["dead_zone_edges", "step_rounding", "saturation", "weight_access", "extreme_sums"]
    directed += ["framing"] * (element.geometry.beats > 1) + ["setting_bits"] * setting_ports
    return {
        "initial_weights": initial_weights,
        **{name: partial(in_order, name) for name in directed},
        "full_queues": full_queues,
        "access_during_traffic": access_during_traffic,
        **{
            f"traffic_{idle}_{back_pressure}": partial(traffic, idle, back_pressure)
            for idle, back_pressure in product(stalls.IDLE, stalls.BACK_PRESSURE)
        },
        "reset_when_full": reset_when_full,
        "reset_at_any_moment": reset_at_any_moment,
        "training_separable": partial(training, separable=True),
        "training_not_separable": partial(training, separable=False),
    }


async def initial_weights(session: Session) -> None:
    await session.driver.send(session.stimulus.read_back(session.element.geometry.weight_count))


async def in_order(name: str, session: Session) -> None:
    await session.driver.send(getattr(session.stimulus, name)())


async def traffic(idle: str, back_pressure: str, session: Session) -> None:
    """Random operations, then patterns alone, which follow each other with no gap."""
    session.driver.pace(idle, back_pressure)
    await session.driver.send(session.stimulus.random(session.patterns // 2))
    await session.driver.send(session.stimulus.random(-(-session.patterns // 2), accesses=0))


async def access_during_traffic(session: Session) -> None:
    """Patterns and accesses race, and the order accepted decides what is right."""
    driver = session.driver
    for idle, back_pressure in product(stalls.IDLE, ("never", "random")):
        driver.pace(idle, back_pressure)
        driver.offer(session.stimulus.random(-(-session.patterns // 3), accesses=0.9))
        driver.offer([session.stimulus.random_pattern(), session.stimulus.random_access()])
        await driver.drain()


async def full_queues(session: Session) -> None:
    """Hold an output back until its input stalls; often, as only so is the last place used."""
    slowness = await _slowness(session)
    for source in ["access", *["i"] * -(-session.patterns // 3)]:
        await _fill(session, source, slowness)
        session.driver.pace("never", session.rng.choice(["never", "random"]))
        await session.driver.drain()


async def reset_when_full(session: Session) -> None:
    driver, slowness = session.driver, await _slowness(session)
    for source in ("i", "access"):
        await _fill(session, source, slowness)
        await driver.reset()
        driver.pace()
        await driver.send(session.stimulus.read_back(8))
    if session.element.geometry.beats > 1:
        beats = session.element.geometry.beats
        # Once early in a pattern, and once when it has already run over.
        for delay in (0, beats):
            driver.offer([replace(session.stimulus.random_pattern(), beats=3 * beats + 3)])
            await driver.until(lambda: driver.monitor.ordering.is_inside_pattern)
            await driver.wait(delay)
            await driver.reset()
            await driver.send([session.stimulus.random_pattern()])


async def reset_at_any_moment(session: Session) -> None:
    """Cut busy traffic short after each number of clocks, or after a sample of them."""
    driver, rng, stimulus = session.driver, session.rng, session.stimulus
    timing = Timing(session.element.geometry)
    ours = 2 * (timing.cycles_per_update + timing.access_latency) + 12
    moments = range(max(ours, await _slowness(session)))
    for moment in rng.sample(moments, min(len(moments), session.patterns)):
        driver.pace("never", rng.choice(["never", "random"]))
        driver.offer(stimulus.random(4, accesses=rng.choice([0, 0.9])))
        await driver.wait(moment)
        await driver.reset(rng.choice([1, 1, 1, 3]))
        if rng.random() < 0.3:
            # Again, while the weights are being restored.
            await driver.wait(rng.randint(1, timing.reset_cycles + 1))
            await driver.reset()
        driver.pace()
        check = list(stimulus.read_back(4))
        await driver.send(check[:: rng.choice([1, -1])])


async def training(session: Session, *, separable: bool) -> str:
    """Train to the end, and hold the outcome to what the separability test predicts."""
    # These bring in a solver, which the other scenarios should not wait for.
    from adaline_model.prediction import predict
    from adaline_model.separability.verdict import decide

    element, driver = session.element, session.driver
    patterns = _training_set(session, separable=separable)
    terms = patterns.terms(element.geometry.term_kind)
    prediction = predict(
        terms, decide(terms), element.geometry.weight_bits, element.settings, element.weights
    )
    rows = [
        Pattern(x, t) for x, t in zip(patterns.x.tolist(), patterns.labels.tolist(), strict=True)
    ]
    results = driver.monitor.ordering.results
    updates, made = 0, 0
    for _ in range(max(2, session.patterns // (1 if separable else 8))):
        await driver.send(rows)
        updates += (made := sum(result.delta != 0 for result in results[-len(rows) :]))
        if not made:
            break
    await driver.send(Pattern(row.x) for row in rows)
    learned = [result.verdict for result in results[-len(rows) :]] == [row.label for row in rows]
    if problem := prediction.contradiction(updates=updates, converged=not made, learned=learned):
        raise AssertionError(problem)
    bound = (
        "" if prediction.update_bound is None else f" within {prediction.update_bound:,} updates"
    )
    outcome = "learned" if learned else "not learned"
    return f"predicted: {prediction.kind}{bound}; {outcome} after {updates:,}"


def _training_set(session: Session, *, separable: bool) -> PatternSet:
    """Rows that a majority of three inputs labels; or two inputs' XOR, which no weights give."""
    geometry = session.element.geometry
    rows = [session.stimulus.inputs() for _ in range(_TRAINING_ROWS)]
    if separable:
        voters = session.rng.choices(range(geometry.inputs), k=3)
        return PatternSet(rows, [1 if sum(row[i] for i in voters) > 0 else -1 for row in rows])
    if geometry.inputs == 1 or geometry.quadratic:
        # Products would give XOR, so one pattern gets both labels.
        return PatternSet([rows[0], rows[0], rows[1]], [1, -1, 1])
    square = list(product((-1, 1), repeat=2))
    return PatternSet([[*corner, *rows[0][2:]] for corner in square], [-a * b for a, b in square])


async def _slowness(session: Session) -> int:
    """The clocks that a design takes over a few operations, or 0 if it has our core's timing.

    Waits that suit our core would end before a slower design had filled a queue or begun an update.
    """
    monitor = session.driver.monitor
    began = monitor.cycle
    if not monitor.check_timing:
        await session.driver.send(session.stimulus.random(4, accesses=0.9))
    return monitor.cycle - began


async def _fill(session: Session, source: str, slowness: int) -> None:
    """Keep offering on `source`, and take no answer, until it stays stalled."""
    driver, stimulus = session.driver, session.stimulus
    make = stimulus.random_pattern if source == "i" else stimulus.random_access
    driver.stalls["o" if source == "i" else "reply"] = stalls.always()
    settled = max(Timing(session.element.geometry).cycles_per_update + 10, slowness)
    stalled_for = offered = 0
    while stalled_for < settled and offered < _DEEPEST_QUEUE:
        if driver.has_sent():
            driver.offer([make() for _ in range(3)])
            offered += 3
        await driver.wait()
        stalled_for = stalled_for + 1 if source in driver.monitor.stalled else 0
