"""The speed of `adaline run` on each simulator, beside amaranth.sim and another checkout."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent.parent
DIGITS = ("digits", "--threshold", 8, "--classes", "3,8")
# Under `lms` nearly every pattern updates, which is the most work for the checks.
LMS = ("--rule", "lms", "--weight-bits", 20, "--dead-zone", 0, "--target", 2**18, "--shift", 12)
LONG_EPOCHS, PYTHON_EPOCHS = 5000, 4
# How many times quicker than the release Verilator's route should be.
TARGETS = {"digits, empty cache": 3, "digits, full cache": 2, "a million more cycles": 2}
TARGET_OVER_PYTHON = 2700


def clocks():
    """Seconds on the wall, and of processor time in all child processes."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return np.array([time.perf_counter(), children.ru_utime + children.ru_stime])


class Route:
    """One checkout on one simulator. It works in `folder`, which has the data files."""

    def __init__(self, checkout, simulator, folder):
        sources = (str(checkout / name) for name in ("firmware_model", "hdl", "sim"))
        self.folder = folder
        self.environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(sources),
            "ADALINE_SIMULATOR": simulator,
        }
        self.empty_cache()

    def empty_cache(self):
        self.environment["ADALINE_CACHE"] = tempfile.mkdtemp(dir=self.folder)

    def run(self, *arguments):
        """Both `clocks` for a whole command, and the cycles that it simulated and checked."""
        program = (sys.executable, "-c", "from adaline_sim.cli.main import main; main()")
        start = clocks()
        done = subprocess.run(
            [*program, "run", *map(str, arguments), "--json"],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"run {arguments} ended with status {done.returncode}:\n{done.stderr}")
        return clocks() - start, json.loads(done.stdout)["cycles"]

    def cold(self, *arguments):
        self.empty_cache()
        return self.run(*arguments)[0]

    def million_cycles(self, engine, epochs):
        """From a long run less a short one, which leaves out the start."""
        options = ("64.npz", *LMS, "--engine", engine, "--epochs")
        (short, few), (long, many) = self.run(*options, 1), self.run(*options, epochs)
        return (long - short) * 1e6 / (many - few)


def in_turn(routes, repeats, measure):
    """The median for each route. They take turns, so that a change of load meets them all."""
    rounds = [[measure(route) for route in routes.values()] for _ in range(repeats)]
    return dict(zip(routes, np.median(rounds, axis=0), strict=True))


def show(name, seconds, reference=None):
    ratios = "" if reference is None else "{:9,.2f} {:9,.2f}".format(*reference / seconds)
    print(f"  {name:14}{seconds[0]:9,.2f} {seconds[1]:9,.2f} {ratios}", flush=True)


def main(release, repeats, folder):
    rng = np.random.default_rng(0)
    for inputs, rows in ((64, 1000), (1024, 32)):
        x, y = rng.choice([-1, 1], (rows, inputs)), rng.choice([-1, 1], rows)
        np.savez(folder / f"{inputs}.npz", x=x, y=y)
    routes = {name: Route(HERE, name, folder) for name in ("Verilator", "CXXRTL")}
    if release:
        routes["release"] = Route(release.resolve(), "", folder)
    for route in routes.values():  # Yosys translates itself on first use, and Python its modules.
        route.run("and", "--engine", "compiled")

    met = []

    def compare(title, repeats, measure):
        print(title)
        found = in_turn(routes, repeats, measure)
        for name, seconds in found.items():
            show(name, seconds, found.get("release"))
        if release:
            print(f"  target for Verilator, on the wall: {TARGETS[title]} times")
            met.append(found["release"][0] >= TARGETS[title] * found["Verilator"][0])
        return found

    print(f"{'':16}{'wall s':>9} {'CPU s':>9} {'times quicker: wall, CPU' if release else ''}")
    compare("digits, empty cache", repeats, lambda route: route.cold(*DIGITS))
    compare("digits, full cache", 3 * repeats, lambda route: route.run(*DIGITS)[0])
    once = (*LMS, "--engine", "compiled", "--epochs", 1)
    for route in routes.values():
        route.run("64.npz", *once[:-1], LONG_EPOCHS)
    long = compare(
        "a million more cycles", repeats, lambda it: it.million_cycles("compiled", LONG_EPOCHS)
    )

    print("a million more cycles, against amaranth.sim")
    python = routes["Verilator"].million_cycles("python", PYTHON_EPOCHS)
    show("amaranth.sim", python)
    for name, seconds in long.items():
        show(name, seconds, python)
    print(f"  target for Verilator, on the wall: {TARGET_OVER_PYTHON:,} times")
    met.append(python[0] >= TARGET_OVER_PYTHON * long["Verilator"][0])

    print("one epoch at default lanes with an empty cache, on Verilator")
    narrow, wide = (routes["Verilator"].cold(f"{inputs}.npz", *once) for inputs in (64, 1024))
    show("64 inputs", narrow)
    show("1,024 inputs", wide)
    print("  target: the second at most twice the first")
    return all(met) and wide[1] <= 2 * narrow[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, help="a checkout of release 0.1.0 to compare with")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if main(given.release, given.repeats, Path(scratch)) else 1)
