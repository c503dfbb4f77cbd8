"""`--converter` on a filter: from a recording in volts to gates that take a converter's codes."""

import numpy as np
import pytest

from adaline_model.errors import InputError, NoMeaning
from adaline_sim import export, load_circuit, open_bench
from adaline_sim.circuits.build import Build
from tests.hdl.export.verilog_tools import icarus
from tests.support import adaline, adaline_json

LSB = 3.3 / 4096
CONVERTER = "u12:3.3/4096"
PATH = [0.5, -0.3, 0.1]


def volts(count, seed):
    """Both signals ride on an offset, as a single supply leaves them."""
    x = np.random.default_rng(seed).normal(size=count) / 8
    return x + 1.6, np.convolve(x, PATH)[:count] + 1.2


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("volts")
    x, desired = volts(3000, 0)
    np.savetxt(folder / "x.csv", x, "%.4f")
    np.savetxt(folder / "d.csv", desired, "%.4f")
    signals = "--input", folder / "x.csv", "--desired", folder / "d.csv"
    adaline("filter", *signals, "--taps", 4, "--engine", "model", "--out", folder / "design")
    return folder / "design"


def test_a_filter_learns_from_codes_down_to_the_converters_own_noise(saved):
    circuit = Build(converter=[CONVERTER], zero_weights=True).circuit(saved)
    codes = np.rint(np.column_stack(volts(1500, 1)) / LSB).astype(int)
    with open_bench(circuit) as bench:
        errors = bench.present(codes, np.ones(len(codes), int))["error"]
    bench.scoreboard.assert_clean()
    # Rounding both signals leaves a third of a step.
    assert np.sqrt(np.mean(load_circuit(saved).combiner.in_units(errors[750:]) ** 2)) < 0.45 * LSB


def test_a_fixed_fir_gives_volts_from_codes(saved):
    circuit = Build(converter=[CONVERTER], constant=True).circuit(saved)
    x, desired = volts(40, 2)
    with open_bench(circuit, None, "python") as bench:
        outputs = bench.recognise(np.rint(x[:, None] / LSB).astype(int))["output"]
    bench.scoreboard.assert_clean()
    given = load_circuit(saved).combiner.output_scale.values(outputs)
    assert given[4:] == pytest.approx(desired[4:], abs=LSB)


@pytest.mark.parametrize("more", [[], ["--constant"], ["--setting-ports"], ["--delay", 5]])
def test_the_export_passes_its_bench(saved, more, tmp_path):
    summary = adaline_json("export", saved, "--converter", CONVERTER, *more, "--out", tmp_path)
    assert icarus(tmp_path, "adaline.v", "adaline_tb.v").returncode == 0
    assert {field["bits"] for field in summary["raw"]} == {12}


def test_a_signal_with_no_converter_keeps_the_filters_own_codes(saved):
    circuit = Build(converter=[f"input={CONVERTER}"]).circuit(saved)
    (desired,) = circuit.responses
    assert desired.bits == load_circuit(saved).combiner.geometry.output_bits
    for code in (desired.lowest, -1, 0, 1, desired.highest):
        assert desired.inputs(code) == [code]


@pytest.mark.parametrize(
    ("converter", "cause"),
    [
        ("u12:0.8", "in the recording's units"),
        ("u12:3.3/4096:-3.3", "in the recording's units"),
        ("mic=u12:0.0008", "none of the filter's signals: input, desired"),
    ],
)
def test_a_converter_that_cannot_be_meant_is_refused(saved, converter, cause):
    with pytest.raises(InputError, match=cause):
        Build(converter=[converter]).circuit(saved)


def test_a_filter_still_has_no_columns(saved):
    with pytest.raises(NoMeaning, match="--raw"):
        Build(converter=[CONVERTER], raw=True).circuit(saved)


def test_on_a_bus_the_converters_need_their_streams(saved, tmp_path):
    with pytest.raises(InputError, match="add --keep-streams"):
        export(tmp_path, saved, converter=[CONVERTER], bus="wishbone")
