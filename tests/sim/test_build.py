"""The options that choose a circuit, and the two ways to refuse one."""

from dataclasses import fields

import pytest

from adaline_model.choices import Choices
from adaline_model.errors import NoMeaning, NotBuilt
from adaline_sim import export, load_circuit
from adaline_sim.circuits.build import Build, BuildOptions


def test_the_commands_take_every_field_of_a_build():
    assert BuildOptions.__annotations__ == {each.name: each.type for each in fields(Build)}


def test_an_unknown_argument_is_named_and_nothing_is_written(tmp_path):
    with pytest.raises(TypeError, match="zero_weight"):
        export(tmp_path, inputs=3, zero_weight=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "build", [Build(zero_weights=True), Build(setting_ports=True), Build(entries=4)]
)
def test_what_only_learning_needs_means_nothing_for_fixed_weights(build):
    with pytest.raises(
        NoMeaning, match="has no meaning for this network with fixed weights, since"
    ):
        build.circuit(load_circuit("xor"))


def test_what_would_make_sense_is_refused_as_not_built():
    with pytest.raises(NotBuilt, match="is not built with a delay: they take turns") as refusal:
        Build(choices=Choices(taps=2, delay=2), entries=4).circuit()
    assert not isinstance(refusal.value, NoMeaning)
