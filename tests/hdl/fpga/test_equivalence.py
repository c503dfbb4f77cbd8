"""The printed Verilog against Amaranth's own netlist. These need ABC."""

import re

import pytest

from adaline_hdl.export.axi_stream import wrap_core
from adaline_hdl.export.printing.expressions import Expressions
from adaline_hdl.export.printing.statements import Body
from adaline_hdl.export.verilog import to_verilog
from adaline_hdl.fpga.equivalence import prove_printed
from adaline_hdl.ports.bus_ports import Axi4LitePeripheral
from adaline_hdl.ports.tiny_tapeout import NarrowPort
from adaline_model.choices import Choices
from adaline_model.errors import ToolError
from adaline_sim.circuits.build import Build
from adaline_sim.circuits.choice import load_circuit
from tests.hdl.fpga.circuits import learning, saved
from tests.sim.networks.samples import table_of
from tests.support import adaline

pytestmark = pytest.mark.long


def trained(folder, *command):
    adaline(*command, "--engine", "model", "--out", folder)
    return load_circuit(folder)


CIRCUITS = {
    "parallel": lambda _: learning(16, weight_bits=12, rule="lms"),
    "pipelined": lambda _: learning(32, weight_bits=8, rule="increment", stages=4),
    "setting-ports": lambda _: learning(16, weight_bits=12).variants.with_setting_ports(),
    "folded": lambda _: learning(250, weight_bits=12, rule="gated", lanes=8, stages=3),
    "quadratic": lambda _: learning(8, weight_bits=10, quadratic=True, lanes=4),
    "constant": lambda _: learning(64, weight_bits=8, stages=3).variants.constant(),
    "bank": lambda folder: trained(folder, "run", "iris", "--multiclass", "--epochs", 5),
    "network": lambda folder: trained(folder, "network", "iris", "--positive", "versicolor"),
    "delayed": lambda _: learning(16, weight_bits=12, rule="lms", delay=7),
    "table": lambda _: Build(inputs=16, choices=Choices(weight_bits=8), entries=64).circuit(),
    "delayed-table": lambda _: table_of(3, inputs=2, delay=2),
    "channels": lambda _: Build(choices=Choices(taps=6, lanes=2, paths=2), entries=3).circuit(),
    "madaline": lambda folder: trained(folder, "run", "iris", "--hidden", 16, "--epochs", 3),
    "filter": lambda _: Build(choices=Choices(taps=16, lanes=4)).circuit(),
    "delayed-filter": lambda _: Build(choices=Choices(taps=4, delay=11, input_bits=6)).circuit(),
    "gaussian": lambda folder: trained(folder, "bayes", "iris"),
}


def proved(circuit):
    return prove_printed(wrap_core(circuit.gates()), circuit.files()["adaline.v"], "adaline")


@pytest.mark.parametrize("kind", CIRCUITS)
def test_the_export_of_each_kind_is_its_design(kind, tmp_path):
    assert proved(CIRCUITS[kind](tmp_path)) == "equivalent"


@pytest.mark.parametrize(
    "wrapped",
    [lambda core: Axi4LitePeripheral(core.peripheral(32)), lambda core: NarrowPort(core.gates())],
    ids=["axi4-lite", "tiny-tapeout"],
)
def test_a_core_behind_other_ports_is_its_design(wrapped):
    core = learning(16, weight_bits=8)
    assert prove_printed(wrapped(core), to_verilog(wrapped(core), "top"), "top") == "equivalent"


def plant(monkeypatch, printer, method, right, wrong):
    sound = getattr(printer, method)
    monkeypatch.setattr(printer, method, lambda *given: sound(*given).replace(right, wrong))


@pytest.mark.parametrize(
    ("right", "wrong", "circuit"),
    [
        ("$signed", "$unsigned", lambda: saved("gaussian")),
        (" == ", " >= ", lambda: learning(16, weight_bits=12, rule="lms")),
    ],
    ids=["signedness", "comparison"],
)
def test_a_fault_in_the_printer_is_caught(monkeypatch, right, wrong, circuit):
    plant(monkeypatch, Expressions, "formula", right, wrong)
    assert proved(circuit()) == "differs"


def test_a_wrong_clock_edge_is_not_overlooked(monkeypatch):
    plant(monkeypatch, Body, "_edge", "posedge", "negedge")
    with pytest.raises(ToolError, match="yosys failed"):
        proved(learning(2, weight_bits=3))


def test_a_reset_that_waits_for_the_clock_is_not_overlooked():
    core = learning(4, weight_bits=4)
    printed = to_verilog(NarrowPort(core.gates()), "top")
    synchronous, count = re.subn(r"(posedge \w+)(,| or) posedge \w+", r"\1", printed)
    assert count
    assert prove_printed(NarrowPort(core.gates()), synchronous, "top") == "differs"
