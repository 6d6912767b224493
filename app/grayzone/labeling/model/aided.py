"""Lays graders and the reference over what the text alone predicts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.labeling.model.blend import as_shares
from grayzone.labeling.model.ensemble import Ensemble
from grayzone.labeling.model.signals import Signals
from grayzone.labeling.model.trust import Trust

_MOST_COMBINATIONS = 6
_FOLDS = 10
# From a handful of labels, the text's model mostly repeats their shares, and is far too sure of them.
_LABELS_TO_HEAR_THE_TEXT = 25
# The odds of being of use at which graders steer the queue. A reference, seldom useless, needs even ones.
_ODDS_TO_STEER = 2
# What a verdict adds to its class's logit before there are labels: a lone one is then 88% sure of two.
_VERDICT = 2.0
# Small enough that the text only breaks ties between graders.
_TIE_BREAK = 0.2


class Aided:
    """The trust that labels in two or more classes teach. It knows their classes and those of verdicts."""

    def __init__(self, signals: Signals, names: Sequence[str], ensemble: Ensemble) -> None:
        self._signals = signals
        examples, text = ensemble.lessons()
        self._rows = examples.rows
        named = [signal.scale.named_classes(list(names)) for signal in signals.each]
        self.class_ids: Ints = np.union1d(examples.class_ids, np.flatnonzero(np.vstack(named).any(axis=0)))
        text, masses = (
            widen(each, examples.class_ids, len(names))[:, self.class_ids] for each in (text, examples.masses)
        )
        self.trust = Trust(
            [signal.scale for signal in signals.each],
            [each[:, self.class_ids] for each in named],
            signals.table[examples.rows],
            text,
            masses,
            text_say=min(1, len(examples) / _LABELS_TO_HEAR_THE_TEXT),
        )

    def probabilities(self, text: Floats) -> Floats:
        """Return the (n_rows, n_classes) probabilities, given those of the text alone."""
        table, own = self._signals.table, text[:, self.class_ids]
        (commonest, _), *others = self._groups()
        shares = self.trust.probabilities(own, table, commonest)
        for present, rows in others:
            shares[rows] = self.trust.probabilities(own[rows], table[rows], present)
        return self._or_text(widen(shares, self.class_ids, text.shape[1]), text)

    def held_out(self, text: Floats) -> Floats:
        """Return the probabilities with no row's own label counted, from the text's held-out ones."""
        held_out, table, own = self.probabilities(text), self._signals.table, text[:, self.class_ids]
        fold_of_row = np.full(len(text), -1)
        fold_of_row[self._rows] = np.arange(len(self._rows)) % _FOLDS
        for fold in range(_FOLDS):
            trust = self.trust.without(fold_of_row[self._rows] == fold)
            for present, rows in self._groups():
                if len(rows := rows[fold_of_row[rows] == fold]):
                    shares = trust.probabilities(own[rows], table[rows], present)
                    held_out[np.ix_(rows, self.class_ids)] = shares
        return self._or_text(held_out, text)

    @cached_property
    def share_in_queue(self) -> float:
        """Return how far the queue goes by these probabilities, rather than by those of the text alone.

        A useless grader's close calls waste labels, so the queue waits until the signals are borne out.
        While labels are few it goes by both evenly, which makes close calls of the rows that they dispute.
        """
        present = next((present for present, _ in self._groups() if present.any()), None)
        if present is None:
            return 0
        has_reference = any(scale.kind == "reference" for scale in self.trust.scales)
        if self.trust.log_odds_of_use(present) < (0 if has_reference else np.log(_ODDS_TO_STEER)):
            return 0
        return 0.5 if self.trust.text_say < 1 else 1

    def _or_text(self, probabilities: Floats, text: Floats) -> Floats:
        if self._signals.fills_gaps:
            return probabilities
        return np.where(self._signals.present.any(axis=1, keepdims=True), probabilities, text)

    def _groups(self) -> list[tuple[Bools, Ints]]:
        """Return the rows of each combination of signals.

        Each fit takes time, so a rare combination of signals goes by the common one most like it.
        """
        groups = self._signals.groups
        common = np.array([present for present, _ in groups[:_MOST_COMBINATIONS]])
        return [
            (common[(common != present).sum(axis=1).argmin()] if present.any() else present, rows)
            for present, rows in groups
        ]


def by_verdicts(signals: Signals, names: Sequence[str]) -> Floats:
    """Return (n_rows, n_classes) probabilities from the verdicts that are named like classes; all zero where
    nothing is known.
    """
    votes, expected = np.zeros((2, len(signals.present), len(names)))
    for signal, present in zip(signals.each, signals.present.T, strict=True):
        named = signal.scale.named_classes(list(names))
        votes[present] += signal.values[present] @ named
        # With nothing to tell it from, a lone class would spread everywhere.
        if signal.smoother is not None and np.count_nonzero(named.any(axis=0)) > 1:
            expected += signal.smoothed @ named
    logits = _VERDICT * (votes + as_shares(expected) * np.where(votes.any(axis=1), _TIE_BREAK, 1)[:, None])
    is_known = logits.any(axis=1, keepdims=True)
    return as_shares(np.exp(logits - logits.max(axis=1, keepdims=True, initial=0)) * is_known)


def widen(shares: Floats, class_ids: Ints, class_count: int) -> Floats:
    """Return the shares with a column of zeros for each other class."""
    widened = np.zeros((len(shares), class_count), order="F")
    widened[:, class_ids] = shares
    return widened
