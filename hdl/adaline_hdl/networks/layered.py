"""A layered network of threshold elements with fixed weights, at one pattern a clock."""

from collections.abc import Sequence
from typing import NamedTuple

from amaranth.hdl import Const, Module, Mux, Signal, Value, signed
from amaranth.lib import data

from adaline_hdl.limiter import Limiter
from adaline_hdl.networks.delivery import Recogniser
from adaline_hdl.pipeline import delayed, named, spread
from adaline_hdl.ports import VERDICT
from adaline_hdl.summing_node import add_up, tree_levels
from adaline_hdl.terms import MINUS, PLUS, Term
from adaline_model.networks.layered import Network, Unit


class _Number(NamedTuple):
    """A fixed-point input."""

    value: Value


class _Sign(NamedTuple):
    """A signal that is always +1 or −1."""

    high: Value


class _Verdict(NamedTuple):
    """A signal that may also be unidentified."""

    identified: Value
    low: Value


_Source = _Number | _Sign | _Verdict


class LayeredNetwork(Recogniser):
    """The inputs and every layer end in a register, and `network.stages` more lie in each layer.

    A weight of zero costs no gates, and neither does an unidentified state that cannot arise.
    """

    def __init__(self, network: Network) -> None:
        self.network = network
        point = network.fixed_point
        x = data.ArrayLayout(signed(point.bits), network.inputs) if point else network.inputs
        largest = 1 << point.bits - 1 if point and len(network.layers) == 1 else 1
        reach = max(unit.reach(largest) for unit in network.layers[-1])
        result = {
            "sums": data.ArrayLayout(signed(max(reach.bit_length() + 1, 2)), network.outputs),
            "verdicts": data.ArrayLayout(VERDICT, network.outputs),
        }
        super().__init__(data.StructLayout({"x": x}), data.StructLayout(result))

    def elaborate(self, platform: object) -> Module:
        m, network = Module(), self.network
        x = delayed(m, self.i.payload.x, 1, "x")
        kind = _Number if network.fixed_point else _Sign
        sources: list[_Source] = [kind(x[index]) for index in range(network.inputs)]
        result = Signal(self.o.payload.shape())
        for depth, layer in enumerate(network.layers, 1):
            inputs, sources = sources, []
            for index, unit in enumerate(layer):
                name = f"layer{depth}_element{index + 1}"
                terms, never_zero = _terms(m, unit, inputs, name)
                registers = spread(network.stages, tree_levels(len(terms)) + 1)
                total = add_up(m, terms, registers, f"{name}_node").value
                m.submodules[name] = limiter = Limiter(len(total), unit.dead_zone)
                m.d.comb += limiter.total.eq(total)
                if depth == len(network.layers):
                    m.d.comb += result.sums[index].eq(total)
                    m.d.comb += result.verdicts[index].eq(limiter.verdict)
                elif never_zero and not unit.dead_zone:
                    sources.append(_Sign(delayed(m, ~limiter.below, 1, name)))
                else:
                    sources.append(_Verdict(*delayed(m, limiter.verdict, 1, name)))

        cycles = len(network.layers) * (1 + network.stages)
        accepted = self.i.valid & self.i.ready
        self.deliver(m, result, accepted, cycles, depth=cycles + 2, idle=Const(1))
        return m


def _terms(m: Module, unit: Unit, sources: Sequence[_Source], name: str) -> tuple[list[Term], bool]:
    """An element's terms, the threshold first, and whether their sum is always odd."""
    threshold, terms, even = unit.weights[0], [], True
    for index, (weight, source) in enumerate(zip(unit.weights[1:], sources, strict=True), 1):
        if not weight:
            continue
        size, negate = abs(weight), MINUS if weight < 0 else PLUS
        match source:
            case _Sign(high):
                # w·x is 2w for a high bit and nothing for a low one, less w either way.
                threshold -= weight
                size *= 2
                value = Mux(high, size, 0)
            case _Verdict(identified, low):
                value, negate = Mux(identified, size, 0), negate ^ low
            case _Number(number):
                value = number if size == 1 else number * size
        even &= size % 2 == 0
        terms.append(Term(named(m, value, f"{name}_term{index}"), negate))
    first = Term(Const(threshold, signed(threshold.bit_length() + 1)))
    return [first, *terms], even and threshold % 2 == 1
