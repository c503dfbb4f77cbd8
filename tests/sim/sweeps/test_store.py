import shutil

import pytest

import adaline_hdl
import adaline_model
import adaline_sim
from adaline_sim.sweeps import store as job_store
from adaline_sim.sweeps.outcomes import Measured


@pytest.mark.parametrize("package", [adaline_model, adaline_hdl, adaline_sim])
def test_an_edit_in_any_folder_of_the_source_changes_the_key(package, tmp_path, monkeypatch):
    copy = shutil.copytree(package.__path__[0], tmp_path / "copy")
    digest = job_store.code_digest.__wrapped__
    seen = [digest()]
    monkeypatch.setattr(package, "__path__", [str(copy)])
    assert digest() == seen[0]
    for file in copy.rglob("__init__.py"):
        file.write_text("edited")
        seen.append(digest())
    assert len(set(seen)) == len(seen) > 3


@pytest.mark.parametrize(("right", "wrong"), [("1234", "1284"), ("}", ""), ("Measured", "Trained")])
def test_a_damaged_answer_is_not_used(store, right, wrong):
    answer = Measured(logic_cells=1234, block_rams=0, fmax_mhz=50.5)
    job_store.keep("key", answer)
    assert job_store.kept("key") == answer
    [file] = store()
    file.write_text(file.read_text().replace(right, wrong))
    assert job_store.kept("key") is None
