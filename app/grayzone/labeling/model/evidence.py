"""What the model knows about the responses before any label is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from grayzone.arrays import Ints, first_places, numbered
from grayzone.labeling.model.propagation import neighbor_graph
from grayzone.labeling.model.ratings import Rating
from grayzone.labeling.model.searches import Search
from grayzone.labeling.model.signals import Signal, Signals
from grayzone.labeling.model.views import (
    TOPIC_VIEW,
    View,
    prompt_views,
    response_views,
    sibling_views,
    strand_views,
    topic_view,
)
from grayzone.maps.behavior import ConductSpace, behavior_vectors
from grayzone.maps.graph import NEIGHBORS, nearest_neighbors
from grayzone.maps.half_vectors import Vectors
from grayzone.maps.passages import Passages, needs_passages, system_prompts_need_passages
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.vocabulary import Vocabulary, learn_vocabulary, phrase_table
from grayzone.store.points import Transcript


@dataclass(frozen=True)
class Evidence:
    """A project's features. `behavior`, `phrases` and `graph` have a row for each point."""

    point_of_row: Ints
    behavior: Vectors
    phrases: PhraseTable
    prompt_phrases: PhraseTable
    graph: sparse.csr_matrix
    views: dict[str, View]
    passages: Passages | None = None
    signals: Signals | None = None
    searches: Sequence[Search] = ()
    is_portable: bool = False
    differences: dict[str, View] = field(default_factory=dict)
    """For pairs, the views of A less B."""
    ratings: Sequence[Rating] = ()
    """For a scale or pairs, what stands in the place of `signals`."""

    def with_signals(self, signals: Iterable[Signal | None], *, fills_gaps: bool = True) -> "Evidence":
        """Return a copy with these graders and reference. None stands for one that says nothing."""
        kept = tuple(filter(None, signals))
        return replace(self, signals=Signals(kept, fills_gaps) if kept else None)

    def with_topic(self, topic: Vectors | None) -> "Evidence":
        """Return a copy with each point's sentence embedding or without."""
        views = {name: view for name, view in self.views.items() if name != TOPIC_VIEW}
        return replace(self, views=views if topic is None else views | topic_view(self.point_of_row, topic))

    def portable(self) -> "Evidence":
        """Return a copy without the views that a row outside the project lacks."""
        views = {name: view for name, view in self.views.items() if view.is_portable}
        return replace(self, views=views, is_portable=True)


def build_evidence(
    phrases: PhraseTable,
    point_of_row: Ints,
    prompts: tuple[PhraseTable, Ints],
    behavior: Vectors,
    graph: sparse.csr_matrix | None = None,
    passages: Passages | None = None,
) -> Evidence:
    """Make the views. `prompts` are as `read_prompts` gives them. `passages` go by row, the rest by point."""
    point_of_row = np.asarray(point_of_row, dtype=np.int64)
    prompt_phrases, prompt_of_row = prompts
    graph = neighbor_graph(*nearest_neighbors(behavior, NEIGHBORS)) if graph is None else graph
    views = response_views(phrases, point_of_row, behavior)
    if len(prompt_phrases) > 1:
        views |= prompt_views(prompt_phrases, prompt_of_row)
        views |= sibling_views(prompt_phrases, prompt_of_row, point_of_row, behavior)
    if passages and passages.has_turns.any():
        views |= strand_views(passages, passages.varied_strands)
    return Evidence(point_of_row, behavior, phrases, prompt_phrases, graph, views, passages)


def read_prompts(prompts: Sequence[str], vocabulary: Vocabulary | None = None) -> tuple[PhraseTable, Ints]:
    """Return the table of the distinct prompts, and each row's place in it."""
    distinct, prompt_of_row = numbered(prompts)
    return (vocabulary or learn_vocabulary(distinct)).read(distinct), prompt_of_row


def evidence_of_transcripts(transcripts: Sequence[Transcript]) -> Evidence:
    """Return the evidence that a project of these rows would have."""
    _, point_of_row = numbered(each.identity for each in transcripts)
    first_rows = first_places(point_of_row)
    table = phrase_table([transcripts[row].response for row in first_rows])
    behavior = behavior_vectors(table)
    is_needed = any(map(needs_passages, transcripts)) or system_prompts_need_passages(
        len(transcripts), lambda: (each.system for each in transcripts)
    )
    passages = Passages.read(transcripts) if is_needed else None
    if passages and passages.has_turns.any():
        behavior = ConductSpace.learn(passages, first_rows).place(behavior, passages, first_rows)
    prompts = read_prompts([each.prompt for each in transcripts])
    return build_evidence(table, point_of_row, prompts, behavior, None, passages)
