"""What import-linter cannot see: gates that reach a model through their saved data."""

import ast
from pathlib import Path

import adaline_hdl

OF_THE_MODELS = {"pace", "settling", "answer", "BankModel"}


def test_gates_use_neither_the_pace_nor_the_answers_of_a_saved_circuit():
    used = {
        getattr(node, "attr", None) or node.name
        for path in Path(adaline_hdl.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Attribute | ast.alias)
    }
    assert "weights" in used
    assert not used & OF_THE_MODELS
