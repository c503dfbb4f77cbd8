"""Proofs that each entry learns as if it were alone, and faults that they must refute."""

import pytest

from adaline_hdl.schedules import delayed_entries
from adaline_hdl.sources import delay_line
from adaline_hdl.stores import weight_ram
from adaline_sim.circuits.bank import BankCircuit
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.circuits.combiner.circuit import CombinerVariants
from adaline_sim.circuits.in_turn import InTurnCircuit
from adaline_sim.circuits.table import TableCircuit
from adaline_sim.proofs.isolation import prove_isolation
from tests.sim.combiner.test_proofs import tiny
from tests.sim.families.entries import forgets_the_first
from tests.sim.networks.test_proofs import bank, table

long = pytest.mark.long


def in_turn(circuit, entries=2, entry=1):
    return prove_isolation(InTurnCircuit(circuit, entries, tag_bits=1), circuit, entry)


def delayed(entries=2, entry=0):
    circuit = TableCircuit(table(entries, delay=2, stages=1))
    return prove_isolation(circuit, circuit.first, entry)


@pytest.mark.parametrize(
    ("make", "entries", "entry"),
    [
        pytest.param(lambda: CombinerCircuit(tiny("lms")), 2, 1, id="filter"),
        pytest.param(lambda: CombinerCircuit(tiny("nlms")), 3, 0, id="three", marks=long),
        pytest.param(lambda: CombinerCircuit(tiny("lms", lag=5)), 2, 1, id="ring", marks=long),
        pytest.param(lambda: BankCircuit(bank()), 2, 1, id="bank", marks=long),
    ],
)
def test_an_entry_learns_as_if_it_were_alone(make, entries, entry):
    assert in_turn(make(), entries, entry) == "equivalent"


@long
def test_so_it_does_when_its_registers_are_swapped_in_several_words(monkeypatch):
    """As a folded filter's are, whose own proof would take too long."""
    monkeypatch.setattr(CombinerVariants, "swapped_words", 4)
    assert in_turn(CombinerCircuit(tiny("lms"))) == "equivalent"


@pytest.mark.parametrize("entries", [2, pytest.param(3, marks=long)])
def test_an_entry_of_a_delayed_table_learns_as_a_delayed_element_does(entries):
    assert delayed(entries) == "equivalent"


def test_a_register_that_the_entries_share_is_refuted(monkeypatch):
    monkeypatch.setattr(delay_line, "lasting", forgets_the_first)
    assert in_turn(CombinerCircuit(tiny("lms"))) == "differs"


@long
def test_a_memory_that_the_entries_share_is_refuted(monkeypatch):
    plain = weight_ram.LastingMemory.__base__
    monkeypatch.setattr(weight_ram.LastingMemory, "elaborate", plain.elaborate)
    assert in_turn(BankCircuit(bank())) == "differs"


def test_an_update_of_the_wrong_entry_is_refuted(monkeypatch):
    monkeypatch.setattr(delayed_entries.DelayedEntries, "_next_late_entry", lambda _, m, now: now)
    assert delayed() == "differs"
