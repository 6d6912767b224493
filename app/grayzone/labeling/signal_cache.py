"""Turns a question's aids into signals, anew only for the grader or reference that has changed."""

from collections.abc import Callable, Sequence

import numpy as np

from grayzone.arrays import Floats
from grayzone.labeling.model.comparison import compare
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.ratings import read_grader, read_reference
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.model.value_prediction import with_ratings
from grayzone.store.kinds import CLASSES, Pair, QuestionKind
from grayzone.store.opinions import Aids, Opinion


class SignalCache:
    """Keeps the signals. For a reference, `texts` gives all rows' responses and then their rivals."""

    def __init__(
        self, texts: Callable[[], Sequence[Sequence[str]]], column: Callable[[str], Sequence[str]]
    ) -> None:
        self._texts, self._column = texts, column
        self._references: dict[str, Signal | None] = {}
        self._graders: list[tuple[Opinion, Signal | None]] = []
        self._plain: Evidence | None = None
        self._kind = CLASSES
        self._aided: tuple[Aids, Evidence] | None = None
        self._tags: dict[str, SignalCache] = {}

    def of_tags(self, plain: Evidence, aids: Aids, tags: list[str]) -> list[Evidence]:
        """Return `plain` with what the aids say of each tag."""
        self._tags = {tag: self._tags.get(tag) or SignalCache(self._texts, self._column) for tag in tags}
        for cache in self._tags.values():
            cache._references = self._references
        return [cache.aided(plain, aids.of_tag(tag), CLASSES) for tag, cache in self._tags.items()]

    def aided(self, plain: Evidence, aids: Aids, kind: QuestionKind) -> Evidence:
        """Return `plain` with the aids' signals. It is the same object for as long as both stay the same."""
        if plain is not self._plain or kind != self._kind:
            self._plain, self._kind, self._graders, self._aided = plain, kind, [], None
        if self._aided is not None and _same_aids(self._aided[0], aids):
            return self._aided[1]
        if kind.values is not None:
            self._aided = aids, with_ratings(plain, kind, self.readings(aids, kind))
        else:
            self._graders = [(opinion, self._grader(opinion, plain)) for opinion in aids.opinions]
            signals = [*(signal for _, signal in self._graders), self.reference(aids)]
            self._aided = aids, plain.with_signals(signals)
        return self._aided[1]

    def readings(self, aids: Aids, kind: QuestionKind) -> list[tuple[Scale, Floats]]:
        """Return how to read each aid of a scale or of pairs, and what it says."""
        read = [read_grader(kind, opinion) for opinion in aids.opinions]
        if (column := aids.reference) and isinstance(kind, Pair):
            read.append(read_reference(column, self._texts(), self._column(column)))
        elif signal := self.reference(aids):
            read.append((signal.scale, signal.values))
        return list(filter(None, read))

    def reference(self, aids: Aids) -> Signal | None:
        if (column := aids.reference) is None:
            return None
        if column not in self._references:
            shares = compare(self._texts()[0], self._column(column))
            self._references[column] = Signal.of_reference(column, shares)
        return self._references[column]

    def _grader(self, opinion: Opinion, plain: Evidence) -> Signal | None:
        for earlier, signal in self._graders:
            if _same_opinion(earlier, opinion):
                return signal
        return Signal.of_grader(opinion, list(plain.views.values()))


def _same_aids(one: Aids, other: Aids) -> bool:
    return (one.key, one.reference) == (other.key, other.reference) and (
        one.key is not None or one.opinions == other.opinions
    )


def _same_opinion(one: Opinion, other: Opinion) -> bool:
    return (
        (one.column, one.words) == (other.column, other.words)
        and np.array_equal(one.verdicts, other.verdicts)
        and np.array_equal(one.scores, other.scores, equal_nan=True)
    )
