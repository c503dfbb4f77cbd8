"""A plain Verilog bench for any stream component, on the ports that `to_verilog` gives it."""

from amaranth.hdl import Value
from amaranth.lib.wiring import In


def bench(component, sent, wanted, *, patience=20_000):
    """After one clock of reset, offer the payloads in `sent` on each stream, and expect `wanted`.

    It prints PASS, or FAIL. Payloads are given as for `Layout.const`.
    """
    lines = ["reg clk = 0, rst = 1; always #5 clk = !clk; always @(posedge clk) rst <= 0;"]
    ports, finished = [".clk(clk), .rst(rst)"], []
    for name, member in component.signature.members.items():
        if member.is_port:
            continue
        payload = getattr(component, name).payload
        width, is_input = len(Value.cast(payload)), member.flow == In
        words = [payload.shape().const(p).as_bits() for p in {**sent, **wanted}.get(name, [])]
        count, word = len(words), f"{name}_words[{name}_count]"
        lines += [
            f"reg [{width - 1}:0] {name}_words [0:{count}]; integer {name}_count = 0;",
            *(f"initial {name}_words[{n}] = {width}'h{w:x};" for n, w in enumerate([*words, 0])),
            f"wire {name}_valid, {name}_ready; wire [{width - 1}:0] {name}_payload;",
            f"wire {name}_moves = !rst && {name}_valid && {name}_ready;",
            f"always @(posedge clk) {name}_count <= {name}_count + {name}_moves;",
        ]
        if is_input:
            lines.append(f"assign {name}_valid = !rst && {name}_count < {count};")
            lines.append(f"assign {name}_payload = {word};")
        else:
            lines.append(f"assign {name}_ready = 1;")
            lines.append(
                f"always @(posedge clk) if ({name}_moves && {name}_payload !== {word}) begin "
                f'$display("FAIL: {name} %0d", {name}_count); $finish; end'
            )
        ports += [f".{name}_{part}({name}_{part})" for part in ("valid", "ready", "payload")]
        finished.append(f"{name}_count == {count}")
    return "\n".join(
        [
            "`timescale 1ns / 1ps\nmodule bench;",
            *lines,
            f"made dut({', '.join(ports)});",
            f"always @(negedge clk) if ({' && '.join(finished)})",
            'begin $display("PASS"); $finish; end',
            f'initial begin #{10 * patience} $display("FAIL: no end"); $finish; end',
            "endmodule\n",
        ]
    )
