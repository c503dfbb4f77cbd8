from amaranth.hdl import Module, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.sim import Simulator

from adaline_hdl.export.axi_stream import AxiStreamWrapper, Placement, core_interface
from adaline_hdl.export.interface import PortField
from adaline_model.parameters import Geometry

PAYLOAD = data.StructLayout(
    {
        "x": data.ArrayLayout(signed(9), 2),
        "flags": data.ArrayLayout(1, 3),
        "last": 1,
        "tag": 2,
    }
)


class Echo(wiring.Component):
    i: In(stream.Signature(PAYLOAD))
    o: Out(stream.Signature(PAYLOAD))

    def elaborate(self, platform):
        m = Module()
        wiring.connect(m, wiring.flipped(self.i), wiring.flipped(self.o))
        return m


def test_padding_is_ignored_going_in_and_is_the_sign_coming_out():
    wrapper = AxiStreamWrapper(Echo(), {"o": Placement("out", user=("tag",))})
    source, sink = wrapper.interface
    values = {"x": [-2, 255], "flags": [1, 1, 0], "last": 1, "tag": 2}
    assert source.pack(values) == (0x02_03_00FF_FFFE, 1)

    async def bench(ctx):
        ctx.set(wrapper.s_axis_tdata, 0xFE_FB_FEFF_01FE)
        ctx.set(wrapper.s_axis_tlast, 1)
        ctx.set(wrapper.s_axis_tvalid, 1)
        bits = [ctx.get(getattr(wrapper, port.name)) for port in sink.payload]
        assert bits == [0x03_00FF_FFFE, 2, 1]
        assert sink.unpack(bits) == {"x.0": -2, "x.1": 255, "flags": 3, "tag": 2, "last": 1}
        assert (ctx.get(wrapper.out_tvalid), ctx.get(wrapper.s_axis_tready)) == (1, 0)

    simulator = Simulator(wrapper)
    simulator.add_testbench(bench)
    simulator.run()


def test_the_ports_of_the_core():
    interface = core_interface(Geometry(inputs=100, weight_bits=12, lanes=9), setting_ports=True)
    widths = {port.name: port.width for s in interface for port in s.payload}
    assert widths == {
        "s_axis_tdata": 16,
        "s_axis_tuser": 2,
        "s_axis_tlast": 1,
        "cfg_rule": 2,
        "cfg_dead_zone": 19,
        "cfg_target": 19,
        "cfg_shift": 6,
        "m_axis_tdata": 56,
        "m_axis_tuser": 1,
        "s_axis_weight_tdata": 24,
        "s_axis_weight_tuser": 1,
        "m_axis_weight_tdata": 16,
    }
    assert interface["i"].port("tuser").pack({"train": 1}) == 0b10
    assert interface["o"].port("tdata").fields == (
        PortField("sum", 0, 19, 24, True),
        PortField("verdict", 24, 2, 8, True),
        PortField("delta", 32, 21, 24, True),
    )
