"""Work for a peripheral behind any `Bus`, with the right answers."""

import random
from collections import Counter
from itertools import product

import numpy as np

from adaline_model.golden import GoldenModel
from adaline_model.parameters import Settings, weight_range
from adaline_model.patterns import PatternSet
from adaline_model.peripheral import registers as reg
from adaline_model.peripheral.bus import BusAccess, Refused
from adaline_model.peripheral.driver import Driver
from adaline_model.peripheral.registers import WORD_MASK, Action

GATED = Settings(rule="gated", dead_zone=2, target=9, shift=2)
LMS = Settings(rule="lms", dead_zone=1, target=30, shift=4)


def separable_set(inputs, rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.choice([-1, 1], (rows, inputs))
    return PatternSet(x, np.where(x @ rng.normal(size=inputs) > 0.1, 1, -1))


def command(action, label=0):
    return BusAccess(reg.COMMAND.address, reg.COMMAND.pack(action=action, label=label))


def outcome(bus, access):
    """The words read, or why the access was refused."""
    try:
        return bus.transact([access])
    except Refused as refused:
        return refused.reason


def snapshot(bus):
    """Everything that can be read of an idle peripheral."""
    driver = Driver(bus)
    readable = [r for r in driver.description.registers if "R" in r.access]
    words = bus.transact(
        [BusAccess(a) for r in readable for a in (r.address, r.high)[: 1 + r.wide]]
    )
    choosers = [r.address for r in (reg.WEIGHT_INDEX, reg.ELEMENT, reg.ENTRY) if r in readable]
    chosen = bus.transact(list(map(BusAccess, choosers)))
    each = []
    for entry, element in product(range(driver.entries), range(driver.elements)):
        if driver.entries > 1:
            driver.select_entry(entry)
        if driver.elements > 1:
            driver.select(element)
        each.append((driver.read_weights(), driver.latest()))
    bus.transact(list(map(BusAccess, choosers, chosen)))
    return words, each


def train_like_the_golden_model(driver, patterns, settings, epochs):
    """Each way of training, from zero weights."""
    golden = GoldenModel(driver.geometry, settings)
    driver.configure(settings)
    assert driver.settings() == settings
    x, label = patterns.x[0], int(patterns.labels[0])
    assert driver.train(x, label) == golden.step(x, label)
    training = driver.run(epochs, driver.load(patterns))
    assert training == golden.train(patterns, epochs)
    assert training.updates
    assert driver.read_weights() == golden.weights
    assert driver.recognise(x) == golden.step(x)


def random_accesses(described, seed):
    """Endless traffic, much of it at or just past what is legal."""
    rng = random.Random(seed)
    low, high = weight_range(described.weight_bits or 2)
    top, elements, count = 2**described.level_bits, described.elements, described.weight_count
    edges = {
        reg.RULE: [0, 1, 2, 3, 2**31 + 1],
        reg.SHIFT: [0, 1, 2, 3, 4, 60, 61, 66],
        reg.DEAD_ZONE: [0, 1, 2, 3, 9, top // 2, top - 2, top - 1, top, top + 1],
        reg.TARGET: [0, 1, 2, 3, 9, high, top // 2, top - 1, top, top + 9],
        reg.INTERRUPT_ENABLE: [0, 1, 1, 1, 2],
        reg.INTERRUPT_PENDING: [0, 0, 1, 3],
        reg.EPOCH_LIMIT: [0, 1, 2, 3],
        reg.WEIGHT_INDEX: [*range(count + 1), 2 ** (count - 1).bit_length(), WORD_MASK],
        reg.WEIGHT: [low - 1, low, -1, 0, 1, high, high + 1, 2**described.weight_bits],
    }
    if reg.FLOW in described.registers:
        edges[reg.FLOW] = range(5)
    if elements > 1:
        edges |= dict.fromkeys((reg.ELEMENT, reg.LABEL), (*range(elements + 1), 2**31))
    if described.entries > 1:
        edges[reg.ENTRY] = (*range(described.entries + 1), 2**31)
    weights = {"TRAIN": 8, "STORE": 8, "RECOGNISE": 3, "RUN": 4, "RESET": 0.3}
    readable = [r for r in reg.REGISTERS if "R" in r.access]
    while True:
        kind = rng.random()
        if kind < 0.3:
            register = rng.choice(list(edges))
            value = rng.choice(edges[register])
            if register.wide:
                yield BusAccess(reg.UPPER.address, value >> 32 & WORD_MASK)
            yield BusAccess(register.address, value & WORD_MASK)
            yield BusAccess(register.address)
        elif kind < 0.6:
            for word in range(described.pattern_words):
                yield BusAccess(reg.PATTERN.address + 4 * word, rng.getrandbits(32))
            (action,) = rng.choices(list(Action), [weights.get(a.name, 1) for a in Action])
            if elements > 1:
                yield BusAccess(reg.LABEL.address, rng.randrange(elements))
                yield BusAccess(reg.WINNER.address)
            yield command(action, rng.random() < (0.05 if described.classes else 0.5))
            shown = [reg.SUM, reg.DELTA, reg.VERDICT, reg.ERROR, reg.CHECKSUM]
            yield BusAccess(rng.choice(shown).address)
        elif kind < 0.8:
            register = rng.choice(readable)
            yield BusAccess(register.address + 4 * (register.wide and rng.getrandbits(1)))
        elif kind < 0.85:
            yield BusAccess(reg.COMMAND.address, rng.choice([0, 9, 15, 0x12, 0x202, 2**31 + 8]))
        else:
            register = rng.choice(reg.REGISTERS)
            past = reg.PATTERN.address + 4 * described.pattern_words
            aliased = register.address ^ 1 << rng.randrange(reg.ADDRESS_BITS)
            address = rng.choice([register.address, register.high, aliased, past])
            yield BusAccess(address, rng.choice([None, 1]))


def compare_traffic(bus, model, count, seed):
    """Both must answer alike, and end alike. Returns how often each refusal came."""
    seen = Counter()
    drivers = Driver(bus), Driver(model)
    traffic = random_accesses(model.description, seed)
    for number, access in zip(range(count), traffic, strict=False):
        wanted = outcome(model, access)
        assert outcome(bus, access) == wanted, f"access {number}: {access}"
        seen[reg.Refusal.NONE if isinstance(wanted, list) else wanted] += 1
        if access in (command(Action.RUN), command(Action.RUN, 1)):
            assert drivers[0].wait() == drivers[1].wait()
            assert drivers[0].counters() == drivers[1].counters()
        # The interrupt outlasts the response to a reset by a clock. A serial line has none.
        if hasattr(bus, "irq") and access not in (command(Action.RESET), command(Action.RESET, 1)):
            assert bus.irq == model.irq, f"access {number}: {access}"
    assert snapshot(bus) == snapshot(model)
    return seen
