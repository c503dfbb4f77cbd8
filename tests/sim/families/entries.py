"""Entries that take turns on a filter, a bank or a MADALINE, and a table with a delay."""

from adaline_hdl.blocks import energy, referee
from adaline_hdl.sources import alignment, delay_line
from adaline_hdl.stores import sample_registers, two_path_memory, two_path_registers
from adaline_model import Choices, EntryTable
from adaline_model.layers.bank import Bank
from adaline_sim.circuits.bank import BankCircuit
from adaline_sim.circuits.build import Build
from adaline_sim.circuits.in_turn import InTurnCircuit
from adaline_sim.circuits.table import TableCircuit
from tests.sim.benches import planted, small_equalisers
from tests.sim.benches.small import GATED, LMS, like, madaline, nlms_filter, row
from tests.sim.families import kernels, two_paths


def in_turn(circuit, entries=3):
    return InTurnCircuit(circuit, entries, tag_bits=2)


def delayed_table(entries=3, settings=GATED, **shape):
    return TableCircuit(
        EntryTable(**like(entries, settings, **{"stages": 1, "delay": 3} | shape), tag_bits=2)
    )


KINDS = {
    "channels": lambda: in_turn(nlms_filter(lanes=2, input_delay=5, lag=1)),
    "two_path_channels": lambda: in_turn(two_paths.small(), 2),
    "parallel_channels": lambda: in_turn(two_paths.small(lanes=3)),
    "equaliser_channels": lambda: in_turn(small_equalisers.ring(), 4),
    "delayed_table": delayed_table,
    "kernels_in_turn": lambda: in_turn(kernels.kernels(lanes=3)),
}


def forgets_the_first(m, platform, first, *rest, right=energy.lasting):
    right(m, platform, *rest)


def forgets_the_last(m, platform, *registers, right=energy.lasting):
    right(m, platform, *registers[:-1])


def _shared_registers(*modules):
    return [
        (each, "lasting", fault)
        for each in modules
        for fault in (forgets_the_first, forgets_the_last)
    ]


# The line's other register shows only after a second reset, which the plain bench does not make.
_OLDEST_TERMS = (delay_line, "lasting", forgets_the_last)
_STEP = ["inner.combiner.settings.shift"]
FAULTS = {
    "channels": (
        _STEP,
        [*_shared_registers(energy, alignment), _OLDEST_TERMS, *planted.WEIGHT_CLAMPS],
    ),
    "two_path_channels": (_STEP, _shared_registers(referee, two_path_memory)),
    "parallel_channels": (_STEP, _shared_registers(sample_registers, two_path_registers, referee)),
    "equaliser_channels": (_STEP, [(delay_line, "lasting", forgets_the_first)]),
    "delayed_table": (["table.settings.dead_zone", "table.settings.target"], planted.WEIGHT_CLAMPS),
    "kernels_in_turn": (["inner.madaline.rule.window"], planted.WEIGHT_CLAMPS),
}
LONG = {
    name: "`channels` and `table` have most of their stimulus"
    for name in KINDS
    if name != "channels"
}


def untrained(entries, **choices):
    return Build(choices=Choices(**choices), entries=entries).circuit()


SIZES = {
    "many channels": lambda: untrained(1000, taps=4),
    "banks in turn": lambda: in_turn(BankCircuit(Bank(**like(3, LMS, lanes=3))), 5),
    "large delayed table": lambda: Build(
        inputs=12, choices=Choices(delay=6), entries=300
    ).circuit(),
    "rows in turn": lambda: in_turn(row("gated", lanes=2)),
}
LARGE = {
    "channels of two paths": lambda: untrained(8, taps=128, paths=2, input_delay=40),
    "channels with ports": lambda: untrained(6, taps=5).variants.with_setting_ports(),
}
MUTATED = {"delayed_table": lambda: delayed_table(inputs=3, weight_bits=3, delay=2)}
ON_A_BUS = {
    "delayed table": delayed_table,
    "channels": KINDS["channels"],
    "banks in turn": SIZES["banks in turn"],
    "madalines in turn": lambda: in_turn(madaline(), 2),
}
