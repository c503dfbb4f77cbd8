"""What the benches do. Each scenario starts from a reset, and ends by reading the weights back."""

import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from adaline_sim.benches import stalls
from adaline_sim.benches.port_map import SINKS, can_fill
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.sequences import Sequences, can_misframe

if TYPE_CHECKING:
    from adaline_sim.benches.driver import StreamDriver

# A design with a deeper queue than this leaves a coverage bin empty.
_DEEPEST_QUEUE = 5000
_END_OF_RESTORING = 8


@dataclass(frozen=True, kw_only=True)
class Session:
    """`patterns` is the length of a random run."""

    driver: "StreamDriver"
    circuit: Circuit
    stimulus: Sequences
    rng: random.Random
    patterns: int


Scenario = Callable[[Session], Awaitable[None]]


def scenarios(circuit: Circuit, lacks: frozenset[str] = frozenset()) -> dict[str, Scenario]:
    """Those that a design which `lacks` some ports can be put through, by name."""
    directed = circuit.exercises.stimulus(random.Random(0), lacks).directed()
    found: dict[str, Scenario] = {name: partial(in_order, name) for name in directed}
    if fillable := _fillable(circuit, lacks):
        found["full_queues"] = full_queues
    if circuit.weight_rows and "access" not in lacks:
        found["access_during_traffic"] = access_during_traffic
    back_pressures = ["never"] if "o.ready" in lacks else stalls.BACK_PRESSURE
    for idle, back_pressure in product(stalls.IDLE, back_pressures):
        found[f"traffic_{idle}_{back_pressure}"] = partial(traffic, idle, back_pressure)
    if fillable:
        found["reset_when_full"] = reset_when_full
    return found | {"reset_at_any_moment": reset_at_any_moment}


async def in_order(name: str, session: Session) -> None:
    if name in session.stimulus.with_gaps:
        session.driver.pace("bursts", "bursts")
    await session.driver.send(session.stimulus.directed(session.patterns)[name]())


async def traffic(idle: str, back_pressure: str, session: Session) -> None:
    """Random operations, then patterns alone, which follow each other with no gap."""
    session.driver.pace(idle, back_pressure)
    length = -(-session.patterns // 2) + 2 * session.circuit.pace.delay
    await session.driver.send(session.stimulus.random(session.patterns // 2))
    await session.driver.send(session.stimulus.random(length, accesses=0))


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
    sources = _fillable(session.circuit, session.driver.monitor.pins.lacks)
    for source in [s for s in ("access", *["i"] * session.patterns) if s in sources]:
        await _fill(session, source, slowness)
        session.driver.pace("never", session.rng.choice(["never", "random"]))
        await session.driver.drain()


async def reset_when_full(session: Session) -> None:
    driver, slowness = session.driver, await _slowness(session)
    lacks = driver.monitor.pins.lacks
    for source in _fillable(session.circuit, lacks):
        await _fill(session, source, slowness)
        await driver.reset()
        driver.pace()
        await driver.send(session.stimulus.read_back(8))
    if (beats := session.circuit.pace.beats) > 1:
        # Once early in a pattern, and once when it has already run over.
        for delay in (0, beats) if can_misframe(lacks) else (0,):
            pattern = session.stimulus.random_pattern()
            driver.offer([replace(pattern, beats=3 * beats + 3 if can_misframe(lacks) else None)])
            await driver.until(lambda: driver.monitor.ordering.is_inside_pattern)
            await driver.wait(delay)
            await driver.reset()
            await driver.send([session.stimulus.random_pattern()])


async def reset_at_any_moment(session: Session) -> None:
    """Cut busy traffic short after each number of clocks, or after a sample of them."""
    driver, rng, stimulus = session.driver, session.rng, session.stimulus
    pace = session.circuit.pace
    ours = 2 * (max(pace.longest_period, pace.latency) + pace.access_latency + pace.delay) + 12
    moments = range(max(ours, await _slowness(session)))
    for moment in rng.sample(moments, min(len(moments), session.patterns)):
        driver.pace("never", rng.choice(["never", "random"]))
        driver.offer(stimulus.random(4, accesses=rng.choice([0, 0.9])))
        await driver.wait(moment)
        await driver.reset(rng.choice([1, 1, 1, 3]))
        if rng.random() < 0.3:
            # Again, while the weights are being restored.
            await driver.wait(rng.randint(1, pace.reset_cycles + 1))
            await driver.reset()
        driver.pace()
        check = list(stimulus.read_back(4))
        await driver.send(check[:: rng.choice([1, -1])])
    # The end of restoring passes through registers of its own, which a reset must clear too.
    for moment in range(pace.reset_cycles)[-min(_END_OF_RESTORING, session.patterns) :]:
        await driver.reset()
        await driver.wait(moment)
        await driver.reset()
        await driver.send(stimulus.read_back(2))


def _fillable(circuit: Circuit, lacks: frozenset[str]) -> list[str]:
    return [s.name for s in circuit.interface if s.is_input and can_fill(s.name, lacks)]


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
    driver.stalls[SINKS[source]] = stalls.always()
    settled = max(session.circuit.pace.longest_period + 10, slowness)
    stalled_for = offered = 0
    while stalled_for < settled and offered < _DEEPEST_QUEUE:
        if driver.has_sent():
            driver.offer([make() for _ in range(3)])
            offered += 3
        await driver.wait()
        stalled_for = stalled_for + 1 if source in driver.monitor.stalled else 0
