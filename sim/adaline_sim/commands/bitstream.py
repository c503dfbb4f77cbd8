"""`adaline synth --board`: a bitstream for `adaline board`, or one that filters live sound."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from adaline_hdl.fpga.bitstream import Bitstream, TooSlow, build_bitstream
from adaline_hdl.fpga.boards import Board, board_named
from adaline_hdl.fpga.clocks import AudioClock
from adaline_hdl.fpga.flow import DoesNotFit, Netlist
from adaline_hdl.fpga.report import Figures
from adaline_hdl.fpga.toolchain import Toolchain
from adaline_hdl.ports.bridge import SerialPeripheral
from adaline_model.choices import Choices
from adaline_model.errors import InputError, NoMeaning, UselessResult, warn
from adaline_model.limits import whole_number
from adaline_model.peripheral.framing import DEFAULT_BAUD
from adaline_model.storage.outputs import together
from adaline_model.storage.seals import ledger_of
from adaline_model.support.progress import Progress, silent
from adaline_model.support.wording import option_named
from adaline_sim.circuits.base import Circuit
from adaline_sim.circuits.build import Build
from adaline_sim.circuits.choice import Saved
from adaline_sim.commands import idle
from adaline_sim.system.codec import require_verilator, sound_of_gates
from adaline_sim.system.designs import board_circuit, serial_design
from adaline_sim.system.live import LiveFilter, live_filter
from adaline_sim.system.live_check import LiveCheck, check_live


@dataclass(frozen=True, kw_only=True)
class BoardBuild:
    """The bitstream at `path` holds `circuit`, and meets the board's clock.

    `usage` is the arguments with which `adaline board` would train it.
    """

    board: Board
    usage: str
    circuit: Circuit
    capacity: int
    baud: int
    path: Path
    figures: Figures
    netlist: Netlist
    versions: Mapping[str, str]

    @property
    def programmer(self) -> str:
        """The command that loads the board."""
        return self.board.programmer.format(_argument(self.path))

    @property
    def clock_hz(self) -> int:
        return self.board.clock_hz

    def summary(self) -> dict[str, Any]:
        timing = self.circuit.pace
        return {
            "board": self.board.name,
            **self.circuit.sheet.facts(),
            "capacity": self.capacity,
            "baud": self.baud,
            "logic_cells": self.figures.logic_cells,
            "block_rams": self.figures.block_rams,
            "multipliers": self.netlist.multipliers,
            "fmax_mhz": self.figures.fmax_mhz,
            "untimed_cells": self.netlist.untimed,
            "clock_mhz": self.clock_hz / 1e6,
            "cycles_per_update": timing.cycles_per_update,
            "cycles_per_recognition": timing.cycles_per_recognition,
            "bitstream": str(self.path),
            "programmer": self.programmer,
            "tools": dict(self.versions),
        }


@dataclass(frozen=True, kw_only=True)
class LiveBuild(BoardBuild):
    """The folder `saved` has the filter as it was built, and `usage` is for `adaline taps`.

    If the gates fail their `check`, neither that nor the bitstream is written.
    """

    live: LiveFilter
    saved: Path
    check: LiveCheck | None

    @property
    def clock_hz(self) -> int:
        return self.live.clock.hz

    @property
    def agrees(self) -> bool:
        return self.check is None or self.check.passed

    def summary(self) -> dict[str, Any]:
        unwritten = {} if self.agrees else dict.fromkeys(("bitstream", "programmer", "saved"))
        return {
            **super().summary(),
            "sample_rate": self.live.clock.rate,
            "cycles_per_frame": self.live.clock.frame,
            "saved": str(self.saved),
            "check": self.check and {"passed": self.check.passed, **asdict(self.check)},
            "notes": self.live.notes,
            **unwritten,
        }


def bitstream(
    board_name: str,
    saved: Saved | None = None,
    *,
    inputs: int | None = None,
    choices: Choices = Choices(),
    entries: int | None = None,
    zero_weights: bool = False,
    capacity: int | None = None,
    baud: int | None = None,
    seed: int = 1,
    out: Path | str | None = None,
    progress: Progress = silent,
) -> BoardBuild:
    """Write `adaline-BOARD.bin`, `.bit` or `.fs` into the folder `out`, or the present one."""
    board = board_named(board_name)
    seed = whole_number("--seed", seed, 1, 2**30)
    if choices.by_sign:
        idle.refuse("by_sign", "the host decides that; give it to `adaline board`")
    circuit = board_circuit(
        board, saved, inputs, choices, entries=entries, zero_weights=zero_weights
    )
    idle.check_build(circuit, Build(choices=choices, zero_weights=zero_weights), saved, on_bus=True)
    if circuit.record.failure:
        warn(circuit.record.cautions[0], UselessResult)
    if capacity is not None and not circuit.STEP:
        raise NoMeaning.of("--capacity", circuit.NOUN, "it stores no patterns to train on")
    baud = DEFAULT_BAUD if baud is None else baud
    path = _checked_path(board, out)
    design = serial_design(circuit, board, baud, capacity)
    built = _built(design, circuit, board, seed, progress)
    ledger_of(path).write({path.name: built.content})
    return BoardBuild(
        board=board,
        usage=_usage(circuit, saved, choices),
        circuit=circuit,
        capacity=design.peripheral.capacity,
        baud=baud,
        path=path,
        figures=built.figures,
        netlist=built.netlist,
        versions=built.versions,
    )


@together()
def live_bitstream(
    board_name: str,
    saved: Saved | None = None,
    *,
    choices: Choices = Choices(),
    sample_rate: int | None = None,
    baud: int | None = None,
    check: bool = False,
    seed: int = 1,
    out: Path | str | None = None,
    progress: Progress = silent,
) -> LiveBuild:
    """`synth --board --i2s`. Beside the bitstream it writes the folder `adaline-BOARD`.

    With `check`, a model of the codec plays an echo through the synthesised gates.
    """
    board = board_named(board_name)
    seed = whole_number("--seed", seed, 1, 2**30)
    baud = DEFAULT_BAUD if baud is None else baud
    live = live_filter(
        saved, board_name=board_name, choices=choices, sample_rate=sample_rate, baud=baud
    )
    circuit, path = live.circuit, _checked_path(board, out)
    if circuit.record.failure:
        warn(circuit.record.cautions[0], UselessResult)
    folder = path.with_suffix("")
    circuit.FORMAT.check_replaceable(folder)
    if check:
        require_verilator()
    built, checked = _built(live.gates(), circuit, board, seed, progress, live.clock), None
    if check:
        with sound_of_gates(live, built.netlist, Toolchain(progress)) as sound:
            progress("Playing an echo through the gates…")
            checked = check_live(live, sound)
    result = LiveBuild(
        board=board,
        usage=_argument(folder),
        circuit=circuit,
        capacity=0,
        baud=baud,
        path=path,
        figures=built.figures,
        netlist=built.netlist,
        versions=built.versions,
        live=live,
        saved=folder,
        check=checked,
    )
    if result.agrees:
        ledger_of(path).write({path.name: built.content})
        circuit.save(folder)
    return result


def _checked_path(board: Board, out: Path | str | None) -> Path:
    path = Path(out or ".") / f"adaline-{board.name}{board.router.bitstream_suffix}"
    ledger_of(path).check(path.name)
    return path


def _argument(path: Path) -> str:
    """A leading dash would be taken for an option."""
    return shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))


def _usage(circuit: Circuit, saved: Saved | None, choices: Choices) -> str:
    is_filter = "taps" in circuit.sheet.facts()
    words = ["--input X --desired D" if is_filter else "DATA"]
    if saved is not None:
        words += ["--from", shlex.quote(str(saved)) if isinstance(saved, Path | str) else "SAVED"]
    # An element's bitstream tells the host all of its parameters but the delay.
    repeated = choices.given() if saved is not None or is_filter else {"delay": choices.delay}
    for name, value in repeated.items():
        if value is True:
            words.append(option_named(name))
        elif value is not None and not (circuit.STEP and name in ("lanes", "stages")):
            words += [option_named(name), str(value)]
    return " ".join(words if circuit.STEP else [*words, "--recognise"])


def _built(
    design: SerialPeripheral,
    circuit: Circuit,
    board: Board,
    seed: int,
    progress: Progress,
    audio: AudioClock | None = None,
) -> Bitstream:
    """A design that does not fit, or is too slow, is refused with what to change."""
    described = design.peripheral.description
    changes = [f"lower --weight-bits (now {described.weight_bits})"]
    if audio:
        # Its lanes are the fewest that keep up, and its widths were chosen with its taps.
        changes = [f"size it anew with fewer --taps or --weight-bits (now {described.weight_bits})"]
    elif not circuit.STEP:
        changes = [circuit.sheet.remedy("logic cells", 1)]
    elif described.lanes > 1:
        changes.insert(0, f"lower --lanes (now {described.lanes:,})")
    try:
        return build_bitstream(design, board, Toolchain(progress), seed=seed, audio=audio)
    except TooSlow as error:
        if audio:
            slower = f"raise --lanes (now {described.lanes:,}), which may allow a slower clock"
            changes[:0] = ["try another --seed", slower]
        if not circuit.STEP:
            changes.insert(0, "raise --stages")
        elif "stages" in circuit.sheet.facts()["parameters"]:
            changes.insert(0, f"raise --stages (now {described.stages})")
        raise TooSlow(f"{error.message}; {', or '.join(changes)}") from error
    except DoesNotFit as error:
        if audio:
            changes.insert(0, "lower --sample-rate")
        elif error.resource == "block RAMs" and circuit.STEP:
            if circuit.weights != circuit.variants.zeroed().weights:
                changes.insert(0, "give --zero-weights, since saved ones take a second memory")
            if circuit.entries > 1:
                changes.insert(0, f"lower --entries (now {circuit.entries:,})")
            changes.insert(0, f"lower --capacity (now {described.capacity:,})")
        raise InputError(f"{error.message}; {', or '.join(changes)}") from error
