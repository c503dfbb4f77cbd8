"""The boards, and the design that each gets by default. A new board is one entry in `BOARDS`."""

from dataclasses import dataclass, replace
from pathlib import Path

from adaline_hdl.fpga.devices import DEVICES, Device, Router
from adaline_model.element import Element, element_from
from adaline_model.errors import InputError
from adaline_model.parameters import Choices, Geometry

# With no data to size by, a bitstream gets weights wide enough for `lms` on large sets as well.
GENERAL_WEIGHT_BITS = 24
# More would only make builds slow, since the serial line takes a while to fill even these.
_MOST_PATTERNS = 2**14


@dataclass(frozen=True, kw_only=True)
class Board:
    """`platform` is a class of amaranth-boards, with a default clock of `clock_hz` and a `uart`.

    `programmer` is the command that loads the file `{}`. `lanes` and `memory_bits`, for the
    pattern memory, are defaults that leave room for the rest. `held_high` names other pins that
    must not float, by resource and subsignal.
    """

    name: str
    title: str
    platform: str
    device: Device
    clock_hz: int
    programmer: str
    lanes: int
    memory_bits: int
    held_high: tuple[tuple[str, str], ...] = ()

    @property
    def router(self) -> Router:
        if not (router := self.device.family.router):
            raise InputError(f"no bitstream can be built for the {self.device.title}")
        return router

    def capacity(self, geometry: Geometry) -> int:
        """The default size of the pattern memory."""
        # A few weights fit the blocks that a core takes anyway; many crowd the patterns out.
        crowding = max(0, geometry.weight_count * geometry.weight_bits - self.memory_bits // 4)
        # The labels need blocks too, which tells when the patterns are short.
        pattern_bits = max(geometry.beats * geometry.beat_bits, 16)
        return max(1, min((self.memory_bits - crowding) // pattern_bits, _MOST_PATTERNS))

    def element(self, saved: Path | str | None, inputs: int | None, choices: Choices) -> Element:
        """What a bitstream is built for: a saved element, or a general one of `inputs`.

        It has this board's lanes, unless the user chose them. That changes no value.
        """
        if saved is None and choices.weight_bits is None:
            choices = replace(choices, weight_bits=GENERAL_WEIGHT_BITS)
        element = element_from(saved, inputs, choices)
        lanes = choices.lanes or (0 if element.geometry.delay else self.lanes)
        geometry = replace(element.geometry, lanes=lanes, answers_by_sign=False)
        return replace(element, geometry=geometry)


def _ulx3s(name: str, size: int, logic_cells: int, block_rams: int, multipliers: int) -> Board:
    return Board(
        name=name,
        title=f"ULX3S {size}F",
        platform=f"ulx3s.ULX3S_{size}F_Platform",
        device=replace(
            DEVICES["ecp5"],
            title=f"ECP5 LFE5U-{size}F",
            options=(f"--{size}k", "--package", "CABGA381", "--speed", "6"),
            logic_cells=logic_cells,
            block_rams=block_rams,
            multipliers=multipliers,
        ),
        clock_hz=25_000_000,
        programmer="openFPGALoader -b ulx3s {}",
        lanes=8,
        memory_bits=block_rams // 2 * 2**14,
        # Left low, this reads as the ESP32's boot button, and the ESP32 can reload the FPGA.
        # It is pin L2 on older boards, and since v3.1.6 pin F1, which on those enables the ESP32.
        held_high=(("esp32", "gpio0"), ("esp32", "en")),
    )


BOARDS = {
    board.name: board
    for board in (
        Board(
            name="icebreaker",
            title="iCEBreaker",
            platform="icebreaker.ICEBreakerPlatform",
            device=DEVICES["up5k"],
            clock_hz=12_000_000,
            programmer="iceprog {}",
            lanes=4,
            memory_bits=2**16,
        ),
        _ulx3s("ulx3s", 12, 12_144, 32, 28),
        _ulx3s("ulx3s-25f", 25, 24_288, 56, 28),
        _ulx3s("ulx3s-45f", 45, 43_848, 108, 72),
        _ulx3s("ulx3s-85f", 85, 83_640, 208, 156),
        Board(
            name="tangnano9k",
            title="Tang Nano 9K",
            platform="tang_nano_9k.TangNano9kPlatform",
            device=DEVICES["gw1nr9"],
            clock_hz=27_000_000,
            programmer="openFPGALoader -b tangnano9k {}",
            lanes=4,
            memory_bits=2**17,
        ),
    )
}


def board_named(name: str) -> Board:
    if name.lower() not in BOARDS:
        raise InputError(f"the board must be one of {', '.join(BOARDS)}, not {name!r}")
    return BOARDS[name.lower()]
