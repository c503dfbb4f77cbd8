"""The Wiener solution: the fixed weights with the least mean-square error on a recording."""

from dataclasses import dataclass

import numpy as np
import scipy

from adaline_model.combiner.golden import windows
from adaline_model.combiner.recording import Recording
from adaline_model.patterns import Floats

# A tone excites only two modes, so the others are held at zero by this share of the power.
_RIDGE = 1e-12
_POWER_ITERATIONS = 30


@dataclass(frozen=True, kw_only=True)
class Wiener:
    """Means over the samples, in the signals' units, in floating point.

    `error` is the least mean-square error, and `power` that of the desired signal. A window's
    `energy` is Σx², and the `strongest_mode` is the largest eigenvalue of its correlation matrix.
    """

    weights: Floats
    error: float
    power: float
    energy: float
    peak_energy: float
    strongest_mode: float


def wiener(recording: Recording, taps: int) -> Wiener:
    """For a delay line that starts from zeros, over the samples that have a desired response."""
    line, sums, power, peak = np.zeros(taps - 1), np.zeros((2, taps)), 0.0, 0.0
    for start, x, desired, _ in recording.stretches():
        if start >= recording.taught:
            break
        line = np.concatenate([line[len(line) - taps + 1 :], x])
        size = scipy.fft.next_fast_len(len(line), real=True)
        spectra = scipy.fft.rfft(line, size) * scipy.fft.rfft([x, desired], size).conj()
        sums += scipy.fft.irfft(spectra, size)[:, taps - 1 :: -1]
        running = np.cumsum(np.append(0, line**2))
        power, peak = (
            power + float(desired @ desired),
            max(peak, (running[taps:] - running[:-taps]).max()),
        )

    # Each later tap has not yet seen the last samples. Left in, they would bound the reduction.
    last, matrix = windows(line, taps)[-1], scipy.linalg.toeplitz(sums[0])
    for row in range(1, taps):
        matrix[row, 1:] = matrix[row - 1, :-1] - last[row - 1] * last[:-1]
    energy, mode = max(np.trace(matrix), 0), np.cos(np.arange(taps) ** 2.0)
    for _ in range(_POWER_ITERATIONS):
        mode = matrix @ mode / (np.linalg.norm(mode) or 1)
    matrix[np.diag_indices(taps)] += _RIDGE * energy or 1
    weights = scipy.linalg.cho_solve(scipy.linalg.cho_factor(matrix.T, overwrite_a=True), sums[1])
    count = recording.taught
    return Wiener(
        weights=weights,
        error=float(max(power - weights @ sums[1], _RIDGE * power)) / count,
        power=float(power) / count,
        energy=float(energy) / count,
        peak_energy=float(peak),
        strongest_mode=float(np.linalg.norm(mode)) / count,
    )
