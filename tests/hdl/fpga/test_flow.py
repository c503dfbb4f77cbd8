import itertools
import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.fpga.devices import DEVICES, ICE40, PLACED_DEVICES, device_named
from adaline_hdl.fpga.flow import (
    DoesNotFit,
    Measurement,
    check_fit,
    measure,
    placer_for,
    synthesise,
)
from adaline_hdl.fpga.harness import Design
from adaline_hdl.fpga.mending import timeable, untied
from adaline_hdl.fpga.report import Figures, read_report
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_model.errors import InputError
from tests.support import TINY_LIBRARY


class Copies(wiring.Component):
    """Registers that a harness could absorb, and outputs that would cancel in an XOR."""

    a: In(8)
    y: Out(60)

    def elaborate(self, platform):
        m = Module()
        m.d.sync += self.y.eq(self.a[:4].replicate(15) + self.a[4:])
        return m


def test_the_ports_of_a_design_size_its_harness():
    design = Design.of(Copies())
    assert (design.inputs, design.outputs, design.clocked) == ({"rst": 1, "a": 8}, {"y": 60}, True)
    assert design.harness_cells == 20


@pytest.mark.long
@pytest.mark.parametrize("device", PLACED_DEVICES.values(), ids=PLACED_DEVICES)
def test_the_harness_lets_nothing_be_optimised_away(device):
    source = """
    module copies (input clk, input [15:0] a, output [31:0] y);
        reg [15:0] held;
        always @(posedge clk) held <= a;
        assign y = {held, held};
    endmodule"""
    design = Design.of_verilog({"copies.v": source}, "copies")
    measured = measure(design, device, toolchain=Toolchain(yowasp_only=True))
    assert [n for cell, n in measured.netlist.cells.items() if cell not in ("VCC", "GND")] == [16]
    used = json.loads(measured.median.files[0].read_text())["utilization"]
    assert used[device.family.router.cell]["available"] == device.logic_cells
    assert used[device.family.router.ram]["available"] == device.block_rams
    if device.family.router is ICE40.router:
        # nextpnr may add a cell for each constant.
        assert 32 <= measured.median.logic_cells <= 34
    else:
        assert (used.get("TRELLIS_FF") or used["DFF"])["used"] == 32


def test_a_report_gives_the_slowest_clock_and_its_path(tmp_path):
    def path(clock, *steps):
        hops = [
            {"type": kind, "delay": delay, "from": {"cell": source}, "to": {"cell": sink}}
            for kind, delay, source, sink in steps
        ]
        return {"from": f"posedge {clock}", "to": f"posedge {clock}", "path": hops}

    ram, lut, end = "measured.ram.0.3_RAM", "measured.x_SB_LUT4_O_LC", "measured.w3_SB_DFF_Q_D_LC"
    steps = [
        ("clk-to-q", 0.5, ram, ram),
        ("routing", 3.0, ram, lut),
        ("logic", 0.25, lut, lut),
        ("routing", 4.0, lut, end),
    ]
    report = {
        "fmax": {"fast": {"achieved": 300.0}, "slow": {"achieved": 129.032}},
        "critical_paths": [path("fast", ("logic", 3.0, lut, lut)), path("slow", *steps)],
        "utilization": {"ICESTORM_LC": {"used": 70}, "ICESTORM_RAM": {"used": 2}},
    }
    (tmp_path / "report.json").write_text(json.dumps(report))
    found = read_report(tmp_path / "report.json", ICE40.router)
    assert (found.logic_cells, found.block_rams, found.fmax_mhz) == (70, 2, 129.03)
    assert str(found.critical_path) == "from ram to w3, 0.8 ns of logic and 7.0 ns of routing"


@pytest.mark.parametrize("table", [0x6996, 0x1234, 0xBEEF])
def test_untying_keeps_the_function_of_a_lut(table):
    def netlist(*nets):
        pins = {f"I{pin}": [net] for pin, net in enumerate(nets)}
        lut = {"type": "SB_LUT4", "parameters": {"LUT_INIT": f"{table:016b}"}, "connections": pins}
        return json.dumps({"modules": {"top": {"cells": {"lut": lut}}}})

    assert untied(netlist(2, 3, 4, 5)) == netlist(2, 3, 4, 5)
    lut = json.loads(untied(netlist(2, 3, 3, 5)))["modules"]["top"]["cells"]["lut"]
    assert list(lut["connections"].values()) == [[2], ["0"], [3], [5]]
    changed = int(lut["parameters"]["LUT_INIT"], 2)
    for a, b, c in itertools.product((0, 1), repeat=3):
        assert changed >> a + 4 * b + 8 * c & 1 == table >> a + 6 * b + 8 * c & 1


def test_each_gowin_flip_flop_gets_a_lut4_of_its_own_with_the_same_function():
    cells = {
        "lut": {"type": "LUT2", "parameters": {"INIT": "0010"}, "connections": {"F": [4]}},
        **{name: {"type": "DFFE", "connections": {"D": [4]}} for name in ("first", "second")},
    }
    module = {"cells": cells, "netnames": {"all": {"bits": [2, "0", 7, 4]}}}
    mended = json.loads(timeable(json.dumps({"modules": {"top": module}})))
    lut, first, second, through = mended["modules"]["top"]["cells"].values()
    assert (lut["type"], int(lut["parameters"]["INIT"], 2)) == ("LUT4", 0x2222)
    assert (first["connections"], second["connections"]) == ({"D": [4]}, {"D": [8]})
    assert int(through["parameters"]["INIT"], 2) == 0xAAAA
    assert through["connections"] == {"I0": [4], "F": [8]}


def test_what_ran_out_is_read_from_the_log():
    log = "Info: \t  ICESTORM_LC:  900/ 5280  17%\nInfo: \t ICESTORM_RAM:  {}/   30  100%\n"
    check_fit(log.format(30), DEVICES["up5k"], ICE40.router)
    with pytest.raises(DoesNotFit, match="UP5K: it needs at least 31 block RAMs, and there are 30"):
        check_fit(log.format(31), DEVICES["up5k"], ICE40.router)


@pytest.mark.parametrize(("rates", "median"), [([7], 7), ([9, 7], 7), ([9, 5, 7], 7)])
def test_the_median_is_never_flattering(rates, median):
    rest = dict(logic_cells=1, block_rams=0)
    placements = tuple(Figures(fmax_mhz=rate, **rest) for rate in rates)
    others = dict(device=None, netlist=None, seeds=(), harness_cells=0, versions={})
    assert Measurement(placements=placements, **others).median.fmax_mhz == median


def test_an_unknown_device_gets_the_list():
    with pytest.raises(InputError, match="one of up5k, hx8k, ecp5"):
        device_named("hx1k")


# One register holds both products.
PRODUCTS = Design.of_verilog(
    {
        "products.v": """
        module products (input clk, input [11:0] a, input [11:0] b, output reg [47:0] y);
            always @(posedge clk) y <= {{12'd0, a} * b, {12'd0, a} * a};
        endmodule"""
    },
    "products",
)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "multipliers", "untimed"),
    [
        ("up5k", 2, True),
        ("hx8k", 0, False),
        ("ecp5", 2, False),
        ("gw1nr9", 2, True),
        ("xc7", 2, False),
    ],
)
def test_products_go_into_multipliers_where_there_are_any(name, multipliers, untimed):
    measured = measure(PRODUCTS, DEVICES[name])
    assert (measured.netlist.multipliers, bool(measured.netlist.untimed)) == (multipliers, untimed)


@pytest.mark.long
def test_with_too_few_multipliers_products_go_into_logic():
    netlist = synthesise(PRODUCTS, replace(DEVICES["up5k"], multipliers=1), Toolchain())
    assert netlist.multipliers == 0
    assert netlist.cells["SB_LUT4"] > 200


@pytest.mark.long
def test_opensta_adds_up_the_delays_of_the_library():
    source = """
    module one_gate (input clk, input [1:0] a, output reg y);
        reg [1:0] held;
        always @(posedge clk) {y, held} <= {~&held, a};
    endmodule"""
    design = Design.of_verilog({"one_gate.v": source}, "one_gate")
    figures = measure(design, device_named("asic", TINY_LIBRARY)).median
    assert (figures.area_um2, figures.fmax_mhz) == (3 * 20 + 4, 2500)
    assert str(figures.critical_path) == "from held to y, 0.4 ns of logic"


@pytest.mark.long
@pytest.mark.parametrize("device", PLACED_DEVICES.values(), ids=PLACED_DEVICES)
def test_a_path_is_timed_through_narrow_luts(device):
    source = """
    module flip (input a, output y); assign y = !a; endmodule
    module chain (input clk, input a, output reg y);
        wire [12:0] link;
        assign link[0] = a;
        genvar i;
        for (i = 0; i < 12; i = i + 1) (* keep_hierarchy *) flip each (link[i], link[i + 1]);
        reg [1:0] both;
        always @(posedge clk) {y, both} <= {^both, link[12], a};
    endmodule"""
    path = measure(Design.of_verilog({"chain.v": source}, "chain"), device).median.critical_path
    assert path.logic_ns > 12 * 0.15


@pytest.mark.parametrize(
    ("cell", "version", "placer"),
    [
        ("MULT18X18D", "0.11.1", "static"),
        ("DP16KD", "0.9-23-g1a2b3c4", "static"),
        ("MULT18X18D", "0.4-1+b1", None),
        ("MULT18X18D", "1a2b3c4", None),
        ("LUT4", "0.11.1", None),
    ],
)
def test_only_a_recent_nextpnr_is_asked_for_its_static_placer(cell, version, placer):
    netlist = SimpleNamespace(cells={cell: 1})
    assert placer_for(netlist, DEVICES["ecp5"].family.router, version) == placer
