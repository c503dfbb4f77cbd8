from contextvars import Context

import pytest

from adaline_model.errors import InputError
from adaline_model.parameters import Choices
from tests.support import adaline


def in_python(error):
    return Context().run(str, error)


def test_a_python_caller_reads_of_arguments_and_the_command_line_of_options():
    with pytest.raises(InputError) as refusal:
        Choices(target=3, dead_zone=5)
    assert in_python(refusal.value) == "`target` (3) must be above `dead_zone` (5)"
    printed = Context().run(adaline, "run", "xor", "--target=3", "--dead-zone=5", status=2)
    assert "--target (3) must be above --dead-zone (5)" in printed.output


@pytest.mark.parametrize(
    "text", ["save one with `adaline run --out`", "run adaline synth --board ulx3s", "a--b.csv"]
)
def test_commands_and_names_in_a_message_stay_as_they_are(text):
    assert in_python(InputError(text)) == text
