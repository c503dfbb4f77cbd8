import json

import numpy as np
import pytest
from amaranth.hdl import Module, signed
from amaranth.lib import data, stream, wiring

from adaline_hdl.core import Core
from adaline_model.errors import ToolError
from adaline_model.parameters import Geometry, Settings
from adaline_sim.bench import Bench
from adaline_sim.engines.choice import ENGINES, open_engine
from adaline_sim.engines.cxxrtl import Build
from adaline_sim.engines.transactions import Exchange
from tests.sim.random_traffic import random_set, random_traffic
from tests.support import adaline, adaline_json

LAYOUT = data.StructLayout({"pad": 61, "number": signed(9), "flags": data.ArrayLayout(1, 2)})


class Negator(wiring.Component):
    """Wholly combinational, and nothing like the core."""

    numbers: wiring.In(stream.Signature(LAYOUT))
    negated: wiring.Out(stream.Signature(signed(10)))

    def elaborate(self, platform):
        m = Module()
        m.d.comb += [
            self.negated.valid.eq(self.numbers.valid),
            self.negated.payload.eq(-self.numbers.payload.number),
            self.numbers.ready.eq(self.negated.ready),
        ]
        return m


@pytest.mark.parametrize("name", ENGINES)
def test_any_stream_component_runs_from_its_signature(name):
    with open_engine(Negator(), name) as engine:
        offers = engine.ports["numbers"].pack(
            3, {"number": [-256, 255, 7], "pad": -1, "flags.1": 1}
        )
        stalls = {"numbers": np.array([True, False]), "negated": np.array([False, True, True])}
        trace = engine.exchange(
            Exchange(offers={"numbers": offers}, expects={"negated": 3}, stalls=stalls)
        )
    negated = trace.streams["negated"]
    assert engine.ports["negated"].read(negated.payloads, "value").tolist() == [256, -255, -7]
    assert (negated.appeared.tolist(), negated.taken.tolist()) == ([1, 5, 7], [3, 6, 9])
    assert (trace.end, trace.rounds, trace.fault) == (10, 1, None)


def test_both_engines_give_the_same_answers_in_the_same_cycles():
    geometry = Geometry(inputs=7, weight_bits=48, lanes=3, stages=1, level_bits=60)
    settings = Settings(rule="gated", dead_zone=8, target=32, shift=3)
    outcomes = []
    for name in ENGINES:
        rng = np.random.default_rng(1)
        with open_engine(Core(geometry), name) as engine:
            bench = Bench(engine, geometry, settings)
            trained = bench.train(random_set(rng, 7, 5), 50).deltas.tolist()
            answers = [bench.run(random_traffic(rng, geometry)) for _ in range(4)]
            bench.run(random_traffic(rng, geometry, cycle_limit=17))
            bench.reset()
            outcomes.append((trained, answers, bench.read_weights(), engine.cycle))
            bench.scoreboard.assert_clean()
    assert outcomes[0] == outcomes[1]
    assert not any(trained[-1])


@pytest.mark.parametrize("name", ENGINES)
def test_the_waveform_has_readable_names_and_the_trained_weight(name, tmp_path):
    result = adaline_json("run", "and", "--engine", name, "--vcd", tmp_path / "and.vcd")
    lines = [line.split() for line in (tmp_path / "and.vcd").read_text().splitlines()]
    codes = {line[4]: line[3] for line in lines if line[:1] == ["$var"]}
    scopes = {line[2] for line in lines if line[:1] == ["$scope"]}
    assert {"summing_node", "limiter", "adaptation_unit", "weight_store"} <= scopes
    assert {"clk", "w0", "w1", "verdict", "delta"} <= set(codes)
    last = [line[0] for line in lines if line[1:] == [codes["w1"]]][-1]
    assert int(last[1:], 2) == result["weights"][1] > 0
    assert [path.name for path in tmp_path.iterdir()] == ["and.vcd"]


def test_a_short_run_needs_no_compiling(monkeypatch, tmp_path):
    monkeypatch.setenv("ADALINE_CACHE", str(tmp_path))
    with open_engine(Negator(), cycles=100) as engine:
        assert (engine.name, engine.advice) == ("python", None)


def test_a_long_run_compiles_and_then_the_cache_serves_with_no_compiler(monkeypatch, tmp_path):
    monkeypatch.setenv("ADALINE_CACHE", str(tmp_path))
    with open_engine(Negator(), cycles=10**7) as engine:
        assert engine.name == "compiled"
    monkeypatch.setenv("CXX", "no-such-compiler")
    with open_engine(Negator(), cycles=1) as engine:
        assert engine.name == "compiled"


def test_with_no_compiler_it_runs_and_says_what_would_be_faster(monkeypatch, tmp_path):
    monkeypatch.setenv("ADALINE_CACHE", str(tmp_path))
    monkeypatch.setenv("CXX", "no-such-compiler")
    printed = adaline("run", "parity7", "--epochs", 10**4, "--seconds", 0.01, "--json")
    result = json.loads(printed.stdout)
    assert "the engine is amaranth.sim" in printed.stderr
    assert (result["engine"], result["agrees"]) == ("python", True)
    assert "install g++" in result["notes"][-1]
    assert "install g++" in adaline("run", "and", "--engine", "compiled", status=2).stderr


def test_a_damaged_build_is_named_with_the_fix(monkeypatch, tmp_path):
    (tmp_path / "simulation.so").write_text("cut short")
    monkeypatch.setattr(Build, "library", lambda build, progress: tmp_path / "simulation.so")
    with pytest.raises(ToolError, match=r"cannot load the compiled simulation.*delete"):
        open_engine(Negator(), "compiled")


def test_a_failed_build_leaves_nothing_in_the_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("ADALINE_CACHE", str(tmp_path))
    monkeypatch.setenv("CXX", "false")
    with pytest.raises(ToolError, match=r"(?s)false failed.*--engine python"):
        open_engine(Negator(), "compiled")
    assert list((tmp_path / "cxxrtl").iterdir()) == []


def test_a_stray_quote_in_the_compiler_variable_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("ADALINE_CACHE", str(tmp_path))
    monkeypatch.setenv("CXX", 'g++ "-O2')
    assert "cannot read CXX" in adaline("run", "and", "--engine", "compiled", status=2).stderr
