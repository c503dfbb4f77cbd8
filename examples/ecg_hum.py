"""Take the mains hum out of an ECG, with a two-tap filter in simulated gates.

    python examples/ecg_hum.py [RECORDING]

With no recording it makes one. A recording is text, with 1,000 samples a second and 50 Hz hum.
"""

import sys

import numpy as np

from adaline_sim import AdaptiveFilter

RATE, MAINS = 1000, 50


def made_up(seconds=12):
    """72 beats a minute, each of five bumps, under hum that is half as tall as they are."""
    time = np.arange(seconds * RATE) / RATE
    bumps = [(0.2, 0.15, 0.03), (0.33, -0.1, 0.01), (0.36, 1, 0.012), (0.39, -0.25, 0.01)]
    bumps.append((0.6, 0.3, 0.05))
    heart = sum(
        height * np.exp(-(((time % (60 / 72) - at) / width) ** 2)) for at, height, width in bumps
    )
    return heart + 0.5 * np.sin(2 * np.pi * MAINS * time + 1)


def hum_in(signal):
    """Its amplitude over the last four seconds."""
    last = signal[-4 * RATE :] - signal[-4 * RATE :].mean()
    return abs(2 * np.mean(last * np.exp(2j * np.pi * MAINS * np.arange(len(last)) / RATE)))


def main(recording=None):
    ecg = made_up() if recording is None else np.loadtxt(recording)
    ecg -= ecg.mean()
    # Any wave of the mains' frequency will do: two taps find its size and its phase.
    mains = np.sin(2 * np.pi * MAINS * np.arange(len(ecg)) / RATE)
    with AdaptiveFilter.sized(mains, ecg, taps=2) as canceller:
        seconds = [slice(start, start + RATE) for start in range(0, len(ecg), RATE)]
        clean = np.hstack([canceller.process(mains[each], ecg[each]).error for each in seconds])
    before, after = hum_in(ecg), hum_in(clean)
    print(f"The hum fell from {before:.3g} to {after:.3g}: {20 * np.log10(before / after):.0f} dB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
