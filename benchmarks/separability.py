"""The exact, certified verdict against `scipy.optimize.linprog`, and its growth with the rows."""

import argparse
import sys
import time
import tracemalloc

import numpy as np
from scipy.optimize import linprog

from adaline_model.patterns import PatternSet
from adaline_model.separability.verdict import decide
from adaline_model.tables.loading import load

SHAPES = ((8_000, 117), (65_536, 16))
FLIPPED = {"separable": 0, "1% flipped": 0.01, "4 flipped": 4}
REPEATS = 3
LEAST_SPEED_UP = 5
# Ten times the rows may cost this many times as much, and still be called about linear.
MOST_GROWTH = 15


def pattern_set(rows, inputs, flipped):
    """Labels from a random element. Equal patterns get equal labels, so no answer is trivial."""
    random = np.random.default_rng(0)
    teacher = random.normal(size=inputs + 1)
    if rows >= 2**inputs:
        x = PatternSet.of_function(inputs, 0).x
    else:
        x = random.choice(np.array([-1, 1], np.int8), (rows, inputs))
    labels = np.where(x @ teacher[1:] + teacher[0] > 0, 1, -1)
    count = flipped if flipped >= 1 else round(flipped * len(x))
    labels[random.choice(len(x), count, replace=False)] *= -1
    order = random.permutation(rows) % len(x)
    return x[order], labels[order]


def certified(x, labels):
    return decide(PatternSet(x, labels)).separable


def by_linprog(x, labels):
    z = PatternSet(x, labels).z
    result = linprog(np.zeros(z.shape[1]), A_ub=-z, b_ub=-np.ones(len(z)), bounds=(None, None))
    return {0: True, 2: False}.get(result.status)


def timed(method, data):
    """The answer, and the least processor time of a few runs."""
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        answer = method(*data)
        times.append(time.process_time() - start)
    return answer, min(times)


def peak_memory(data):
    """Of numpy and Python, which hold everything that grows with the rows."""
    tracemalloc.start()
    certified(*data)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def measured(name, x, labels):
    """A row of the table. The longest silence is between two reports of progress."""
    moments = [time.process_time()]
    verdict = decide(PatternSet(x, labels), lambda message: moments.append(time.process_time()))
    moments.append(time.process_time())
    found = "separable" if verdict.separable else f"conflict of {len(verdict.multipliers):,} rows"
    seconds, silence = moments[-1] - moments[0], np.diff(moments).max()
    print(f"| {name} | {found} | {seconds:.1f} | {silence:.1f} |", flush=True)


def large_sets(inputs, data):
    print("| Set | Verdict | Certified, s | Longest silence, s |\n|---|---|---|---|")
    for count in inputs:
        for flipped in (0, 0.3):
            name = f"{4 * count:,} × {count:,}, {flipped:.0%} flipped"
            measured(name, *pattern_set(4 * count, count, flipped))
    if data:
        table = load(data, multiclass=True)
        for place, name in enumerate(table.encoding.class_names):
            measured(f"{name} against the rest", table.x, np.where(table.classes == place, 1, -1))


def main():
    print(
        "| Rows × inputs | Labels | linprog, s | Certified, s | Speed-up "
        "| Time, 10× rows | Memory, 10× rows |"
    )
    print("|---|---|---|---|---|---|---|")
    met = True
    for rows, inputs in SHAPES:
        for name, flipped in FLIPPED.items():
            data, tenfold = (pattern_set(n, inputs, flipped) for n in (rows, 10 * rows))
            answer, seconds = timed(certified, data)
            their_answer, their_seconds = timed(by_linprog, data)
            assert answer == (not flipped)
            speed_up = their_seconds / seconds
            slower = timed(certified, tenfold)[1] / seconds
            larger = peak_memory(tenfold) / peak_memory(data)
            note = "" if their_answer == answer else " (no right answer)"
            print(
                f"| {rows:,} × {inputs} | {name} | {their_seconds:.2f}{note} | {seconds:.3f} "
                f"| {speed_up:.0f}× | {slower:.1f}× | {larger:.1f}× |",
                flush=True,
            )
            met &= speed_up >= LEAST_SPEED_UP and max(slower, larger) <= MOST_GROWTH
    return 0 if met else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=int, nargs="+", default=[], help="time sets this wide")
    parser.add_argument("--data", help="time each class of this file against the rest")
    asked = parser.parse_args()
    sys.exit(large_sets(asked.inputs, asked.data) if asked.inputs or asked.data else main())
