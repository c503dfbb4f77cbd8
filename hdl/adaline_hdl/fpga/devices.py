"""What designs are built for. The flow knows a family only by its record here."""

import gzip
import math
import re
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from adaline_hdl.fpga.mending import timeable, untied
from adaline_model.errors import InputError

LIBRARY = "library.lib"


@dataclass(frozen=True, kw_only=True)
class Router:
    """A family's nextpnr and its bitstream packer.

    `cell` and `ram` are nextpnr's names for a logic cell and a block RAM of `ram_bits`.
    `pin_options` read the file `pins`, which Amaranth writes with the suffix `pin_suffix`.
    `routed_option` writes what `packing` turns into the file `bitstream`. `mended` makes a
    JSON netlist fit to be read. No path is timed through a cell whose type begins as in `untimed`.
    A design with any of the `far_blocks`, which lie only in certain rows, is measured with the
    static placer. The default one leaves them far from their registers.
    """

    program: str
    cell: str
    ram: str
    ram_bits: int
    pin_suffix: str
    pin_options: tuple[str, ...]
    routed_option: str
    packing: tuple[str, ...]
    bitstream_suffix: str
    untimed: tuple[str, ...] = ()
    far_blocks: tuple[str, ...] = ()
    mended: Callable[[str], str] = str


@dataclass(frozen=True, kw_only=True)
class Family:
    """`synthesis` is a Yosys script for `{top}`, and `models` one that reads what the cells do.

    `logic_only` is a synthesis that leaves the hard multipliers alone. `multipliers`, `rams` and
    `luts` say how much of each a type of cell takes; the last two are needed only with no `router`.
    """

    synthesis: str
    models: str
    router: Router | None = None
    logic_only: str = ""
    multipliers: Mapping[str, float] = field(default_factory=dict)
    rams: Mapping[str, float] = field(default_factory=dict)
    luts: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Device:
    """`options` choose the part in nextpnr, and `pins` holds the harness where nextpnr will not
    choose pins itself. `library` is the text of a Liberty file. What has no limit is infinite.
    """

    name: str
    title: str
    family: Family
    options: tuple[str, ...] = ()
    pins: str = ""
    # nextpnr puts a design between its pins, and multipliers lie only in certain rows.
    pins_by_multipliers: str = ""
    library: str = field(default="", repr=False)
    logic_cells: float = math.inf
    block_rams: float = math.inf
    multipliers: float = math.inf


ICE40 = Family(
    # Not `-dsp`: Yosys 0.71 then loses a register between multipliers, unless it is marked `keep`.
    synthesis="synth_ice40 -top {top} -run :coarse; opt_expr; opt_clean; wreduce t:$mul; "
    "techmap -map +/mul2dsp.v -map +/ice40/dsp_map.v -D DSP_NAME=$__MUL16X16 -D DSP_Y_MINWIDTH=11 "
    "-D DSP_A_MAXWIDTH=16 -D DSP_B_MAXWIDTH=16 -D DSP_A_MINWIDTH=2 -D DSP_B_MINWIDTH=2; "
    "chtype -set $mul t:$__soft_mul; synth_ice40 -top {top} -run coarse:",
    logic_only="synth_ice40 -top {top}",
    models="read_verilog -defer -DNO_ICE40_DEFAULT_ASSIGNMENTS +/ice40/cells_sim.v",
    multipliers={"SB_MAC16": 1},
    router=Router(
        program="nextpnr-ice40",
        cell="ICESTORM_LC",
        ram="ICESTORM_RAM",
        ram_bits=4096,
        pin_suffix=".pcf",
        pin_options=("--pcf", "pins"),
        routed_option="--asc",
        packing=("icepack", "routed", "bitstream"),
        bitstream_suffix=".bin",
        mended=untied,
        untimed=("SB_MAC16",),
    ),
)
# These parts also have four large single-port RAMs. Yosys would sooner spend all the small ones.
_INTO_A_LARGE_RAM = 'setattr -set ram_style "huge" a:deep_and_narrow; '
_LARGE_RAM = """\
module SB_SPRAM256KA (
    input CLOCK, CHIPSELECT, WREN, STANDBY, SLEEP, POWEROFF,
    input [13:0] ADDRESS, input [3:0] MASKWREN, input [15:0] DATAIN, output reg [15:0] DATAOUT
);
    reg [15:0] words [0:16383];
    wire works = CHIPSELECT && POWEROFF && !STANDBY && !SLEEP;
    integer nibble;
    always @(posedge CLOCK) if (works) begin
        for (nibble = 0; nibble < 4; nibble = nibble + 1)
            if (WREN && MASKWREN[nibble])
                words[ADDRESS][4 * nibble +: 4] <= DATAIN[4 * nibble +: 4];
        // A write leaves the output undefined.
        DATAOUT <= WREN ? 16'bx : words[ADDRESS];
    end
endmodule
"""
ICE40_ULTRA_PLUS = replace(
    ICE40,
    synthesis=_INTO_A_LARGE_RAM + ICE40.synthesis.replace("synth_ice40", "synth_ice40 -spram"),
    logic_only=_INTO_A_LARGE_RAM + "synth_ice40 -spram -top {top}",
    # Yosys's model erases every word at power-off, and so becomes too many registers to read.
    models=f"{ICE40.models}\nread_verilog -defer -overwrite <<END\n{_LARGE_RAM}END",
)
ECP5 = Family(
    synthesis="synth_ecp5 -top {top}",
    logic_only="synth_ecp5 -nodsp -top {top}",
    models="read_verilog -defer +/ecp5/cells_sim.v",
    multipliers={"MULT18X18D": 1},
    router=Router(
        program="nextpnr-ecp5",
        cell="TRELLIS_COMB",
        ram="DP16KD",
        ram_bits=18432,
        pin_suffix=".lpf",
        pin_options=("--lpf", "pins"),
        routed_option="--textcfg",
        packing=("ecppack", "--compress", "routed", "bitstream"),
        bitstream_suffix=".bit",
        far_blocks=("MULT18X18D", "DP16KD"),
    ),
)
GOWIN = Family(
    synthesis="synth_gowin -nowidelut -top {top}",
    logic_only="synth_gowin -nowidelut -nodsp -top {top}",
    models="read_verilog -defer +/gowin/cells_sim.v",
    multipliers={"MULT9X9": 0.5, "MULT18X18": 1, "MULT36X36": 4},
    router=Router(
        program="nextpnr-himbaechel-gowin",
        cell="LUT4",
        ram="BSRAM",
        ram_bits=18432,
        pin_suffix=".cst",
        pin_options=("--vopt", "cst=pins"),
        routed_option="--write",
        packing=("gowin_pack", "--device", "GW1N-9C", "--output", "bitstream", "routed"),
        bitstream_suffix=".fs",
        mended=timeable,
        untimed=("MULT", "DP"),
    ),
)
XILINX = Family(
    synthesis="synth_xilinx -family xc7 -flatten -noiopad -noclkbuf -top {top}",
    models="read_verilog -defer +/xilinx/cells_sim.v",
    multipliers={"DSP48E1": 1},
    rams={"RAMB18E1": 1, "RAMB36E1": 2},
    luts={
        **{f"LUT{inputs}": 1 for inputs in range(1, 7)},
        **dict.fromkeys(("INV", "SRL16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), 1),
        **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), 2),
        **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), 4),
    },
)
STANDARD_CELLS = Family(
    # A chip's registers have no power-on values, so synthesis must not rely on any.
    synthesis="hierarchy -top {top}; proc; setattr -unset init w:*; synth -flatten -top {top}; "
    f"splitnets; rename -wire t:$_*DFF*; dfflibmap -liberty {LIBRARY}; abc -liberty {LIBRARY}; "
    "opt_clean -purge",
    models=f"read_liberty -ignore_miss_func {LIBRARY}",
)

DEVICES = {
    device.name: device
    for device in (
        Device(
            name="up5k",
            title="iCE40 UP5K",
            family=ICE40_ULTRA_PLUS,
            options=("--up5k", "--package", "sg48"),
            logic_cells=5280,
            block_rams=30,
            multipliers=8,
        ),
        Device(
            name="hx8k",
            title="iCE40 HX8K",
            family=ICE40,
            options=("--hx8k", "--package", "ct256"),
            logic_cells=7680,
            block_rams=32,
            multipliers=0,
        ),
        Device(
            name="ecp5",
            title="ECP5 LFE5U-85F",
            family=ECP5,
            options=("--85k", "--package", "CABGA381"),
            pins_by_multipliers='LOCATE COMP "clock" SITE "G2";\n'
            'LOCATE COMP "serial_in" SITE "F5";\nLOCATE COMP "serial_out" SITE "H18";\n',
            logic_cells=83640,
            block_rams=208,
            multipliers=156,
        ),
        Device(
            name="gw1nr9",
            title="Gowin GW1NR-9",
            family=GOWIN,
            options=("--device", "GW1NR-LV9QN88PC6/I5", "--vopt", "family=GW1N-9C"),
            pins='IO_LOC "clock" 52;\nIO_LOC "serial_in" 18;\nIO_LOC "serial_out" 17;\n',
            logic_cells=8640,
            block_rams=26,
            multipliers=20,
        ),
        Device(name="xc7", title="Xilinx 7 series", family=XILINX),
        Device(name="asic", title="standard-cell library", family=STANDARD_CELLS),
    )
}
PLACED_DEVICES = {name: device for name, device in DEVICES.items() if device.family.router}


def device_named(
    name: str, liberty: Path | str | None = None, *, among: Mapping[str, Device] = DEVICES
) -> Device:
    """`liberty` is the cell library of `asic`, which may be gzipped."""
    if name not in among:
        raise InputError(f"the device must be one of {', '.join(among)}, not {name!r}")
    device = among[name]
    if (device.family is STANDARD_CELLS) != (liberty is not None):
        raise InputError("--device asic and --liberty FILE go together; give both or neither")
    if liberty is None:
        return device
    path = Path(liberty)
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            library = file.read().decode("latin-1")
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error
    if not (found := re.search(r'^\s*library\s*\(\s*"?([^")\s]+)', library, re.MULTILINE)):
        raise InputError(f"{path} is not a Liberty file: it has no `library (...)` group")
    return replace(device, title=f"library {found[1]}", library=library)
