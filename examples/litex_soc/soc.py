"""The peripheral in a LiteX SoC, with firmware that sleeps until its interrupt.

`python THIS_FILE FOLDER` builds both there, and runs them in Icarus Verilog. It needs the `long`
extra and riscv64-unknown-elf-gcc. For a board, give `add_adaline` your own SoC.
"""

import logging
import subprocess
import sys
from pathlib import Path

from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXModule
from litex.soc.integration import export as headers
from litex.soc.integration.common import get_mem_data
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCCore
from litex.soc.interconnect import wishbone
from litex.soc.interconnect.csr import CSRStorage
from migen import ClockDomain, ClockSignal, Display, Finish, If, Instance, Record, ResetSignal

from adaline_sim.commands.export import export

HERE = Path(__file__).resolve().parent

BENCH = """`timescale 1ns / 1ps
module bench;
    reg clk = 0, rst = 1;
    always #5 clk = !clk;
    initial #42 rst = 0;
    initial #1_000_000 $fatal(1, "the firmware did not finish");
    soc soc (.sys_clk(clk), .sys_rst(rst));
endmodule
"""


class Adaline(LiteXModule):
    """What `adaline export --bus wishbone` wrote."""

    def __init__(self, platform, verilog):
        self.bus = bus = wishbone.Interface(data_width=32, address_width=32, addressing="byte")
        # LiteX takes the interrupt from `ev.irq`. Its enable and pending bits are the core's own.
        self.ev = Record([("irq", 1)])
        platform.add_source(str(verilog))
        self.specials += Instance(
            "adaline",
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_wb_cyc_i=bus.cyc,
            i_wb_stb_i=bus.stb,
            i_wb_we_i=bus.we,
            i_wb_adr_i=bus.adr[:12],
            i_wb_sel_i=bus.sel,
            i_wb_dat_i=bus.dat_w,
            o_wb_dat_o=bus.dat_r,
            o_wb_ack_o=bus.ack,
            o_wb_err_o=bus.err,
            o_irq=self.ev.irq,
        )


def add_adaline(soc, verilog):
    """The firmware's headers then define LEARNER_BASE and LEARNER_INTERRUPT."""
    soc.learner = Adaline(soc.platform, verilog)
    soc.bus.add_slave("learner", soc.learner.bus, SoCRegion(size=0x1000, cached=False))
    soc.irq.add("learner")


class Console(LiteXModule):
    """In place of a UART, which is slow to simulate."""

    def __init__(self):
        self.number = CSRStorage(32, name="number")
        self.exit = CSRStorage(32, name="exit")
        self.sync += [
            If(self.number.re, Display("%d", self.number.storage)),
            If(self.exit.re, Display("exit %d", self.exit.storage), Finish()),
        ]


def main(folder):
    def run(*command):
        subprocess.run(command, cwd=folder, check=True)

    logging.disable(logging.INFO)
    verilog = export(folder, inputs=3, bus="wishbone", capacity=8).files[0]
    platform = GenericPlatform("simulation", [])
    soc = SoCCore(
        platform,
        clk_freq=100_000_000,
        cpu_type="picorv32",
        cpu_variant="minimal",
        integrated_rom_size=0x2000,
        with_uart=False,
        with_timer=False,
    )
    soc.cd_sys = ClockDomain("sys")
    soc.console = Console()
    add_adaline(soc, verilog)
    soc.finalize()

    (folder / "mem.h").write_text(headers.get_mem_header(soc.mem_regions))
    (folder / "soc.h").write_text(headers.get_soc_header(soc.constants, False))
    csrs = headers.get_csr_header(soc.csr_regions, soc.constants, with_access_functions=False)
    (folder / "csr.h").write_text(csrs)
    target = ("-march=rv32i", "-mabi=ilp32", "-ffreestanding", "-nostdlib", "-Os", "-I.")
    sources = ("-T", HERE / "link.ld", HERE / "firmware.c", "adaline_driver.c")
    run("riscv64-unknown-elf-gcc", *target, *sources, "-o", "firmware.elf")
    run("riscv64-unknown-elf-objcopy", "-O", "binary", "firmware.elf", "firmware.bin")
    soc.init_rom("rom", get_mem_data(str(folder / "firmware.bin"), endianness="little"))

    clocking = {soc.cd_sys.clk, soc.cd_sys.rst}
    gateware = platform.get_verilog(soc, ios=clocking, name="soc", regular_comb=False)
    files = {"soc.v": gateware.main_source, "bench.v": BENCH, **gateware.data_files}
    for name, text in files.items():
        (folder / name).write_text(text)
    cores = (path for path, *_ in platform.sources)
    run("iverilog", "-s", "bench", "-o", "soc.vvp", "bench.v", "soc.v", *cores)
    run("vvp", "-n", "soc.vvp")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
