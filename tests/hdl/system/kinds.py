"""A small circuit of each kind that a peripheral takes, with the model of that peripheral."""

from dataclasses import replace

from adaline_model.choices import Choices
from adaline_model.element import Element
from adaline_model.layers.entries import EntryTable
from adaline_model.peripheral import model
from adaline_model.sizing.filters.untrained import untrained_filter
from adaline_sim.circuits.bank import BankCircuit
from adaline_sim.circuits.combiner import CombinerCircuit
from adaline_sim.circuits.element import ElementCircuit
from adaline_sim.circuits.in_turn import InTurnCircuit
from adaline_sim.circuits.madaline import MadalineCircuit
from adaline_sim.circuits.table import TableCircuit
from tests.sim.benches.banks import bank_of
from tests.sim.benches.small import sample_bank, sample_madaline
from tests.sim.families import of_every_family
from tests.sim.networks.samples import small_madaline


def element(**choices):
    made = replace(Element.untrained(3, Choices(weight_bits=6, **choices)), weights=(1, -4, 3, -2))
    return ElementCircuit(made)


def adaptive_filter(**choices):
    made = untrained_filter(Choices(taps=3, input_bits=8, **choices))
    unit = 1 << made.geometry.point - 2
    return CombinerCircuit(replace(made, weights=(unit, -2 * unit, 3 * unit)))


def row_of_samples(**shape):
    made = adaptive_filter(rule="lms").combiner
    geometry = replace(made.geometry, tapped=False, inputs=2, input_point=5, lanes=2, **shape)
    scales = made.input_scales * 2
    return CombinerCircuit(replace(made, geometry=geometry, input_scales=scales))


def table(entries=3, **choices):
    return TableCircuit(EntryTable.of(element(**choices).element, entries, 4))


KINDS = {
    "element": element,
    "delayed element": lambda: element(delay=3),
    "bank": lambda: BankCircuit(bank_of(3, lanes=2)),
    "madaline": lambda: MadalineCircuit(small_madaline(3, 2, 3, lanes=2)),
    "bank on samples": sample_bank,
    "madaline on samples": sample_madaline,
    "table": table,
    "folded table": lambda: table(lanes=2, stages=1, rule="lms"),
    "filter": adaptive_filter,
    "folded filter": lambda: adaptive_filter(lanes=2, lag=1, input_delay=2),
    "delayed filter": lambda: adaptive_filter(delay=5, rule="lms"),
    "row": row_of_samples,
    "row with a wide output": lambda: row_of_samples(output_bits=40),
    **of_every_family("ON_A_BUS"),
}


def model_of(circuit, capacity):
    """These describe themselves, and know nothing of the streams' signature."""
    match circuit:
        case ElementCircuit(element=own):
            return model.ModelPeripheral(own.geometry, own.settings, own.weights, capacity=capacity)
        case BankCircuit():
            return model.ModelBankPeripheral(circuit.bank, capacity=capacity)
        case MadalineCircuit():
            return model.ModelMadalinePeripheral(circuit.madaline, capacity=capacity)
        case InTurnCircuit(inner=inner):
            one = model_of(inner, capacity)
            return model.ModelInTurnPeripheral(one, circuit.count, inner.variants.swapped_words)
        case TableCircuit():
            return model.ModelTablePeripheral(circuit.table, capacity=capacity)
    return model.ModelCombinerPeripheral(circuit.combiner, capacity=capacity)
