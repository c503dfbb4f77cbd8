import tempfile

import pytest

from tests.sim.benches.own_rtl import own_rtl
from tests.support import adaline


@pytest.mark.parametrize(
    ("simulator", "waveform"),
    [("icarus", "waves.fst"), pytest.param("verilator", "waves.vcd", marks=pytest.mark.long)],
)
def test_the_waveform_is_written_whatever_the_temporary_folder_is_called(
    tmp_path, monkeypatch, simulator, waveform
):
    for name in ("Jörg Müller", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "Jörg Müller"))
    monkeypatch.chdir(work := tmp_path / "work")
    (work / "dump.fst").write_text("my own")
    run = ["--test", "initial_weights", "--simulator", simulator, "--waves"]
    adaline("verify", "--inputs", 4, *own_rtl(tmp_path), *run)
    assert (work / "verify-results" / waveform).stat().st_size > 500
    assert sorted(path.name for path in work.iterdir()) == ["dump.fst", "verify-results"]
    assert (work / "dump.fst").read_text() == "my own"
