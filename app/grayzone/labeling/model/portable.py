"""A fitted model that needs no project: it reads new texts with the project's vocabulary and directions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints, fixed_sample
from grayzone.labeling.bare_prediction import with_chance_of_none
from grayzone.labeling.model.aided import widen
from grayzone.labeling.model.base_rates import Shifts
from grayzone.labeling.model.blend import Blend, as_shares
from grayzone.labeling.model.crowds import FEWEST_IN_CROWD, LEAST_APART, is_crowding
from grayzone.labeling.model.ensemble import Members, scores_of
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.linear import Linear
from grayzone.labeling.model.prediction import Prediction
from grayzone.labeling.model.propagation import DAMPING, spread
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.signals import Signal, Signals
from grayzone.labeling.model.tag_prediction import TagPrediction
from grayzone.labeling.model.trust import Trust
from grayzone.labeling.model.views import View, prompt_views, response_views, strand_views
from grayzone.maps.behavior import BehaviorSpace, ConductSpace
from grayzone.maps.graph import NEIGHBORS, nearest_among
from grayzone.maps.passages import Passages
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.sides import Models
from grayzone.maps.vocabulary import Vocabulary
from grayzone.store.kinds import CLASSES, Tags
from grayzone.store.points import Transcript
from grayzone.store.tags import HAS, LACKS

_MOST_LANDMARKS = 4000
# A response is unfamiliar where it is stranger than all but this share of the project's own.
_STRANGEST_SHARE = 0.01
# The project's most repeated texts are always landmarks, or a log full of one would seem new.
_MOST_STOCK_LANDMARKS = 200
# A crowd is counted in a sample of this many new rows, so in a long log it takes a share of them.
_MOST_COMPARED = 2000


class PortableAids(NamedTuple):
    """How graders and the reference bear on new rows."""

    trust: Trust
    smoothers: list[Linear | None]
    text_classes: Ints
    """Where the classes that had labels are among all that `trust` knows."""

    def probabilities(self, by_text: Floats, readings: Sequence[Floats], views: Sequence[View]) -> Floats:
        parts = zip(self.trust.scales, self.smoothers, readings, strict=True)
        signals = Signals(tuple(Signal.of_new_rows(*each, views) for each in parts))
        shares = widen(by_text, self.text_classes, self.trust.masses.shape[1])
        for present, rows in signals.groups:
            if present.any():
                shares[rows] = self.trust.probabilities(shares[rows], signals.table[rows], present)
        return shares


class Novelty(NamedTuple):
    """How rows differ from the project's. Only `is_crowded` depends on the other rows of the batch."""

    is_new: Bools
    """Whether the row is more than a variant of one of the project's."""
    is_strange: Bools
    is_crowded: Bools


class NewRows(NamedTuple):
    """Rows as a `Reader` sees them."""

    table: PhraseTable
    passages: Passages | None
    nearest: Ints
    """(n_rows, n_neighbors): each row's nearest landmarks."""
    apart: Floats
    """Its cosine distance to each of those."""
    views: dict[str, View]
    novelty: Novelty


@dataclass(frozen=True, eq=False)
class Reader:
    """Reads new rows as the project read its own, and knows which are unlike those."""

    vocabulary: Vocabulary
    prompt_vocabulary: Vocabulary
    space: BehaviorSpace
    view_names: list[str]
    landmarks: Floats
    """(n_landmarks, d): the behavior vectors of a sample of the project's texts."""
    farthest: float
    """How far from every landmark a familiar response may be."""
    fewest_known: float
    """How small a share of a familiar response's words may be in the vocabulary."""
    passage_vocabulary: Vocabulary | None = None
    conduct: ConductSpace | None = None

    @classmethod
    def of(
        cls, evidence: Evidence, space: BehaviorSpace, conduct: ConductSpace | None, sample: Sequence[str]
    ) -> Self:
        """Detach a reader from portable evidence, given a `sample` of its responses."""
        landmarks = evidence.behavior[landmarks_of(evidence)]
        _, apart = nearest_among(landmarks, landmarks, 1, own_places=np.arange(len(landmarks)))
        vocabulary = Vocabulary(evidence.phrases.phrases)
        return cls(
            vocabulary,
            Vocabulary(evidence.prompt_phrases.phrases),
            space,
            list(evidence.views),
            landmarks,
            float(np.quantile(apart, 1 - _STRANGEST_SHARE)),
            float(np.quantile(_known_share(vocabulary.read(sample)), _STRANGEST_SHARE)),
            Vocabulary(evidence.passages.phrases) if evidence.passages else None,
            conduct,
        )

    def read(self, transcripts: Sequence[Transcript]) -> NewRows:
        rows, table = np.arange(len(transcripts)), self.vocabulary.read([t.response for t in transcripts])
        passages = Passages.read(transcripts, self.passage_vocabulary) if self.passage_vocabulary else None
        behavior = self.space.place(table)
        if passages and self.conduct:
            behavior = self.conduct.place(behavior, passages, rows)
        views = response_views(table, rows, behavior)
        views |= prompt_views(self.prompt_vocabulary.read([t.prompt for t in transcripts]), rows)
        if passages:
            views |= strand_views(passages, self.view_names)
        nearest, apart = nearest_among(behavior, self.landmarks, min(NEIGHBORS, len(self.landmarks)))
        novelty = self.novelty(behavior, apart[:, 0], self.has_strange_words(table))
        return NewRows(
            table, passages, nearest, apart, {name: views[name] for name in self.view_names}, novelty
        )

    def novelty(self, behavior: Floats, apart: Floats, has_strange_words: Bools) -> Novelty:
        """Return how rows differ from the project's, given how far `apart` their nearest landmarks are."""
        is_strange = (apart > self.farthest + 1e-4) | has_strange_words
        return Novelty(is_strange | (apart >= LEAST_APART), is_strange, _in_new_crowd(behavior, apart))

    def has_strange_words(self, table: PhraseTable) -> Bools:
        return _known_share(table) < 0.9 * self.fewest_known


def landmarks_of(evidence: Evidence) -> Ints:
    """Return the points that stand for the project's."""
    twins = np.bincount(evidence.point_of_row)
    stock = np.argsort(-twins, kind="stable")[:_MOST_STOCK_LANDMARKS]
    return np.union1d(fixed_sample(len(twins), _MOST_LANDMARKS), stock[twins[stock] > 1])


@dataclass(frozen=True, eq=False)
class PortableModel:
    """A model of classes for new rows.

    A new row has no place in the project's graph, so its labels arrive from the nearest landmarks.
    """

    reader: Reader
    members: Members
    blend: Blend
    arrived: Floats
    """(n_landmarks, n_classes): what propagation brought to each."""
    aids: PortableAids | None = None
    shifts: Shifts | None = None
    kind = CLASSES

    @property
    def scales(self) -> list[Scale]:
        """Return the scales of the columns that it reads besides the transcript."""
        return self.aids.trust.scales if self.aids else []

    @classmethod
    def of(cls, fitted: Prediction, reader: Reader) -> Self:
        """Detach a fit to portable evidence, with labels in two or more classes."""
        evidence, ensemble = fitted.evidence, fitted.ensemble
        assert ensemble is not None
        aids = None
        if fitted.aided and evidence.signals:
            smoothers = [signal.smoother for signal in evidence.signals.each]
            aids = PortableAids(
                fitted.aided.trust, smoothers, fitted.class_ids.searchsorted(fitted.examples.class_ids)
            )
        arrived = spread(evidence.graph, fitted.examples, ensemble.steps)[landmarks_of(evidence)]
        return cls(reader, ensemble.members, ensemble.blend, arrived, aids, ensemble.shifts)

    def predict(
        self, transcripts: Sequence[Transcript], readings: Sequence[Floats] = (), models: Models = None
    ) -> tuple[Floats, Novelty]:
        """Return the probabilities, and which rows are unlike the project's. `readings` go with `scales`."""
        read = self.reader.read(transcripts)
        return self.probabilities(read, readings), read.novelty

    def probabilities(self, read: NewRows, readings: Sequence[Floats]) -> Floats:
        table, passages, nearest, apart, views, _ = read
        closeness = as_shares((1 - apart).clip(0) ** 3)
        arrived = DAMPING * (closeness[:, :, None] * self.arrived[nearest]).sum(axis=1)
        used, rows = list(views.values()), np.arange(len(table))
        shares = self.blend.probabilities(
            next(scores_of([self.members], [arrived], table, rows, used, passages))
        )
        if self.shifts:
            shares = self.shifts.applied(shares, table)
        return self.aids.probabilities(shares, readings, used) if self.aids else shares


@dataclass(frozen=True, eq=False)
class PortableTags:
    """A model of each tag, by name. A tag that lacks a yes or a no has one chance for all rows instead."""

    reader: Reader
    parts: dict[str, PortableModel | float]
    kind = Tags()

    @classmethod
    def of(cls, fitted: TagPrediction, tags: Sequence[str], reader: Reader) -> Self:
        parts = [
            PortableModel.of(part, reader) if part.ensemble else 0.5 / (1 + int((marks == LACKS).sum()))
            for part, marks in zip(fitted.parts, fitted.marks.T, strict=True)
        ]
        return cls(reader, dict(zip(tags, parts, strict=True)))

    @property
    def scales_by_tag(self) -> list[tuple[str, Scale]]:
        return [
            (tag, x) for tag, own in self.parts.items() if isinstance(own, PortableModel) for x in own.scales
        ]

    @property
    def scales(self) -> list[Scale]:
        return [scale for _, scale in self.scales_by_tag]

    def predict(
        self, transcripts: Sequence[Transcript], readings: Sequence[Floats] = (), models: Models = None
    ) -> tuple[Floats, Novelty]:
        """Return the chance of each tag and of none, and which rows are unlike the project's."""
        read, left = self.reader.read(transcripts), iter(readings)
        chances = [
            own.probabilities(read, [next(left) for _ in own.scales])[:, HAS]
            if isinstance(own, PortableModel)
            else np.full(len(transcripts), own)
            for own in self.parts.values()
        ]
        return with_chance_of_none(np.column_stack(chances)), read.novelty


def _in_new_crowd(behavior: Floats, apart: Floats) -> Bools:
    """Return which rows have many others beside them, where the project has none."""
    others = behavior[fixed_sample(len(behavior), _MOST_COMPARED)]
    parts = np.array_split(np.arange(len(behavior)), len(behavior) // _MOST_COMPARED + 1)
    sizes = [is_crowding(behavior[part], apart[part], others).sum(axis=1) for part in parts]
    return np.concatenate(sizes) >= FEWEST_IN_CROWD


def _known_share(table: PhraseTable) -> Floats:
    return np.asarray((table.known_tokens + 1) / (table.lengths + 1))
