"""What tests in every folder share."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from adaline_model.parameters import Geometry, Settings
from adaline_model.patterns import PatternSet
from adaline_sim.cli.main import main

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
PUBLIC_DATA = ROOT.parent / "shared" / "data"
TINY_LIBRARY = CASES / "tiny.lib"
IHP_LIBRARY = "ihp/sg13g2_stdcell_typ_1p20V_25C.lib.gz"
KNOWN_ANSWERS = json.loads((CASES / "known-answers.json").read_text())


def described(inputs, parameters, **geometry):
    """The geometry and the settings of a known answer."""
    settings = dict(parameters)
    weight_bits = settings.pop("weight_bits")
    return Geometry(inputs=inputs, weight_bits=weight_bits, **geometry), Settings(**settings)


def case(name):
    table = np.loadtxt(CASES / name, delimiter=",", skiprows=1, dtype=int, ndmin=2)
    return PatternSet(table[:, :-1], table[:, -1])


def public_data(name):
    """A public data set, which is not part of the repository."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return PUBLIC_DATA / name


def adaline(*arguments, status=0, stdin=None):
    """Run the command line, check its exit status, and return click's result."""
    result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def adaline_json(*arguments, status=0, stdin=None):
    return json.loads(adaline(*arguments, "--json", status=status, stdin=stdin).stdout)
