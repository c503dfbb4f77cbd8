"""The figures of docs/entries.md: four telephone lines on one canceller, and what entries cost.

It needs the folder shared/data beside the checkout. Name `lines` or `fpga` to measure only that.
Exits with 1 if a line gets other values than a canceller of its own.
"""

import sys

import numpy as np

from adaline_sim import Choices, run_filter, synth
from adaline_sim.circuits.build import Build
from adaline_sim.engines.choice import open_engine
from adaline_sim.engines.transactions import Exchange
from benchmarks.echo import SCORED, TAPS, conversation, conversations, decibels

_SAMPLES_AT_ONCE = 2**14
BUILDS = [
    ("up5k", {"choices": Choices(taps=TAPS, paths=2, lanes=2)}),
    ("up5k", {"choices": Choices(taps=TAPS, paths=2, lanes=2), "entries": 8}),
    ("hx8k", {"inputs": 16, "choices": Choices(rule="increment", weight_bits=8), "entries": 256}),
    (
        "hx8k",
        {
            "inputs": 16,
            "choices": Choices(rule="increment", weight_bits=8, delay=6),
            "entries": 256,
        },
    ),
]


def lines():
    """The canceller is sized on the first conversation alone. No echo comes late."""
    calls = [conversation(*given, 0) for _, *given, _ in conversations([])]
    far, microphone, _ = calls[0]
    sized = run_filter(far, microphone, taps=TAPS, engine="model").circuit
    shared = Build(entries=len(calls), zero_weights=True).circuit(sized)
    alone, combiner = shared.inner, sized.combiner
    patterns = [combiner.patterns(far[:, None], mic)[0] for far, mic, _ in calls]
    errors = in_the_rtl(shared, np.stack(patterns, axis=1))

    print(f"| Line; echo removed, dB | {' | '.join(SCORED)} | As if alone |")
    for entry, (_, microphone, echo) in enumerate(calls):
        x, error = patterns[entry], errors[:, entry]
        wanted = alone.follow(alone.model(), x, np.ones(len(x), np.int64), None)["error"]
        left = error / combiner.output_scale.factor - (microphone - echo)
        figures = [decibels(echo[part], left[part]) for part in SCORED.values()]
        same = np.array_equal(error, wanted)
        cells = [str(entry), *(f"{figure:.1f}" for figure in figures), "yes" if same else "NO"]
        print(f"| {' | '.join(cells)} |", flush=True)
        yield same


def in_the_rtl(circuit, patterns):
    """`patterns` go by sample, and then by entry. So do the errors."""
    errors = []
    with open_engine(circuit.gates(), "compiled") as engine:
        for block in np.array_split(patterns, len(patterns) // _SAMPLES_AT_ONCE):
            x = block.reshape(-1, block.shape[-1])
            entries, trains = np.arange(len(x)) % circuit.entries, np.ones(len(x), np.int64)
            fields = {"x.0": x[:, 0], "desired": x[:, 1], "train": trains, "entry": entries}
            offers = {"i": engine.ports["i"].pack(len(x), fields)}
            trace = engine.exchange(Exchange(offers=offers, expects={"o": len(x)}))
            errors.append(engine.ports["o"].read(trace.streams["o"].payloads, "error"))
    return np.concatenate(errors).reshape(-1, circuit.entries)


def fpga():
    print("| Device | Options | Cells | Block RAMs | MHz | Clocks an update |")
    for device, options in BUILDS:
        got = synth(**options, device=device, seeds=3, yowasp_only=True).summary()
        given = {name: value for name, value in Build(**options).given().items() if value}
        words = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in given.items())
        sizes = f"{got['logic_cells']:,} | {got['block_rams']} | {got['fmax_mhz']:.1f}"
        print(f"| {device} | `{words}` | {sizes} | {got['cycles_per_update']} |", flush=True)
    return []


if __name__ == "__main__":
    parts = {"lines": lines, "fpga": fpga}
    met = [each for name in sys.argv[1:] or parts for each in parts[name]()]
    sys.exit(not all(met))
