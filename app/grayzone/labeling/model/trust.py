"""How far to trust the text, each grader and the reference, going by the labels."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.model.logistic import Prior, chances_of_use, fit_logistic
from grayzone.labeling.model.scales import Scale

import os, json
P = dict(nm=2.0, ns=0.8, sm=1.0, ss=1.0, free=1.0, nfree=0.4, sfree=1.0, tie=1.0, ref=1.0, tm=0.7, ts=0.3, b=0.5, odds=0.0, nodds=2, word=1.5, sh=2, pw=1, chk=60, pen=4, fade=40)
P.update(json.loads(os.environ.get("P", "{}")))
_MOST_FREE_WEIGHTS = 40
_LEAST_PROBABILITY = 1e-3


class _Term(NamedTuple):
    """`lift` is (table's columns, n_classes): what the term adds to each class for each column."""

    signal: int
    mean: float
    spread: float
    lift: Floats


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
    _fitted: dict[bytes, tuple[float, Floats]] = field(default_factory=dict, init=False)

    def without(self, left_out: Bools) -> "Trust":
        kept = ~left_out
        return replace(self, table=self.table[kept], text=self.text[kept], masses=self.masses[kept])

    def probabilities(self, text: Floats, table: Floats, present: Bools) -> Floats:
        """(n, n_classes) for rows that have the signals marked in `present` (n_signals,)."""
        if (key := present.tobytes()) not in self._fitted:
            self._fitted[key] = self._fit(present)
        strength, lifts = self._fitted[key]
        # Classes come first, since numpy is slow along an axis of three.
        logits = lifts.T.astype(np.float32) @ table.T
        logits += np.float32(strength) * _logs(np.ascontiguousarray(text.T, dtype=np.float32))
        shares = np.exp(logits - logits.max(axis=0)).astype(np.float64)
        return np.asarray((shares / shares.sum(axis=0)).T)

    def _fit(self, present: Bools) -> tuple[float, Floats]:
        """The strength of the text, and (table's columns, n_classes) what the signals add."""
        class_count = self.masses.shape[1]
        terms = list(self._terms(present))
        lifts = np.array([term.lift for term in terms])
        added = (self.table @ lifts).transpose(1, 2, 0)
        design = np.concatenate([_logs(self.text.T).T[:, :, None], added], axis=2)
        signal_of_term = np.array([-1, *(term.signal for term in terms)])
        prior = Prior(np.array([P["tm"], *(t.mean for t in terms)]), np.array([P["ts"], *(t.spread for t in terms)]))
        odds = np.array([P["nodds"] if named.any() else P["odds"] for named in self.named])
        odds = odds - P['pen'] * np.array([s.oddness for s in self.scales]) * min(1, len(self.masses) / P['fade'])
        chances = chances_of_use(fit_logistic(design, self.masses, prior), prior, signal_of_term, odds)
        chances = chances**P['sh'] / (chances**P['sh'] + (1-chances)**P['sh'])
        # As far as no signal is of use, the text's prediction stands as it is.
        any_use = 1 - np.prod(1 - chances)
        sh = np.append(chances, any_use)[signal_of_term]; prior = Prior(prior.means*sh, prior.spreads*sh**P['pw'])
        prior.means[0] += 1 - any_use
        weights = fit_logistic(design, self.masses, prior).weights
        return float(weights[0]), np.tensordot(weights[1:], lifts, 1)

    def _terms(self, present: Bools) -> Iterator[_Term]:
        columns, class_count = np.eye(self.table.shape[1]), self.masses.shape[1]
        one, start = columns[-1], 0
        contrasts = np.linalg.svd(np.eye(class_count) - 1 / class_count)[0].T[:-1]

        def free(signal: int, spread: float, reading: Floats) -> Iterator[_Term]:
            return (_Term(signal, 0, spread, np.outer(reading, each)) for each in contrasts)

        yield from free(-1, P["b"], one)
        voters = max(1, sum(n.any() and p for n, p in zip(self.named, present)))
        for at, (scale, named) in enumerate(zip(self.scales, self.named, strict=True)):
            own, smoothed = np.split(columns[start : start + 2 * len(named)], 2)
            start += 2 * len(named)
            own = own if present[at] else smoothed
            if named.any():
                share = voters ** -0.5
                yield _Term(at, P["nm"] * share, P["ns"], own.T @ named)
                yield _Term(at, P["sm"] * share, P["ss"], smoothed.T @ named)
            own, smoothed = (each - np.outer(scale.center, one) for each in (own, smoothed))
            is_small = named.size <= _MOST_FREE_WEIGHTS
            for mine, smooth, classes in zip(own, smoothed, named, strict=True):
                if scale.kind == "reference":
                    yield from free(at, P["ref"], mine)
                elif not classes.any():
                    k = P["word"] if scale.words else 1
                    yield from free(at, k * P["free"], mine + P["tie"] * smooth)
                    yield from free(at, k * P["sfree"], smooth) if is_small else ()
                elif is_small:
                    yield from free(at, P["nfree"], mine)


def _logs(text: Floats) -> Floats:
    """Of (n_classes, n) probabilities. The text is neither for nor against a class without labels."""
    return np.log(np.where(text > 0, np.maximum(text, _LEAST_PROBABILITY), 1 / len(text)))
