"""The AXI4-Stream ports of an exported module, as plain data. No Amaranth here."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple


class PortField(NamedTuple):
    """`width` bits from bit `offset` of a port. They are padded to fill `span` bits."""

    name: str
    offset: int
    width: int
    span: int
    signed: bool

    def read(self, bits: int) -> int:
        """The value of the whole span, so that wrong padding gives a wrong value."""
        value = bits >> self.offset & (1 << self.span) - 1
        return value - (value >> self.span - 1 << self.span) if self.signed else value


@dataclass(frozen=True)
class Port:
    name: str
    is_input: bool
    fields: tuple[PortField, ...] = ()

    @property
    def width(self) -> int:
        return sum(field.span for field in self.fields) or 1

    def pack(self, values: Mapping[str, int]) -> int:
        """The bits that carry those of `values` that belong here. Fields left out are 0."""
        return sum(
            int(values.get(field.name, 0)) % (1 << field.span) << field.offset
            for field in self.fields
        )

    def unpack(self, bits: int) -> dict[str, int]:
        return {field.name: field.read(bits) for field in self.fields}


@dataclass(frozen=True)
class Stream:
    """`name` is the stream's in the component. `payload` is TDATA, then any other ports."""

    name: str
    prefix: str
    is_input: bool
    payload: tuple[Port, ...]

    @property
    def valid(self) -> Port:
        return Port(f"{self.prefix}_tvalid", self.is_input)

    @property
    def ready(self) -> Port:
        return Port(f"{self.prefix}_tready", not self.is_input)

    @property
    def ports(self) -> tuple[Port, ...]:
        return (*self.payload, self.valid, self.ready)

    @cached_property
    def widths(self) -> dict[str, int]:
        """Of each field, without its padding."""
        return {field.name: field.width for port in self.payload for field in port.fields}

    def pack(self, values: Mapping[str, Any]) -> tuple[int, ...]:
        """The bits of each payload port. Values may nest, as for Amaranth's `Layout.const`."""
        names = {field.name for port in self.payload for field in port.fields}
        flat = dict(_flattened(values, names))
        return tuple(port.pack(flat) for port in self.payload)

    def unpack(self, bits: Iterable[int]) -> dict[str, int]:
        """The fields in the bits of each payload port."""
        pairs = zip(self.payload, bits, strict=True)
        return {field.name: field.read(word) for port, word in pairs for field in port.fields}

    def port(self, signal: str) -> Port:
        """The port `tdata`, `tuser` or `tlast`."""
        return {port.name: port for port in self.payload}[f"{self.prefix}_{signal}"]


@dataclass(frozen=True)
class Interface:
    streams: tuple[Stream, ...]

    def __getitem__(self, name: str) -> Stream:
        return {stream.name: stream for stream in self.streams}[name]

    def __iter__(self) -> Iterator[Stream]:
        return iter(self.streams)

    @property
    def ports(self) -> tuple[Port, ...]:
        """All but the clock and the reset."""
        return tuple(port for stream in self for port in stream.ports)


def _flattened(values: Any, fields: Container[str], path: str = "") -> Iterator[tuple[str, int]]:
    if not isinstance(values, Iterable):
        yield path, int(values)
    elif path in fields:
        yield path, sum(int(bit) << place for place, bit in enumerate(values))
    else:
        for key, value in values.items() if isinstance(values, Mapping) else enumerate(values):
            yield from _flattened(value, fields, f"{path}.{key}" if path else str(key))
