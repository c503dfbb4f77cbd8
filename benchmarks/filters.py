"""The figures of docs/filter.md and docs/radio.md: area and speed of the adaptive filter.

Name rows by their numbers to measure only those. The first two take some minutes each. Exits with
1 if a target is missed. The comparison with padasip is `pytest -m long -s -k padasip`.
"""

import sys
from typing import NamedTuple

from adaline_sim import Choices, synth


class Row(NamedTuple):
    """A filter on a device, with its least clock and its most cells and multipliers."""

    device: str
    choices: Choices
    mhz: float
    cells: int
    multipliers: int


ROWS = [
    Row("ecp5", Choices(taps=16, delay=15), 125, 2500, 33),
    Row("ecp5", Choices(taps=7, constellation="qpsk", delay=17), 120, 3000, 45),
    Row("ecp5", Choices(taps=16, lanes=4), 84, 1700, 4),
    Row("up5k", Choices(taps=128, lanes=2), 38.5, 5280, 8),
    Row("up5k", Choices(taps=16, constellation="qpsk", lanes=2), 12, 5280, 8),
]
SEEDS = 3
# The iCEBreaker's clock.
CLOCK_MHZ = {"up5k": 12}


def main(numbers):
    print("| Device | Options | Cells | Multipliers | Block RAMs | MHz | Samples a second | Met |")
    missed = False
    for number in numbers or range(1, len(ROWS) + 1):
        row = ROWS[number - 1]
        got = synth(choices=row.choices, device=row.device, seeds=SEEDS, yowasp_only=True).summary()
        samples = CLOCK_MHZ.get(row.device, got["fmax_mhz"]) * 1e6 / got["cycles_per_update"]
        fits = got["logic_cells"] <= row.cells and got["multipliers"] <= row.multipliers
        met = fits and got["fmax_mhz"] >= row.mhz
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
