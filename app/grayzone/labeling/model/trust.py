"""How far to trust the text, each grader and the reference, going by the labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats
from grayzone.labeling.model.logistic import Prior, chances_of_use, fit_logistic
from grayzone.labeling.model.scales import Scale

# Priors, in logits: a mean and a spread, or a spread around zero.
_TEXT = 0.7, 0.3
_CLASS_SPREAD = 0.5
_NAMED_VERDICT = 2.0, 0.8
_SMOOTHED_VERDICT = 1.0, 1.0
_CONFUSION_SPREAD = 0.4
_SPREADS = {"verdicts": 1.5, "numbers": 1.0, "reference": 1.0}

# The log odds that a grader is of use, if it names classes, and if its opinions ignore the text.
_NAMED_ODDS, _ODD_ODDS = 2.0, -4.0
# The text may be what is useless, so oddness counts only as labels come in that can speak for the grader.
_LABELS_TO_OVERRULE_ODDNESS = 40

# Beyond this many, verdicts and classes are too many to learn a weight for each pair.
_MOST_FREE_WEIGHTS = 40
_LEAST_PROBABILITY = 1e-3


class _Term(NamedTuple):
    """One term of the regression.

    `lift` is (table's columns, n_classes): what the term adds to each class for each column.
    """

    signal: int
    mean: float
    spread: float
    lift: Floats


class _Regression(NamedTuple):
    """The weights for one combination of signals."""

    strength: float
    """The weight of the text."""
    lifts: Floats
    """(table's columns, n_classes): what the signals add."""
    log_marginal: float
    """How likely the labels are if all the signals count."""


@dataclass(frozen=True, eq=False)
class Trust:
    """A logistic regression on the text's prediction and the signals, one for each combination of signals.

    So a row that lacks a grader's opinion is judged by weights that never counted on one.
    """

    scales: list[Scale]
    named: list[Floats]
    """For each scale, `named_classes`."""
    table: Floats
    """The rows of `Signals.table` that it learns from."""
    text: Floats
    """(n, n_classes): what the text makes of those rows without their own labels."""
    masses: Floats
    """(n, n_classes): their labels."""
    text_say: float
    """From 0 to 1: how much of its usual weight the text starts with beside verdicts that name classes."""
    _fitted: dict[bytes, _Regression] = field(default_factory=dict, init=False)

    def without(self, left_out: Bools) -> "Trust":
        kept = ~left_out
        return replace(self, table=self.table[kept], text=self.text[kept], masses=self.masses[kept])

    def probabilities(self, text: Floats, table: Floats, present: Bools) -> Floats:
        """Return (n, n_classes) probabilities for rows that have the signals marked in `present`
        (n_signals,).
        """
        if not (present.any() or any(scale.is_smoothed for scale in self.scales)):
            return text.copy()
        strength, lifts, _ = self._regression(present)
        # Classes come first, since numpy is slow along an axis of three.
        logits = lifts.T.astype(np.float32) @ table.T
        logits += np.float32(strength) * _logs(np.ascontiguousarray(text.T, dtype=np.float32))
        shares = np.exp(logits - logits.max(axis=0)).astype(np.float64)
        return np.asarray((shares / shares.sum(axis=0)).T)

    def log_odds_of_use(self, present: Bools) -> float:
        """Return the log odds that these signals together add anything to the text.

        Oddness counts in full from the first label, since a wrong yes costs more here than a late one.
        """
        terms = [term for term in self._terms(present) if term.signal < 0]
        alone = fit_logistic(self._design(terms), self.masses, self._prior(terms, present))
        return self._regression(present).log_marginal - alone.log_marginal + float(self._log_odds(1).max())

    def _regression(self, present: Bools) -> _Regression:
        if (key := present.tobytes()) not in self._fitted:
            self._fitted[key] = self._fit(present)
        return self._fitted[key]

    def _fit(self, present: Bools) -> _Regression:
        terms = list(self._terms(present))
        design, prior = self._design(terms), self._prior(terms, present)
        signal_of_term = np.array([-1, *(term.signal for term in terms)])
        fit = fit_logistic(design, self.masses, prior)
        heed = min(1, len(self.masses) / _LABELS_TO_OVERRULE_ODDNESS)
        chances = chances_of_use(fit, prior, signal_of_term, self._log_odds(heed))
        # Squared odds, since even a small weight on noise decides the rows that the text leaves close.
        chances = chances**2 / (chances**2 + (1 - chances) ** 2)
        # As far as no signal is of use, the text's prediction stands as it is.
        any_use = 1 - np.prod(1 - chances)
        shares = np.append(chances, any_use)[signal_of_term]
        prior = Prior(prior.means * shares, prior.spreads * shares)
        prior.means[0] += 1 - any_use
        weights = fit_logistic(design, self.masses, prior).weights
        lifts = np.tensordot(weights[1:], [term.lift for term in terms], 1)
        return _Regression(float(weights[0]), lifts, fit.log_marginal)

    def _design(self, terms: list[_Term]) -> Floats:
        """Return (n, n_classes, 1 + n_terms): what the text and each term say of the labeled rows."""
        added = (self.table @ np.array([term.lift for term in terms])).transpose(1, 2, 0)
        return np.concatenate([_logs(self.text.T).T[:, :, None], added], axis=2)

    def _prior(self, terms: list[_Term], present: Bools) -> Prior:
        # Verdicts say how common each class is. Numbers leave that to the text, which then needs its say.
        text = np.multiply(_TEXT, self.text_say if self._naming(present) else 1)
        return Prior(*np.array([text, *((term.mean, term.spread) for term in terms)]).T)

    def _log_odds(self, heed: float) -> Floats:
        pairs = zip(self.scales, self.named, strict=True)
        return np.array([_NAMED_ODDS * named.any() + _ODD_ODDS * heed * s.oddness for s, named in pairs])

    def _naming(self, present: Bools) -> int:
        """Return how many of the present signals have verdicts that are named like classes."""
        return int(np.sum(present & [named.any() for named in self.named]))

    def _terms(self, present: Bools) -> Iterator[_Term]:
        columns, class_count = np.eye(self.table.shape[1]), self.masses.shape[1]
        one, start = columns[-1], 0
        contrasts = np.linalg.svd(np.eye(class_count) - 1 / class_count)[0].T[:-1]

        def free(signal: int, spread: float, reading: Floats) -> Iterator[_Term]:
            return (_Term(signal, 0, spread, np.outer(reading, each)) for each in contrasts)

        yield from free(-1, _CLASS_SPREAD, one)
        # Graders share their mistakes, so two say less than twice as much as one.
        share = max(1, self._naming(present)) ** -0.5
        for at, (scale, named) in enumerate(zip(self.scales, self.named, strict=True)):
            own, smoothed = np.split(columns[start : start + 2 * len(named)], 2)
            start += 2 * len(named)
            if not (present[at] or scale.is_smoothed):
                continue
            usual = np.outer(scale.center, one)
            # How often a grader gives each verdict on a selection says little of the other rows.
            expected = smoothed - (1 - scale.coverage) * usual
            if named.any():
                verdicts = own - usual * (len(named) == 1) if present[at] else expected
                yield _Term(at, _NAMED_VERDICT[0] * share, _NAMED_VERDICT[1], verdicts.T @ named)
            if named.any() and scale.is_smoothed:
                yield _Term(at, _SMOOTHED_VERDICT[0] * share, _SMOOTHED_VERDICT[1], expected.T @ named)
            own, smoothed = (own if present[at] else smoothed) - usual, smoothed - usual
            is_small, spread = named.size <= _MOST_FREE_WEIGHTS, _SPREADS[scale.kind]
            for reading, smooth, classes in zip(own, smoothed, named, strict=True):
                if not classes.any():
                    # Whatever a reading speaks for, its smoothed form likely speaks for too.
                    yield from free(at, spread, reading + smooth)
                    if is_small and scale.is_smoothed:
                        yield from free(at, spread, smooth)
                elif is_small:
                    yield from free(at, _CONFUSION_SPREAD, reading)


def _logs(text: Floats) -> Floats:
    """Return the logs of (n_classes, n) probabilities.

    The text is neither for nor against a class without labels.
    """
    return np.log(np.where(text > 0, np.maximum(text, _LEAST_PROBABILITY), 1 / len(text)))
