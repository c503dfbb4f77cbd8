"""The figures of docs/filter.md and docs/radio.md: area and speed of the adaptive filter.

Name rows by their numbers to measure only those. The first four take some minutes each. Exits with
1 if a target is missed. The comparison with padasip is `pytest -m long -s -k padasip`.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

from adaline_sim import Choices, run_filter, synth
from tests.sim.combiner.captures import CHANNEL, capture


class Row(NamedTuple):
    """A filter on a device, with its least clock and its most cells and multipliers."""

    device: str
    choices: Choices
    mhz: float
    cells: int
    multipliers: int
    # It is sized on the QPSK of docs/radio.md, whose error it must keep.
    is_trained: bool = False


_EQUALISER = Choices(taps=7, constellation="qpsk", delay=17)
_NARROW = replace(_EQUALISER, rule="lms", weight_bits=16)
ROWS = [
    Row("ecp5", Choices(taps=16, delay=15), 125, 2500, 33),
    Row("ecp5", _EQUALISER, 120, 3000, 45),
    Row("ecp5", _NARROW, 120, 3000, 45, is_trained=True),
    Row("ecp5", replace(_NARROW, headroom=3), 120, 3000, 45, is_trained=True),
    Row("ecp5", Choices(taps=16, lanes=4), 84, 1700, 4),
    Row("up5k", Choices(taps=128, lanes=2), 38.5, 5280, 8),
    Row("up5k", Choices(taps=16, constellation="qpsk", lanes=2), 12, 5280, 8),
]
SEEDS = 3
# The iCEBreaker's clock.
CLOCK_MHZ = {"up5k": 12}


def trained(row):
    """What to synthesise, and by how many dB it is behind floating point in the RTL."""
    x, sent = capture("qpsk", CHANNEL, seed=100)
    run = run_filter(x, sent, known=2000, choices=row.choices).agreed()
    ours, floating = (run.summary()[name] for name in ("reduction_db", "float_reduction_db"))
    print(f"The next has an error of {ours:.1f} dB, and floating point {floating:.1f}")
    return {"saved": run.circuit}, floating - ours


def main(numbers):
    print("| Device | Options | Cells | Multipliers | Block RAMs | MHz | Samples a second | Met |")
    missed = False
    for number in numbers or range(1, len(ROWS) + 1):
        row = ROWS[number - 1]
        subject, behind_db = trained(row) if row.is_trained else ({"choices": row.choices}, 0)
        got = synth(**subject, device=row.device, seeds=SEEDS, yowasp_only=True).summary()
        samples = CLOCK_MHZ.get(row.device, got["fmax_mhz"]) * 1e6 / got["cycles_per_update"]
        fits = got["logic_cells"] <= row.cells and got["multipliers"] <= row.multipliers
        met = fits and got["fmax_mhz"] >= row.mhz and behind_db <= 1
        options = " ".join(f"--{name} {value}" for name, value in row.choices.given().items())
        sizes = (f"{got[name]:,}" for name in ("logic_cells", "multipliers", "block_rams"))
        speed = (f"{got['fmax_mhz']:.1f}", f"{samples:,.0f}", "yes" if met else "NO")
        print("| " + " | ".join((row.device, f"`{options}`", *sizes, *speed)) + " |", flush=True)
        if not met:
            print(f"Critical path: {got['critical_path']}", file=sys.stderr)
        missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]])
