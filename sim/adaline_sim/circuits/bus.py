"""The peripheral as files: Verilog with a bus port, a datasheet, the C header and the driver."""

from collections.abc import Iterator
from dataclasses import dataclass

from amaranth.hdl import Value

from adaline_hdl.export import markdown
from adaline_hdl.export.bundle import field_rows, fusesoc_core, header
from adaline_hdl.export.verilog import to_verilog
from adaline_hdl.ports.bus_ports import Axi4LitePeripheral, BusPort, WishbonePeripheral
from adaline_model.errors import InputError, NoMeaning
from adaline_model.peripheral import views
from adaline_model.peripheral.description import Description
from adaline_model.peripheral.registers import WORD_BITS, Feature
from adaline_model.support.wording import conjoined
from adaline_sim.circuits.base import Circuit

DEFAULT_CAPACITY = 256

_TITLES = {"axi4-lite": "AXI4-Lite", "wishbone": "Wishbone B4 classic"}
_ERROR_RESPONSES = {"axi4-lite": "`SLVERR`", "wishbone": "`wb_err_o`"}
BUSES = tuple(_TITLES)

_ON_STREAMS = (
    "Patterns and results are AXI4-Stream, on the same clock as the bus. Each field of `tdata` "
    "starts on a byte, and on the way out is extended by its sign.",
    "An access to WEIGHT takes effect between two patterns, and holds the stream back meanwhile. "
    "It waits for the last beat of a pattern that has begun. To read all weights as of one moment, "
    "set FLOW's `freeze`. To replace them all at once, set its `hold`. RESET drops the patterns "
    "that are inside, so set `hold` and take their results first.",
)
_WHEN_FIXED = (
    "Write the inputs to PATTERN and RECOGNISE to COMMAND, or call `adaline_recognise`. WINNER has "
    "the class, if there are classes. SUM and VERDICT are those of the output that ELEMENT chooses."
)
_OF_A_TABLE = (
    "Write an entry's number to ENTRY, or call `adaline_select_entry`. PATTERN and WEIGHT then go "
    "to that entry, and a stored pattern keeps it. SUM, DELTA and VERDICT are the latest pattern's."
)


@dataclass(frozen=True)
class BusBundle:
    """Like `Bundle`, for `circuit` on one of the `BUSES`. None is the default capacity.

    With `keep_streams`, patterns and results stay on their streams.
    """

    circuit: Circuit
    bus: str
    capacity: int | None = None
    reset_low: bool = False
    keep_streams: bool = False

    def __post_init__(self) -> None:
        if self.bus not in BUSES:
            raise InputError(f"the bus must be {' or '.join(BUSES)}, not {self.bus!r}")
        if self.reset_low and self.bus != "axi4-lite":
            raise InputError("Wishbone's reset is active high, so leave out --reset-low")
        if self.keep_streams and self.capacity is not None:
            raise NoMeaning(
                "--capacity has no meaning with --keep-streams, which stores no patterns; "
                "leave it out"
            )
        if not self.circuit.STEP and self.capacity is not None:
            raise NoMeaning.of("--capacity", self.circuit.NOUN, "it stores no patterns to train on")

    @property
    def title(self) -> str:
        core = self.circuit.sheet.title.removesuffix(".")
        streams = " with its patterns on AXI4-Stream" if self.keep_streams else ""
        return f"{core}, as a peripheral on {_TITLES[self.bus]}{streams}."

    def files(self, name: str) -> dict[str, str]:
        """The text of each file, by its name. The module comes first."""
        figures = self.circuit.sheet.figures()
        if self.keep_streams:
            peripheral = self.circuit.peripheral(None)
        else:
            capacity = DEFAULT_CAPACITY if self.capacity is None else self.capacity
            peripheral = self.circuit.peripheral(capacity)
            if self.circuit.STEP:
                figures["Pattern memory"] = f"{capacity} patterns"
        port: BusPort
        if self.bus == "axi4-lite":
            port = Axi4LitePeripheral(peripheral, reset_low=self.reset_low)
        else:
            port = WishbonePeripheral(peripheral)
        datasheet = self._datasheet(name, port, figures, peripheral.description)
        return {
            f"{name}.v": to_verilog(port, name, header=header(name, self.title, figures)),
            f"{name}.md": "\n\n".join(datasheet) + "\n",
            f"{name}.core": fusesoc_core(name, self.title, has_bench=False),
            **views.c_files(),
            **self.circuit.sheet.host_files(name),
        }

    def _datasheet(
        self, name: str, port: BusPort, figures: dict[str, object], described: Description
    ) -> Iterator[str]:
        yield f"# `{name}`"
        yield self.title
        yield from map(markdown.caution, self.circuit.record.cautions)
        yield markdown.table(("Parameter", "Value"), figures.items())
        if names := [register.name for register in described.settings]:
            yield f"{conjoined(names)} are registers. The table gives their values after reset."
        yield from self._ports(port)
        yield from self._registers(described)
        if self.keep_streams:
            yield from self._streams(port)
        elif described.has(Feature.FIXED):
            yield from ("## Recognising", _WHEN_FIXED)
        elif described.has(Feature.ENTRIES):
            yield from ("## Entries", _OF_A_TABLE)
        for heading, text in self._sections().items():
            yield from (f"## {heading}", text)
        if not (self.keep_streams or described.has(Feature.SAMPLES)):
            yield from self._bits_of_pattern()
        yield from self._classes(described)

    def _sections(self) -> dict[str, str]:
        """With streams, all that the plain datasheet says of them still holds."""
        sheet = self.circuit.sheet
        if self.keep_streams:
            return sheet.sections()
        # Nothing but the timing of its streams changes for a circuit that only recognises.
        kept = {} if self.circuit.STEP else sheet.sections()
        return {
            name: text for name, text in kept.items() if name != "Timing"
        } | sheet.host_sections()

    def _ports(self, port: BusPort) -> Iterator[str]:
        rows = [] if self.reset_low else [("`clk`", "in", 1), ("`rst`", "in", 1)]
        for path, member, signal in port.signature.flatten(port):
            rows.append((f"`{'_'.join(path)}`", member.flow.name.lower(), len(Value.cast(signal))))
        reset, level = ("aresetn", "low") if self.reset_low else ("rst", "high")
        said = f"`{reset}` is synchronous and active {level}. Addresses count bytes."
        if "irq" in port.signature.members:
            said += " `irq` is high while INTERRUPT_ENABLE and INTERRUPT_PENDING are both 1."
        yield "## Ports"
        yield said
        yield markdown.table(("Port", "Direction", "Width"), rows)

    def _registers(self, described: Description) -> Iterator[str]:
        yield "## Registers"
        yield f"`{views.HEADER}` defines these, and `{views.DRIVER_SOURCES[0]}` is the driver."
        yield views.register_table(described.registers)
        yield views.action_table(described.actions)
        yield f"A refused access gets {_ERROR_RESPONSES[self.bus]} and changes nothing. The causes:"
        yield views.refusal_table()

    def _streams(self, port: BusPort) -> Iterator[str]:
        yield "## Streams"
        yield from _ON_STREAMS if self.circuit.STEP else _ON_STREAMS[:1]
        rows = field_rows(port.streams, self.circuit.sheet.meanings)
        yield markdown.table(("Port", "Bits", "Field", "Sign", "Meaning"), rows)

    def _bits_of_pattern(self) -> Iterator[str]:
        if encoding := self.circuit.encoding:
            names = enumerate(map(markdown.escaped, encoding.input_names))
            rows = [(*divmod(place, WORD_BITS), name) for place, name in names]
            yield "## Inputs"
            yield " ".join(map(markdown.escaped, encoding.describe()))
            yield markdown.table(("PATTERN word", "Bit", "Input"), rows)

    def _classes(self, described: Description) -> Iterator[str]:
        has_labels = described.has(Feature.MEMORY) and not described.has(Feature.DESIRED)
        has_labels |= described.has(Feature.FIXED | Feature.CLASSES)
        if has_labels and (encoding := self.circuit.encoding):
            classes = enumerate(map(markdown.escaped, encoding.class_names))
            yield "## Classes"
            yield markdown.table(("Label", "Class"), classes)
