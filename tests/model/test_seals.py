import pytest

from adaline_model.errors import InputError
from adaline_model.seals import write_sealed

PLAIN = {"a.v": "module a;\n", "a_tb.v": "module a_tb;\n", "a.md": "# a\n", "a.core": "CAPI=2:\n"}
ON_A_BUS = {"a.v": "module a(clk);\n", "a.md": "See driver.c.\n", "driver.c": "int x;\n"}


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("edited", [False, True])
def test_a_file_that_is_typed_or_edited_stops_every_write(tmp_path, name, edited):
    if edited:
        write_sealed(tmp_path, PLAIN, "a")
    (tmp_path / name).write_text("mine\n" + contents(tmp_path).get(name, ""))
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"{name} was written or edited by someone else"):
        write_sealed(tmp_path, dict.fromkeys(PLAIN, "new\n"), "a")
    assert contents(tmp_path) == before


def test_nothing_of_an_earlier_export_is_left_but_what_was_edited(tmp_path):
    write_sealed(tmp_path, PLAIN, "a")
    (tmp_path / "notes.md").write_text("mine")
    (tmp_path / "a.core").write_text(contents(tmp_path)["a.core"] + "# mine\n")
    (tmp_path / "a.v").write_bytes((tmp_path / "a.v").read_bytes().replace(b"\n", b"\r\n"))
    write_sealed(tmp_path, ON_A_BUS, "a")
    assert contents(tmp_path).keys() == {*ON_A_BUS, "notes.md", "a.core"}


def test_a_file_that_another_module_needs_stays(tmp_path):
    write_sealed(tmp_path, {"b.md": ON_A_BUS["a.md"], "driver.c": "int x;\n"}, "b")
    write_sealed(tmp_path, ON_A_BUS, "a")
    write_sealed(tmp_path, PLAIN, "a")
    assert contents(tmp_path).keys() == {*PLAIN, "b.md", "driver.c"}


def test_an_export_of_the_first_release_is_replaced(tmp_path):
    (tmp_path / "a.v").write_text("// | Written by adaline-hdl 0.1.0 (0BSD).\n")
    (tmp_path / "a_tb.v").write_text("// A self-checking bench for the module a.\n")
    write_sealed(tmp_path, ON_A_BUS, "a")
    assert contents(tmp_path).keys() == {*ON_A_BUS}
