"""The compiled engine against amaranth.sim, and compile time against the number of inputs."""

import os
import resource
import sys
import tempfile
import time
from unittest import mock

import numpy as np

from adaline_hdl.core import Core
from adaline_model.parameters import Geometry, Settings, default_lanes
from adaline_model.patterns import PatternSet
from adaline_sim.bench import open_bench
from adaline_sim.engines.cxxrtl import CxxrtlBuild as Build

WEIGHT_BITS = 20
# Under `lms` nearly every pattern updates, which is the most work for the checks.
SETTINGS = Settings(rule="lms", dead_zone=0, target=64 << 12, shift=12)
REPEATS = 5


def compile_seconds(inputs):
    geometry = Geometry(inputs=inputs, weight_bits=WEIGHT_BITS, lanes=default_lanes(inputs))

    def spent():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = spent()
    Build(Core(geometry)).library()
    return spent() - start


def speed(engine, patterns, epochs):
    """Checked cycles in a second of processor time, and the share of it outside the engine."""
    with open_bench(Geometry(inputs=64, weight_bits=WEIGHT_BITS), SETTINGS, engine) as bench:
        exchange, simulating = bench.engine.exchange, []

        def timed(traffic):
            start = time.process_time()
            trace = exchange(traffic)
            simulating.append(time.process_time() - start)
            return trace

        with mock.patch.object(bench.engine, "exchange", timed):
            start = time.process_time()
            bench.train(patterns, epochs)
            seconds = time.process_time() - start
        bench.scoreboard.assert_clean()
        return bench.engine.cycle / seconds, 1 - sum(simulating) / seconds


def main():
    rng = np.random.default_rng(0)
    patterns = PatternSet(rng.choice([-1, 1], (1000, 64)), rng.choice([-1, 1], 1000))
    with tempfile.TemporaryDirectory() as cache:
        os.environ["ADALINE_CACHE"] = cache
        compile_seconds(1)  # Yosys translates itself on first use.
        narrow, wide = compile_seconds(64), compile_seconds(1024)
        runs = [
            (*speed("python", patterns, 1), *speed("compiled", patterns, 200))
            for _ in range(REPEATS)
        ]
    slow, _, fast, checking = np.median(runs, axis=0)
    print(f"amaranth.sim     {slow:12,.0f} checked cycles/s")
    print(f"compiled         {fast:12,.0f} checked cycles/s")
    print(f"ratio            {fast / slow:12,.0f} (target: 1,000 or more)")
    print(f"checking         {checking:12.0%} of the compiled run (target: under 50%)")
    print(f"compile, 64      {narrow:12.1f} s")
    print(f"compile, 1,024   {wide:12.1f} s")
    print(f"ratio            {wide / narrow:12.2f} (target: 2 or less)")
    return fast >= 1000 * slow and checking < 0.5 and wide <= 2 * narrow


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
