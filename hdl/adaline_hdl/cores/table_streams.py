"""The stream ends of circuits that keep their weights in tables."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from amaranth.hdl import Cat, Const, Module, ShapeLike, Signal, Value, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from adaline_hdl.blocks.payloads import access_layout, reply_layout
from adaline_hdl.schedules.scan import Scan
from adaline_hdl.schedules.weight_table import ConstantTable, WeightTable
from adaline_hdl.sources.pattern_store import PatternStore
from adaline_model.parameters import Geometry


def inputs_shape(geometry: Geometry) -> ShapeLike:
    """Of `x` in a beat: a bit for each ±1 input, or an array of samples."""
    if geometry.input_bits:
        return data.ArrayLayout(signed(geometry.input_bits), geometry.lanes)
    return geometry.beat_bits


def stream_ports(beat: dict[str, object], result: dict[str, object]) -> dict[str, wiring.Member]:
    return {
        "i": In(stream.Signature(data.StructLayout(beat))),
        "o": Out(stream.Signature(data.StructLayout(result))),
    }


def access_ports(widest: Geometry, elements: int) -> dict[str, wiring.Member]:
    """The core's, with the `element` whose weight it is."""
    access = {**access_layout(widest).members, "element": (elements - 1).bit_length()}
    return {
        "access": In(stream.Signature(data.StructLayout(access))),
        "reply": Out(stream.Signature(reply_layout(widest))),
    }


def serve_accesses(
    m: Module, ports: wiring.Component, tables: Sequence[WeightTable], empty: Value
) -> Value:
    """An access waits until the circuit is `empty`. Returns whether no pattern may begin."""
    access, reply = ports.access, ports.reply
    request, waiting = Signal(access.payload.shape(), reset_less=True), Signal()
    restoring = Cat(table.restoring for table in tables).any()
    for table in tables:
        m.d.comb += table.request.eq(request)
        m.d.comb += table.serve.eq(waiting & empty & ~table.serving)
    m.d.comb += [
        access.ready.eq(~(waiting | reply.valid | restoring)),
        reply.payload.value.eq(reduce(or_, (table.value for table in tables))),
    ]
    with m.If(access.ready):
        m.d.sync += request.eq(access.payload)
        m.d.sync += waiting.eq(access.valid)
    with m.If(reply.ready):
        m.d.sync += reply.valid.eq(0)
    with m.If(tables[0].done):
        m.d.sync += waiting.eq(0)
        m.d.sync += reply.valid.eq(1)
    return waiting | restoring


def one_at_a_time(
    m: Module,
    ports: wiring.Component,
    store: PatternStore,
    tables: Sequence[WeightTable],
    *,
    finished: Value,
) -> Value:
    """Take a pattern into `store`, offer a result after it has `finished`, and only then go on.

    So the result can stay in the registers in which it was made. Accesses go to the `tables`.
    Returns whether the circuit is at rest.
    """
    working = Signal()
    held = serve_accesses(m, ports, tables, ~(working | store.partway)) if tables else Const(0)
    m.d.comb += [
        ports.i.ready.eq(store.partway | ~(working | ports.o.valid | held)),
        store.beat.eq(ports.i.payload),
        store.accept.eq(ports.i.valid & ports.i.ready),
    ]
    m.d.sync += [
        working.eq(store.ends | working & ~ports.o.valid),
        ports.o.valid.eq(finished | ports.o.valid & ~ports.o.ready),
    ]
    misframed = Signal(reset_less=True)
    with m.If(store.ends):
        m.d.sync += misframed.eq(store.misframed)
    m.d.comb += ports.o.payload.misframed.eq(misframed)
    return ~(working | store.partway | held)


def feed(m: Module, table: ConstantTable, store: PatternStore, scan: Scan, *, blank: Value) -> None:
    """Once a pattern is in the `store`, sum it with every entry. With `blank`, every sum is 0."""
    m.d.comb += [
        scan.sum.eq(store.ends),
        store.fold.eq(scan.turn.fold),
        table.turn.eq(scan.turn),
        table.factors.eq(store.factors),
        table.blank.eq(blank),
    ]


def gathered(m: Module, value: Value, count: int, enable: Value, name: str) -> Signal:
    """The last `count` values that came with `enable`, the earliest lowest."""
    register = Signal(count * len(value), name=name, reset_less=True)
    with m.If(enable):
        m.d.sync += register.eq(Cat(register[len(value) :], value))
    return register
