"""Tries every feature on every kind of circuit, and writes what it finds to docs/features.md.

Run it with `make features`. test_features.py fails if that page is out of date.
"""

import contextlib
import os
import random
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from amaranth.hdl import Fragment
from click.testing import CliRunner

from adaline_hdl.export import markdown
from adaline_hdl.fpga.boards import board_named
from adaline_hdl.fpga.flow import Design
from adaline_hdl.ports.tiny_tapeout import NarrowPort
from adaline_model.errors import NoMeaning, NotBuilt
from adaline_sim import Choices, Traffic, load_circuit, open_bench
from adaline_sim.benches.coverage import Follower
from adaline_sim.benches.scenarios import scenarios
from adaline_sim.circuits.build import Build
from adaline_sim.cli.main import main
from adaline_sim.plans.kinds import KINDS as LEARNERS
from adaline_sim.runs.running import simulate
from adaline_sim.sweeps import study
from adaline_sim.system.designs import board_circuit, serial_design
from adaline_sim.traffic import Access, Pattern
from tests.sim.families import of_every_family
from tests.support import ROOT

PAGE = ROOT / "docs" / "features.md"
SAVED = "saved"


@dataclass(frozen=True)
class Kind:
    """`command` and `options` make one from the `data`. With `entries`, it becomes a table."""

    name: str
    page: str
    command: str
    options: str = ""
    data: str = "rows.csv"
    entries: int | None = None

    @property
    def arguments(self):
        chosen = {"rows.csv": "--ignore level", "levels.csv": ""}.get(self.data, "")
        epochs = "--epochs 2" if self.command == "run" else ""
        return f"{self.data} {chosen} {epochs} {self.options}".split()


SAMPLES = "--input-bits 6"
KINDS = (
    Kind("Element", "training.md", "run", "--positive top"),
    Kind("Bank", "training.md", "run", "--multiclass"),
    Kind("MADALINE", "madaline.md", "run", "--hidden 2"),
    Kind("Table of entries", "entries.md", "run", "--positive top", entries=2),
    Kind("Element on samples", "numbers.md", "run", f"--positive top {SAMPLES}"),
    Kind("Bank on samples", "numbers.md", "run", f"--multiclass {SAMPLES}"),
    Kind("MADALINE on samples", "numbers.md", "run", f"--hidden 2 {SAMPLES}"),
    Kind("Regression", "numbers.md", "run", f"--regress {SAMPLES}", "levels.csv"),
    Kind("Filter", "filter.md", "filter", "--taps 2", "--input x.csv --desired d.csv"),
    *(Kind(name, *row) for name, row in of_every_family("FEATURE_ROWS").items()),
    Kind("Gaussian classifier", "networks.md", "bayes"),
    Kind("Fixed network", "networks.md", "network", "--positive top"),
)


class Cell(NamedTuple):
    verdict: str
    reason: str = ""


def write_data():
    """Two columns of few values, so that every circuit is small."""
    rng = np.random.default_rng(0)
    rows, levels = ["u,v,level,class"], ["u,v,level"]
    for u, v in [(u, v) for u in range(3) for v in range(4)] * 2:
        levels.append(f"{u + 1}.5,{v + 1}.5,{2 * u - v + rng.normal() / 10:.2f}")
        rows.append(f"{levels[-1]},{'top' if u == 2 else 'mid' if v > 1 else 'low'}")
    Path("rows.csv").write_text("\n".join(rows))
    Path("levels.csv").write_text("\n".join(levels))
    x = rng.normal(size=60) / 5
    np.savetxt("x.csv", x, "%.4f")
    np.savetxt("d.csv", np.convolve(x, [0.6, -0.3])[:60] + rng.normal(size=60) / 500, "%.4f")
    for name, write in of_every_family("DATA_FILES").items():
        write(name)


def prepare(kind):
    """Write the data and a saved circuit into the current folder."""
    write_data()
    adaline(kind.command, *kind.arguments, "--engine", "model", "--out", SAVED)
    if kind.entries:
        table = Build(entries=kind.entries).circuit(SAVED)
        for file in Path(SAVED).iterdir():
            file.unlink()
        table.save(SAVED)


def adaline(*arguments):
    """Exit status 0 says that every check against the model agreed. A refusal is raised."""
    result = CliRunner().invoke(main, list(map(str, arguments)), standalone_mode=False)
    if result.exception and not (isinstance(result.exception, SystemExit) and not result.exit_code):
        raise result.exception.__cause__ or result.exception
    assert not result.return_value, result.output


# Each trial raises a refusal, or returns. With `thorough`, it also simulates the Verilog.


def learns_from_data():
    return any(load_circuit(SAVED).FORMAT is each.format for each in LEARNERS)


def train(kind, thorough):
    if kind.entries:
        raise NotBuilt("no file says which entry a row is for; train it through its ports")
    adaline(kind.command, *kind.arguments, *([] if thorough else ["--engine", "model"]))


def board(kind, thorough):
    device = board_named("icebreaker")
    Fragment.get(serial_design(board_circuit(device, SAVED), device, 1_000_000, 4), None)
    if thorough and learns_from_data():
        adaline("board", *kind.arguments, "--simulate")


def sweep(kind, thorough):
    if not learns_from_data():
        raise NotBuilt("the command takes only what `run` or `filter` trains")
    arguments = [word for word in kind.arguments if word != "--input"]
    with contextlib.ExitStack() as quickly:
        if not thorough:
            # The model stands in for the RTL, so its points must not be kept with the real ones.
            quickly.enter_context(mock.patch.dict(os.environ, ADALINE_CACHE=str(Path.cwd())))
            quickly.enter_context(mock.patch.object(study, "simulate", in_the_model))
        adaline("sweep", *arguments, "--lanes", 2, "--jobs", 1, "--fresh")


def in_the_model(plan, held_out, engine):
    return simulate(plan, held_out, engine="model")


def verify(kind, thorough):
    circuit = load_circuit(SAVED)
    assert scenarios(circuit)
    assert Follower(circuit).corners
    if thorough:
        adaline("verify", SAVED, "--patterns", 6)


def synth(kind, thorough):
    assert Design.of(load_circuit(SAVED).gates())


def tiny_tapeout(kind, thorough):
    Fragment.get(NarrowPort(load_circuit(SAVED).gates()), None)


def on_bus(capacity, kind, thorough):
    Fragment.get(load_circuit(SAVED).peripheral(capacity), None)


def built(options, kind, thorough):
    """Its gates take random traffic beside the model, or all the benches of `verify`."""
    circuit = Build(**build_options(options, kind)).circuit(SAVED)
    operations = list(circuit.exercises.stimulus(random.Random(0)).random(4))
    patterns = [each for each in operations if isinstance(each, Pattern)]
    accesses = [each for each in operations if isinstance(each, Access)]
    with open_bench(circuit, None, "python") as bench:
        assert len(bench.run(Traffic(patterns=patterns, accesses=accesses)).steps) == len(patterns)
    bench.scoreboard.assert_clean()
    if thorough:
        from adaline_sim.benches.job import Options
        from adaline_sim.commands.verify import verify

        assert verify(circuit, options=Options(patterns=6)).agrees


def build_options(options, kind):
    if "converter" in options and kind.command == "filter":
        return {"converter": [converter_for(load_circuit(SAVED).combiner)]}
    if "shrink" in options:
        return {"shrink": kind.data if kind.command != "filter" else "rows.csv"}
    return options


def converter_for(combiner):
    """Offset binary, over about the range of the filter's input."""
    half_range = 2 ** (combiner.geometry.input_bits - 1) / combiner.input_scales[0].factor
    return f"u12:{half_range:g}/2000:{-half_range:g}"


class Feature(NamedTuple):
    heading: str
    trial: Callable


FEATURES = {
    "Commands": (
        Feature("Train or fit", train),
        Feature("On a board", board),
        Feature("`sweep`", sweep),
        Feature("`verify`", verify),
        Feature("`synth`", synth),
    ),
    "Builds": (
        Feature("`--constant`", partial(built, {"constant": True})),
        Feature("`--shrink`", partial(built, {"shrink": True})),
        Feature("`--setting-ports`", partial(built, {"setting_ports": True})),
        Feature("`--delay`", partial(built, {"choices": Choices(delay=3)})),
        Feature("`--entries`", partial(built, {"entries": 3})),
    ),
    "Ports": (
        Feature("`--raw`", partial(built, {"raw": True})),
        Feature("`--converter`", partial(built, {"converter": ["u6:0.125"]})),
        Feature("`--bus`", partial(on_bus, 4)),
        Feature("`--keep-streams`", partial(on_bus, None)),
        Feature("`--tiny-tapeout`", tiny_tapeout),
    ),
}


def tried(feature, kind, thorough=False):
    """Any error but the two refusals is a fault."""
    try:
        feature.trial(kind, thorough)
    except NoMeaning as refusal:
        return Cell("means nothing", reason_in(refusal.message))
    except NotBuilt as refusal:
        return Cell("not built", reason_in(refusal.message))
    return Cell("yes")


def reason_in(message):
    """Without the option and the kind, so that one note serves many cells."""
    reason = re.sub(r"^\S+ (has no meaning|is not built) for [^,:]*(, since|:) ", "", message)
    reason = reason.removesuffix("; leave it out")
    return f"{reason[0].upper()}{reason[1:]}."


def cells_of(kind):
    prepare(kind)
    every = (feature for features in FEATURES.values() for feature in features)
    return {feature.heading: tried(feature, kind) for feature in every}


INTRODUCTION = """# Kinds and features

A filter takes `--constant`, and becomes a fixed FIR. It takes no `--raw`, since it has no columns.
These tables say as much for every kind of circuit. What **means nothing** will always be refused;
what is **not built** would make sense.

A test tries every cell on a small circuit, and `make features` writes this page from what it finds.
It trains and sweeps in the golden model, simulates each build and each encoder beside it, and
elaborates the rest. `make test-long` also trains in the RTL and on a simulated board, and puts each
build and encoder through `verify`.
"""


def page_of(cells):
    """`cells` has those of each kind, by its name."""
    parts = [INTRODUCTION.rstrip()]
    for title, features in FEATURES.items():
        headings, reasons, rows = [feature.heading for feature in features], [], []
        for kind in KINDS:
            rows.append([f"[{kind.name}]({kind.page})"])
            for verdict, reason in (cells[kind.name][heading] for heading in headings):
                if reason and reason not in reasons:
                    reasons.append(reason)
                rows[-1].append(f"{verdict} ({reasons.index(reason) + 1})" if reason else verdict)
        notes = "\n".join(f"{number}. {reason}" for number, reason in enumerate(reasons, 1))
        parts += [f"## {title}", markdown.table(["Kind", *headings], rows), notes]
    return "\n\n".join(filter(None, parts)) + "\n"


def cells_in(page):
    """The inverse of `page_of`."""
    cells = {}
    for section in page.split("\n## ")[1:]:
        reasons = dict(re.findall(r"^(\d+)\. (.*)", section, re.MULTILINE))
        lines = (line.strip("| ").split(" | ") for line in section.splitlines() if line[:1] == "|")
        (_, *headings), _, *rows = lines
        for link, *texts in rows:
            own = cells.setdefault(link[1 : link.index("]")], {})
            for heading, text in zip(headings, texts, strict=True):
                verdict, _, number = text.removesuffix(")").partition(" (")
                own[heading] = Cell(verdict, reasons.get(number, ""))
    return cells


if __name__ == "__main__":
    found = {}
    for each in KINDS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            found[each.name] = cells_of(each)
    PAGE.write_text(page_of(found), encoding="utf-8")
