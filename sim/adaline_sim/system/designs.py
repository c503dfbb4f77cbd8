# amaranth: UnusedElaboratable=no
"""What goes into a bitstream, and how a host recognises it."""

import json
import zlib
from dataclasses import replace

from adaline_hdl.fpga.boards import Board
from adaline_hdl.ports.bridge import SerialPeripheral
from adaline_hdl.ports.uart import divisor_for
from adaline_model.choices import Choices
from adaline_model.peripheral.description import Description
from adaline_model.peripheral.registers import Feature
from adaline_model.support.wording import counted
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.build import Build
from adaline_sim.circuits.choice import Saved

# With no data to size by, an element gets weights wide enough for `lms` on large sets as well.
GENERAL_WEIGHT_BITS = 24


def board_circuit(
    board: Board,
    saved: Saved | None = None,
    inputs: int | None = None,
    choices: Choices = Choices(),
    *,
    entries: int | None = None,
    zero_weights: bool = False,
) -> Circuit:
    """What `synth --board` builds: anything `saved`, or an untrained element or filter."""
    if saved is None and inputs is not None and choices.weight_bits is None:
        choices = replace(choices, weight_bits=GENERAL_WEIGHT_BITS)
    build = Build(inputs=inputs, choices=choices, entries=entries, zero_weights=zero_weights)
    circuit = build.circuit(saved)
    return rescheduled(circuit, choices.lanes or usual_lanes(board, circuit))


def usual_lanes(board: Board, circuit: Circuit) -> int:
    parameters = circuit.sheet.facts().get("parameters", {})
    if parameters.get("complex_samples"):
        # A complex weight takes two lanes, and three multipliers.
        return 2 * max(board.sample_lanes // 3, 1)
    return board.sample_lanes if parameters.get("input_bits") else board.lanes


def rescheduled(circuit: Circuit, lanes: int, stages: int | None = None) -> Circuit:
    """`circuit` as a board has it. It learns the same weights. One that is fixed stays as it is."""
    if not circuit.STEP:
        return circuit
    parameters = circuit.sheet.facts()["parameters"]
    # A delay needs every lane.
    choices = Choices() if parameters.get("delay") else Choices(lanes=lanes)
    if stages != parameters.get("stages", 0):
        choices = replace(choices, stages=stages)
    if parameters.get("answers_by_sign"):
        # The host has the sum, and takes its sign. So one bitstream serves either way.
        choices = replace(choices, dead_zone=parameters["dead_zone"])
    return circuit.changed(choices)


def serial_design(
    circuit: Circuit, board: Board, baud: int, capacity: int | None = None
) -> SerialPeripheral:
    """`circuit` gives the weights and settings after reset. None is the board's usual capacity."""
    divisor = divisor_for(board.clock_hz, baud)
    least = circuit.peripheral(1)
    if not circuit.STEP:
        capacity = 0
    elif capacity is None:
        capacity = board.capacity(least.description)
    design = design_of(circuit, least.description)
    described = replace(least.description, capacity=capacity, design=design)
    return SerialPeripheral(least.described_as(described), divisor)


def design_of(circuit: Circuit, described: Description) -> int:
    """The value of DESIGN: a CRC-32 of the circuit's shape, and of the parameters built in.

    Those that are 0 do not count, so a bitstream outlasts the coming of a new parameter. Fixed
    weights are built in too, so for those it is the CRC of the whole circuit's Verilog.
    """
    if not circuit.STEP:
        return zlib.crc32(circuit.verilog().encode())
    facts, in_registers = circuit.sheet.facts(), [register.key for register in described.settings]
    built_in = {
        name: value
        for name, value in facts["parameters"].items()
        if value and name not in in_registers
    }
    shape = [circuit.NOUN, facts["inputs"], [len(row) for row in circuit.weight_rows]]
    return zlib.crc32(json.dumps([shape, built_in], sort_keys=True).encode())


def held_words(described: Description) -> str:
    """What the registers tell of the circuit behind them."""
    words = [counted(described.inputs, "input")]
    if described.has(Feature.SAMPLES):
        if described.inputs == 1 and described.weight_count:
            words.append(counted(described.weight_count, "weight"))
        words.append(f"{described.input_bits}-bit samples")
    if described.hidden:
        words.append(counted(described.hidden, "hidden element"))
    if described.has(Feature.FIXED):
        return ", ".join([*words, "fixed weights"])
    if described.classes:
        words.append(f"{described.classes} classes")
    if described.has(Feature.ENTRIES):
        words.append(f"{described.entries:,} entries")
    words += [f"{described.weight_bits}-bit weights", counted(described.lanes, "lane")]
    return ", ".join(words)
