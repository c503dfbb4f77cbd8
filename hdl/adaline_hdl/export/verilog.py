"""Any Amaranth component as one flat Verilog-2005 module."""

import textwrap
from collections.abc import Iterable, Iterator

from amaranth.hdl import Value
from amaranth.lib import wiring

from adaline_hdl.export.names import checked_name
from adaline_hdl.export.printing.expressions import bit_range
from adaline_hdl.export.printing.lowering import lower
from adaline_hdl.export.printing.pruning import prune
from adaline_hdl.export.printing.statements import INDENT, Body, indented
from adaline_model.errors import InputError

_LINE_WIDTH = 100


def to_verilog(component: wiring.Component, name: str, *, header: Iterable[str] = ()) -> str:
    """The module `name`, below the comment lines of `header`. The same design gives the same text.

    Its ports are `clk` and `rst` if it has registers, then the signature's, with their paths
    joined by `_`.
    """
    checked_name(name)
    ports = flat_ports(component)
    graph = lower(component, ports)
    prune(graph)
    order = [*(port for port in graph.inputs if port not in ports), *ports]
    if name in order:
        raise InputError(f"the module name {name!r} is that of one of its ports; choose another")
    declarations = [
        f"{'input ' if port in graph.inputs else 'output'} wire "
        f"{bit_range(len(graph.inputs.get(port) or graph.outputs[port])):7} "
        f"{checked_name(port, 'the port name')}"
        for port in order
    ]
    lines = [
        *(f"// {line}".rstrip() for line in header),
        "`timescale 1ns / 1ps",
        "`default_nettype none",
        "",
        f"module {name} (",
        *indented(",\n".join(declarations).splitlines()),
        ");",
        *_wrapped(indented(Body(graph, name).lines())),
        "endmodule",
        "",
        "`default_nettype wire",
    ]
    return "\n".join(lines) + "\n"


def flat_ports(component: wiring.Component) -> dict[str, tuple[Value, bool]]:
    """By its name in Verilog, each port's signal and whether it is an input."""
    return {
        "_".join(map(str, path)): (Value.cast(signal), member.flow == wiring.In)
        for path, member, signal in component.signature.flatten(component)
        if len(Value.cast(signal))
    }


def _wrapped(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if len(line) <= _LINE_WIDTH or line.lstrip().startswith(("//", "(*")):
            yield line
            continue
        margin = line.removesuffix(line.lstrip()) + INDENT
        yield from textwrap.wrap(
            line,
            _LINE_WIDTH,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        )
