"""Replaying the cases in several orders, and scoring each export against the answers."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from grayzone.arrays import Floats, Ints, first_places
from grayzone.labeling.model.evidence import Evidence, evidence_of_transcripts, read_prompts
from grayzone.labeling.model.pair_views import pair_evidence
from grayzone.labeling.signal_cache import SignalCache
from grayzone.labeling.simulation.cases import Case
from grayzone.labeling.simulation.replay import ERROR, METHODS, replay, replay_plain_recipe, replay_tags
from grayzone.maps.sides import Pairs, Sides
from grayzone.progress import Progress
from grayzone.store.kinds import Pair, QuestionKind, Tags, split_tags
from grayzone.store.opinions import Aids
from grayzone.store.tags import HAS, LACKS, UNREAD


def score_replays(
    cases: Sequence[Case],
    kind: QuestionKind,
    names: list[str],
    aids: Aids,
    budgets: Sequence[int],
    seeds: int,
    embeddings: Floats | None,
    topics: Floats | None,
    progress: Progress,
) -> pd.DataFrame:
    """Return a row for each method and budget, with the mean, deviation, least and most of each figure.

    Each seed shuffles the cases. The plain recipe gets each one's `embeddings`, and the model its `topics`.
    """
    answers = pd.Index(names).get_indexer(pd.Index([case.truth for case in cases]))
    runs: list[dict[str, object]] = []
    for seed in range(seeds):
        progress("Simulating", seed, seeds)
        order = np.random.default_rng(seed).permutation(len(cases))
        shuffled, truth = [cases[row] for row in order], answers[order]
        own = Aids(tuple(each.take(order) for each in aids.opinions), aids.reference)
        plain, signals = _evidence(shuffled, kind, None if topics is None else topics[order])
        if isinstance(kind, Tags):
            runs += _runs_of_tags(shuffled, names, plain, signals.of_tags(plain, own, names), budgets)
            continue
        exports = list(replay(signals.aided(plain, own, kind), truth, names, budgets, kind))
        if embeddings is not None:
            exports += replay_plain_recipe(embeddings[order], truth, budgets)
        for budget, method, labels in exports:
            errors = {ERROR: np.mean(abs(labels - truth))} if kind.averages_raters else {}
            runs.append(_run(METHODS.index(method), method, budget, *_figures(truth, labels)) | errors)
    grouped = pd.DataFrame(runs).groupby(["rank", "method", "budget"])
    spreads = {"": grouped.mean(), "_sd": grouped.std(), "_min": grouped.min(), "_max": grouped.max()}
    results = pd.concat([figures.add_suffix(suffix) for suffix, figures in spreads.items()], axis=1)
    return results.fillna(0).reset_index().drop(columns="rank")


def _runs_of_tags(
    cases: Sequence[Case], tags: list[str], plain: Evidence, aided: list[Evidence], budgets: Sequence[int]
) -> Iterator[dict[str, object]]:
    """Yield each tag's figures at each budget, and their mean as the blend's."""
    listed = (split_tags(case.truth) for case in cases)
    truth = np.array(
        [[HAS if x in yes else UNREAD if x in unread else LACKS for x in tags] for yes, unread in listed]
    )
    for budget, method, marks in replay_tags(plain, aided, truth, budgets):
        figures = [_figures(x[x != UNREAD], y[x != UNREAD]) for x, y in zip(truth.T, marks.T, strict=True)]
        names = [*(f"Tag: {tag}" for tag in tags), method]
        for rank, own in enumerate([*figures, np.mean(figures, axis=0)]):
            yield _run(rank, names[rank], budget, *own)


def _run(rank: int, method: str, budget: int, accuracy: float, macro_f1: float) -> dict[str, object]:
    return {"rank": rank, "method": method, "budget": budget, "accuracy": accuracy, "macro_f1": macro_f1}


def _figures(truth: Ints, labels: Ints) -> tuple[float, float]:
    """Return the accuracy and the macro-F1."""
    macro_f1 = f1_score(truth, labels, labels=np.unique(truth), average="macro", zero_division=0)
    return float(np.mean(labels == truth)), float(macro_f1)


def _evidence(
    cases: Sequence[Case], kind: QuestionKind, topics: Floats | None
) -> tuple[Evidence, SignalCache]:
    """Return the evidence that a project of these rows would have, and what adds the aids to it."""
    transcripts = [case.transcript for case in cases]
    texts: Sequence[Sequence[str]] = [[each.response for each in transcripts]]
    if isinstance(kind, Pair):
        models = [case.models[0] for case in cases], [case.models[1] for case in cases]
        pairs = Pairs.of_transcripts(transcripts, models)
        plain, texts = pair_evidence(Sides.read(pairs), read_prompts(pairs.prompts)), pairs.texts
    else:
        plain = evidence_of_transcripts(transcripts)
        if topics is not None:
            plain = plain.with_topic(topics[first_places(plain.point_of_row)])
    return plain, SignalCache(lambda: texts, lambda name: [case.aids.get(name, "") for case in cases])
