"""The Gaussian maximum-likelihood rule, in floating point."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from adaline_model.errors import InputError
from adaline_model.patterns import Floats, Integers

# The share of each feature's variance within the classes that a singular covariance is given.
DEFAULT_RIDGE = 0.1
# A correlation matrix with an eigenvalue below this is singular for every width that is offered.
_SINGULAR = 1e-7
# A variance below this, in scaled features, is what rounding leaves of a constant.
_CONSTANT = 1e-28
# A closer view of a feature reaches this many of its narrowest class's standard deviations.
_REACHES = tuple(4.0**power for power in range(10, 0, -1))


class Discriminants(NamedTuple):
    """u·quadratic·u + linear·u + constant for each class, on the scaled features u."""

    quadratic: Floats
    linear: Floats
    constant: Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class GaussianRule:
    """A normal distribution for each class.

    The `means` and `covariances` are those of the scaled features (x − centres) / scales, which
    lie within −1 to 1 in training, except in a closer view. Scaling changes no posterior
    probability. `regularised` has the classes whose covariance was given a `ridge`.
    """

    centres: Floats
    scales: Floats
    priors: Floats
    means: Floats
    covariances: Floats
    ridge: float = 0
    regularised: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        classes, features = len(self.priors), len(self.centres)
        for name, shape in {
            "centres": (features,),
            "scales": (features,),
            "priors": (classes,),
            "means": (classes, features),
            "covariances": (classes, features, features),
        }.items():
            array = getattr(self, name)
            if array.shape != shape or not np.isfinite(array).all():
                raise InputError(f"the {name} must be {' × '.join(map(str, shape))} numbers")
        if min(self.scales.min(), self.priors.min()) <= 0:
            raise InputError("the scales and the priors must be positive")
        if any(map(_is_singular, self.covariances)):
            raise InputError("a covariance is singular; raise --regularise, or leave it out")

    @classmethod
    def estimate(
        cls, values: Floats, classes: Integers, ridge: float | None = None
    ) -> "GaussianRule":
        """Fit rows of `values` whose `classes` count from 0. Covariances divide by the row count.

        A `ridge` goes to every class. With none, singular covariances get `DEFAULT_RIDGE`.
        """
        if ridge is not None and not 0 <= ridge <= 1e6:
            raise InputError(f"--regularise must be from 0 to 1e6, not {ridge}")
        # Centred on the bulk of the rows, most products are small, and so is what rounding does.
        centres = np.quantile(values, 0.5, axis=0, method="lower")
        with np.errstate(over="ignore"):
            distances = np.abs(values - centres)
        if not np.isfinite(reaches := distances.max(axis=0)).all():
            raise InputError("the values of a feature lie more than 1e308 apart; scale it down")
        scales = np.where(reaches > 0, reaches, 1)
        scaled = (values - centres) / scales
        members = [scaled[classes == place] for place in range(classes.max() + 1)]
        priors = np.array([len(rows) for rows in members]) / len(values)
        means = np.array([rows.mean(axis=0) for rows in members])
        deviations = [rows - mean for rows, mean in zip(members, means, strict=True)]
        covariances = np.array([rows.T @ rows / len(rows) for rows in deviations])

        if ridge is None:
            ridge = DEFAULT_RIDGE
            chosen = [place for place, one in enumerate(covariances) if _is_singular(one)]
        else:
            chosen = list(range(len(members))) if ridge else []
        within = priors @ covariances.diagonal(axis1=1, axis2=2)
        overall = np.where(reaches > 0, scaled.var(axis=0), 1)
        covariances[chosen] += np.diag(ridge * np.where(within > _CONSTANT, within, overall))
        return cls(
            centres=centres,
            scales=scales,
            priors=priors,
            means=means,
            covariances=covariances,
            ridge=ridge if chosen else 0,
            regularised=tuple(chosen),
        )

    def closer_views(self, values: Floats, classes: Integers) -> Iterator["GaussianRule"]:
        """The same rule, with each feature scaled ever more tightly round its narrowest class.

        Fixed point then resolves that class and its neighbours, and clamps the values far from it.
        Those mostly keep their answer, since far out the widest class wins anyway.
        """
        # With the other features held, so that a class that is thin across a diagonal counts.
        deviations = 1 / np.linalg.norm(self._whitening, axis=1)
        medians = [np.median(values[classes == place], axis=0) for place in range(len(self.priors))]
        middles = np.array(medians)[deviations.argmin(axis=0), np.arange(len(self.centres))]
        for reach in _REACHES:
            shares = np.minimum(reach * deviations.min(axis=0), 1)
            if shares.min() < 1:
                centres = np.where(shares < 1, middles, self.centres)
                yield replace(
                    self,
                    centres=centres,
                    scales=self.scales * shares,
                    means=(self.means - self.scaled(centres)) / shares,
                    covariances=self.covariances / np.outer(shares, shares),
                )

    def scaled(self, values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            # So far out, only the direction matters, and squares stay finite.
            return np.clip((values - self.centres) / self.scales, -1e100, 1e100)

    def scores(self, values: Floats) -> Floats:
        """ln P(C) − ½ ln det Σ − ½ (u − M)·Σ⁻¹(u − M), with a column for each class."""
        scaled = self.scaled(values)
        distances = [
            np.square((scaled - mean) @ whitening.T).sum(axis=1)
            for mean, whitening in zip(self.means, self._whitening, strict=True)
        ]
        scores: Floats = self._peaks - np.array(distances).T / 2
        return scores

    def posteriors(self, values: Floats) -> Floats:
        """P(C | x), with a column for each class."""
        scores = self.scores(values)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]

    def classify(self, values: Floats) -> Integers:
        """The class with the largest score, or −1 where several have it."""
        scores = self.scores(values)
        leaders = scores == scores.max(axis=1, keepdims=True)
        return np.where(leaders.sum(axis=1) > 1, -1, leaders.argmax(axis=1))

    def discriminants(self) -> Discriminants:
        """The same scores, multiplied out."""
        inverses = self._whitening.transpose(0, 2, 1) @ self._whitening
        linear = np.einsum("kpq,kq->kp", inverses, self.means)
        return Discriminants(-inverses / 2, linear, self._peaks - (linear * self.means).sum(1) / 2)

    @cached_property
    def _whitening(self) -> Floats:
        return np.linalg.inv(np.linalg.cholesky(self.covariances)).astype(np.float64)

    @cached_property
    def _peaks(self) -> Floats:
        peaks: Floats = np.log(self.priors) - np.linalg.slogdet(self.covariances).logabsdet / 2
        return peaks


def _is_singular(covariance: Floats) -> bool:
    """Judged on the correlations, so that the units of the features do not matter."""
    variances = covariance.diagonal()
    if variances.min() <= _CONSTANT:
        return True
    deviations = np.sqrt(variances)
    return bool(np.linalg.eigvalsh(covariance / np.outer(deviations, deviations))[0] < _SINGULAR)
