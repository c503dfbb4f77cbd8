"""Reaching the corners of a constant equaliser whose symbols are fed back.

Its sum then depends on all that went before, so no row of samples can be solved for. It is
followed sample by sample, and each new one is chosen among many for the corners that it hits.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from adaline_model.combiner.golden import CombinerModel, entering_terms
from adaline_model.parameters import weight_range
from adaline_model.patterns import Integers
from adaline_sim.corners.constant_samples import ConstantSampleCorners
from adaline_sim.corners.notions import Corner

_CANDIDATES = 2**12
# It gives up after so many samples in a row at which no corner could be had.
_PATIENCE = 200


class CornerSearch:
    """`model` is the frozen learner as after reset, with no input delay."""

    def __init__(self, corners: ConstantSampleCorners, model: CombinerModel) -> None:
        self._geometry, self._model = corners.geometry, model
        self._rng = np.random.default_rng(0)
        self._wanted = [
            (part, [corner for corner in part.declared() if corner.is_possible])
            for part in corners.parts
        ]
        # What is held back comes out as zeros, and those are decided too.
        for _ in range(self._geometry.input_delay):
            self._take(np.zeros(self._geometry.beat_inputs, np.int64))

    def after(self, beats: Iterable[list[int]]) -> Iterator[list[int]]:
        """These, and then further inputs that reach what they have not."""
        for beat in beats:
            self._take(np.array(beat))
            yield beat
        fruitless = 0
        while fruitless < _PATIENCE and any(corners for _, corners in self._wanted):
            candidates = self._candidates()
            hits = sum(found.astype(int) for _, _, found in self._hits(candidates))
            fruitless = 0 if np.any(hits) else fruitless + 1
            # With no hit this is the first, which is as random as any.
            chosen = candidates[np.argmax(hits)]
            self._take(chosen)
            yield chosen.tolist()

    def _candidates(self) -> Integers:
        """Of any loudness, and some at the limits."""
        bits, rng = self._geometry.input_bits, self._rng
        low, high = weight_range(bits)
        x = rng.integers(low, high + 1, (_CANDIDATES, self._geometry.beat_inputs))
        quieter = rng.integers(bits, size=(_CANDIDATES, 1)) * rng.integers(2, size=(_CANDIDATES, 1))
        x >>= quieter
        x[-16:] = rng.choice([low, high], x[-16:].shape)
        return x

    def _hits(self, x: Integers) -> Iterator[tuple[list[Corner], Corner, Any]]:
        """For each corner that is still wanted: its list, and which of these inputs hit it."""
        terms = np.tile(self._model.terms_of(x[0].tolist()), (len(x), 1))
        terms[:, : self._geometry.entering] = entering_terms(self._geometry, x)
        for part, corners in self._wanted:
            measures = part.measures(x, terms)
            for corner in [*corners]:
                if corner.quantity not in measures:
                    # A power's corners depend on one sample alone, and need no search.
                    corners.remove(corner)
                    continue
                amounts, shows = measures[corner.quantity]
                yield corners, corner, (shows & corner.holds_among(amounts)).any(axis=1)

    def _take(self, beat: Integers) -> None:
        for corners, corner, found in self._hits(beat[None]):
            if found[0]:
                corners.remove(corner)
        self._model.follow([[*beat, *[0] * self._geometry.parts]], None)
