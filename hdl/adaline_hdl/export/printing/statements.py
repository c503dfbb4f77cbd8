"""The body of a Verilog module: declarations, then each block's assignments and registers.

Logic is written as continuous assignments. An `always @*` does not run until an input changes,
so under SystemVerilog's rules it can stay X.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any

from adaline_hdl.export.printing.expressions import Expressions, bit_range, literal, sliced
from adaline_hdl.export.printing.graph import ONE, ZERO, Bits, Graph, Node, runs
from adaline_hdl.export.printing.wires import Wires

INDENT = "    "
# Quartus stops a loop at 5,000 rounds.
_LONGEST_LOOP = 4096


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (INDENT + line if line and not line.startswith("`") else line for line in lines)


def _group(opening: str, lines: Iterable[str]) -> list[str]:
    return [f"{opening} begin", *indented(lines), "end"]


def _simulated(lines: Iterable[str]) -> list[str]:
    """Quartus does not define SYNTHESIS, but has a name of its own."""
    return ["`ifndef SYNTHESIS", "`ifndef ALTERA_RESERVED_QIS", *lines, "`endif", "`endif"]


def _attributes(attributes: Mapping[str, Any]) -> str:
    pairs = [
        f'{name} = "{value}"' if isinstance(value, str) else f"{name} = {value}"
        for name, value in attributes.items()
    ]
    return f"(* {', '.join(pairs)} *) " if pairs else ""


class Body:
    def __init__(self, graph: Graph, module_name: str) -> None:
        self._graph = graph
        self._wires = wires = Wires(graph, reserved=[module_name])
        self._text = Expressions(graph, wires)
        self._memories = {
            index: wires.unique(cell.module_idx, cell.name)
            for index, cell in graph.memories.items()
        }
        self._counters = {
            index: wires.unique(cell.module_idx, f"{cell.name}_word")
            for index, cell in graph.memories.items()
        }
        self._blocks: dict[int, list[Node]] = defaultdict(list)
        for node in sorted(graph.nodes.values(), key=lambda node: node.block):
            if node.op == "write" or (node.index in wires.of and node.op != "input"):
                self._blocks[node.block].append(node)

    def lines(self) -> Iterator[str]:
        for block, nodes in self._blocks.items():
            yield from ("", f"// Signals of {self._title(block)}")
            yield from self._declarations(block, nodes)
        for block, nodes in self._blocks.items():
            yield from ("", f"// ---- {self._title(block)} ".ljust(96, "-"))
            yield from self._logic(nodes)
            yield from self._registers([node for node in nodes if node.op == "register"])
            for index, cell in self._graph.memories.items():
                if cell.module_idx == block:
                    yield ""
                    yield from (self._ram if self._graph.writes(index) else self._rom)(index, cell)
                    for node in self._graph.nodes.values():
                        if node.op == "read" and node.cell.memory == index:
                            yield from self._reading(node, self._memories[index], cell.depth)
        yield from ("", "// ---- outputs ".ljust(96, "-"))
        for name, bits in self._graph.outputs.items():
            yield f"assign {name} = {self._text.value(bits)};"
        if unread := self._wires.unread():
            parts = ", ".join(self._text.parts(unread))
            yield from ("", "// Padding and other bits that nothing needs; this tells linters so.")
            yield f"wire {self._wires.unique(0, 'unused')} = &{{1'b0, {parts}}};"

    def _title(self, block: int) -> str:
        return ascii(".".join(self._graph.blocks[block]))[1:-1] or "the top level"

    def _declarations(self, block: int, nodes: list[Node]) -> Iterator[str]:
        for index, cell in self._graph.memories.items():
            if cell.module_idx == block and self._graph.writes(index):
                shape = f"[{cell.width - 1}:0] {self._memories[index]} [0:{cell.depth - 1}]"
                yield f"{_attributes(cell.attributes)}reg {shape};"
        for node in sorted(nodes, key=lambda node: not node.is_clocked):
            marks = _attributes(node.cell.attributes) if node.op == "register" else ""
            for name, bits in self._wires.of.get(node.index, []):
                kind = "reg " if node.is_clocked else "wire"
                yield f"{marks}{kind} {bit_range(len(bits)):7} {name};"

    def _logic(self, nodes: list[Node]) -> Iterator[str]:
        for node in nodes:
            if node.op != "read" and not node.is_clocked:
                yield f"assign {self._text.value(node.bits)} = {self._text.formula(node)};"

    def _registers(self, registers: list[Node]) -> Iterator[str]:
        """Power-on values, and an `always` for each clock and asynchronous reset."""
        if not registers:
            return
        yield ""
        yield from _group("initial", self._restoring(registers, "="))
        domains: dict[tuple[str, str, Bits], list[Node]] = defaultdict(list)
        for node in registers:
            # Yosys merges equal registers unless it is their `always` that says to keep them.
            marks = _attributes({"keep": 1}) * ("keep" in node.cell.attributes)
            domains[marks, self._edge(node.cell, node.inputs[1]), node.inputs[2]].append(node)
        for (marks, edge, reset), nodes in domains.items():
            lines = [line for node in nodes for line in self._loading(node)]
            if reset != ZERO:
                test = self._text.value(reset)
                edge += f" or posedge {test}"
                restoring = self._restoring(nodes, "<=")
                lines = [*_group(f"if ({test})", restoring), *_group("else", lines)]
            yield from _group(f"{marks}always @({edge})", lines)

    def _edge(self, cell: Any, clock: Bits) -> str:
        return f"{cell.clk_edge}edge {self._text.operand(clock)}"

    def _restoring(self, registers: list[Node], arrow: str) -> Iterator[str]:
        for node in registers:
            for name, bits in self._wires.of[node.index]:
                value = node.cell.init >> (bits[0] & 0xFFFF)
                yield f"{name} {arrow} {literal(value, len(bits))};"

    def _copying(self, target: Bits, data: Bits) -> Iterator[str]:
        """A statement for each field, unless that would cut an expression in two."""
        if any(len(run) > 1 and self._text.inline(run) for run, _ in runs(data)):
            yield f"{self._text.value(target)} <= {self._text.value(data)};"
            return
        pairs = zip(target, data, strict=True)
        for _, field in groupby(pairs, key=lambda pair: self._wires.holding[pair[0]].name):
            yield "{} <= {};".format(*map(self._text.value, zip(*field, strict=True)))

    def _loading(self, register: Node) -> Iterator[str]:
        """A register's next value, with if and else for each stretch that a choice drives."""
        start = 0
        for choice, group in groupby(runs(register.inputs[0]), key=self._choice):
            end = start + sum(len(run) * repeats for run, repeats in group)
            bits, data = register.bits[start:end], register.inputs[0][start:end]
            target, start = self._text.value(bits), end
            keyword = ""
            while choice:
                *arms, data = choice.inputs
                for test, value in zip(arms[::2], arms[1::2], strict=True):
                    yield f"{keyword}if ({self._text.value(test)})"
                    yield f"{INDENT}{target} <= {self._text.value(value)};"
                    keyword = "else "
                choice = self._choice((data, 1))
            if not keyword:
                yield from self._copying(bits, data)
            elif data != bits:
                yield from ("else", f"{INDENT}{target} <= {self._text.value(data)};")

    def _choice(self, run: tuple[Bits, int]) -> Node | None:
        node = self._text.inline(run[0])
        return node if node and node.op == "select" and run[1] == 1 else None

    def _rom(self, index: int, cell: Any) -> Iterator[str]:
        """A function, and not an array: a flow that ignores `initial` would leave that empty."""
        name, word = self._memories[index], self._counters[index]
        bits = max(1, (cell.depth - 1).bit_length())
        cases = [(f"{bits}'d{address}", value) for address, value in enumerate(cell.init)]
        lines = (
            f"{case}: {name} = {literal(value, cell.width, hexadecimal=True)};"
            for case, value in [*cases, ("default", 0)]
        )
        yield f"function [{cell.width - 1}:0] {name}(input [{bits - 1}:0] {word});"
        yield from indented([f"case ({word})", *indented(lines), "endcase"])
        yield "endfunction"

    def _ram(self, index: int, cell: Any) -> Iterator[str]:
        name, word = self._memories[index], self._counters[index]
        declared = []
        if any(cell.init):
            lines = [f"{name}[{a}] = {literal(v, cell.width)};" for a, v in enumerate(cell.init)]
        else:
            declared, lines = [f"integer {word};"], []
            for low, high in pairwise([*range(0, cell.depth, _LONGEST_LOOP), cell.depth]):
                lines.append(f"for ({word} = {low}; {word} < {high}; {word} = {word} + 1)")
                lines.append(f"{INDENT}{name}[{word}] = {literal(0, cell.width)};")
        # Some RAM can have no initial contents, so a memory that needs none says so.
        filling = [*declared, *_group("initial", lines)]
        yield from _simulated(filling) if cell.attributes.get("no_init") else filling
        for write in self._graph.writes(index):
            target = f"{name}[{self._text.value(write.inputs[0])}]"
            edge = self._edge(write.cell, write.inputs[2])
            yield from _group(f"always @({edge})", self._storing(write, target))

    def _storing(self, write: Node, target: str, condition: str = "") -> Iterator[str]:
        _, enables, _, data = write.inputs
        low = 0
        for enable, group in groupby(enables):
            width = len(list(group))
            part, value = sliced(target, low, width, len(data)), data[low : low + width]
            test = self._text.operand((enable,)) if condition else self._text.value((enable,))
            yield f"if ({test}{condition}) {part} <= {self._text.value(value)};"
            low += width

    def _reading(self, read: Node, memory: str, depth: int) -> Iterator[str]:
        """Block RAM has no power-on output and nothing past its end; in simulation both are 0."""
        target, zero = self._text.value(read.bits), literal(0, read.width)
        address, address_bits = self._text.operand(read.inputs[0]), len(read.inputs[0])
        writes, place = self._graph.writes(read.cell.memory), self._text.value(read.inputs[0])
        word = f"{memory}[{place}]" if writes else f"{memory}({place})"
        beyond = f"{address} > {literal(depth - 1, address_bits)}"
        has_gap = writes and depth < 1 << address_bits and read.inputs[0] != ZERO
        if not read.is_clocked:
            guard = _simulated([f"{INDENT}{beyond} ? {zero} :"]) if has_gap else []
            yield from (f"assign {target} =", *guard, f"{INDENT}{word};")
            return
        lines = [f"{target} <= {word};"]
        for write in writes:
            if write.index in read.cell.transparent_for:
                same = f" && {self._text.operand(write.inputs[0])} == {address}"
                lines += self._storing(write, target, same)
        if has_gap:
            lines += _simulated([f"if ({beyond}) {target} <= {zero};"])
        if read.inputs[1] != ONE:
            lines = _group(f"if ({self._text.value(read.inputs[1])})", lines)
        yield from _simulated([f"initial {target} = {zero};"])
        yield from _group(f"always @({self._edge(read.cell, read.inputs[2])})", lines)
