"""Simulated labeling of files that come with their answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from grayzone.arguments import checked
from grayzone.arrays import Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.labeling.model.comparison import compare
from grayzone.labeling.model.evidence import Evidence, evidence_of_transcripts, read_prompts
from grayzone.labeling.model.pair_views import pair_evidence
from grayzone.labeling.model.ratings import read_grader, read_reference
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.model.value_prediction import with_ratings
from grayzone.labeling.simulation.cases import Case, read_cases
from grayzone.labeling.simulation.plot import plot_simulation
from grayzone.labeling.simulation.replay import ERROR, METHODS, replay, replay_plain_recipe, replay_tags
from grayzone.maps.embedding import load_encoder, model_for
from grayzone.maps.sides import Pairs, Sides
from grayzone.plotting import check_picture_path
from grayzone.progress import Progress, no_progress
from grayzone.sources.choices import Choices
from grayzone.sources.grader_columns import checked_opinion
from grayzone.sources.label_names import LabelNames
from grayzone.sources.pointing.pointer import Paths
from grayzone.sources.tag_names import TagNames
from grayzone.store.kinds import CLASSES, Pair, QuestionKind, Tags, joined_tags, kind_and_title, split_tags
from grayzone.store.opinions import Aids, Opinion, places_among
from grayzone.store.readings.column import Column
from grayzone.store.tags import HAS, LACKS, UNREAD

_USUAL_BUDGETS = (50, 100, 200, 400)


@checked
def simulate(
    files: str | PathLike[str] | Sequence[str | PathLike[str]],
    truth: str,
    *,
    question: str = "",
    response: str | Sequence[str] | None = None,
    models: Sequence[str] | None = None,
    prompt: str | None = None,
    graders: Sequence[str] = (),
    reference: str | None = None,
    budgets: Sequence[int] | None = None,
    seeds: int = 5,
    positive: str | None = None,
    drop: Sequence[str] = (),
    model: str | None = None,
    plain: bool = True,
    topic: bool = False,
    output: str | PathLike[str] | None = None,
    progress: Progress = no_progress,
    **paths: Unpack[Paths],
) -> pd.DataFrame:
    """Replay labeling with the column `truth` answering, and score the export at each budget of labels.

    The frame has a row for each method and budget, and `attrs["remarks"]` says what was left out. Of
    `question`, only its kind counts, as in "scale 1-5", "pair" or "tags".
    """
    if output:
        check_picture_path(Path(output))
    if seeds < 1 or min(budgets or [1]) < 1:
        raise GrayzoneError("Seeds and budgets must be whole numbers from 1 up.")
    named = [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))
    graders = [graders] if isinstance(graders, str) else list(dict.fromkeys(graders))
    kind = kind_and_title(question)[0] if ":" in question else kind_and_title(f"{question}: ?")[0]
    is_tags = isinstance(kind, Tags)
    if positive and (kind.classes or is_tags):
        raise GrayzoneError(
            "Setting one answer against all others makes two classes, so leave out the question."
        )
    told = Choices.of(response=response, prompt=prompt, labels=truth, models=models, **paths)
    read = read_cases(named, told, [*graders, *filter(None, [reference])], kind)
    drop = [drop] if isinstance(drop, str) else drop
    if is_tags:
        read = _with_tags(read, truth, drop)
        drop = ()
    elif not kind.classes:
        read = _with_classes(read, truth, [*filter(None, [positive]), *drop])
    answers = _names(read, kind)
    positive = positive and _answer_named(positive, answers)
    cases, remarks = _reshaped(read, truth, positive, [_answer_named(each, answers) for each in drop]), []
    if len(cases) < len(read):
        remarks.append(f"Left out {len(read) - len(cases):,} rows whose answer is empty or dropped.")
    budgets = sorted(set(budgets or [n for n in _USUAL_BUDGETS if n < len(cases)] or [len(cases) // 2]))
    if budgets[-1] > len(cases):
        raise GrayzoneError(f"A budget of {budgets[-1]:,} labels is more than the {len(cases):,} rows.")
    opinions = [
        checked_opinion(
            Column.of(name, [case.aids.get(name, "") for case in cases]), answers, of_tags=is_tags
        )
        for name in graders
    ]
    if positive:
        opinions = [_against_the_rest(each, positive, answers) for each in opinions]
    aids = Aids(tuple(opinions), reference)

    def embed(*, verbatim: bool) -> Floats:
        progress("Embedding responses", 0, 0)
        texts = _distinct_responses(cases)
        return load_encoder(model or model_for(texts), download=True, verbatim=verbatim)(texts)

    topics, embeddings = embed(verbatim=False) if topic and not isinstance(kind, Pair) else None, None
    if plain and not (kind.classes or is_tags):
        try:
            embeddings = embed(verbatim=True)
        except GrayzoneError as error:
            if model:
                raise
            remarks.append(f"The plain recipe is left out. {error}")
    results = _replay_all(cases, kind, aids, budgets, seeds, embeddings, topics, progress)
    results.attrs["remarks"] = remarks
    if output:
        plot_simulation(Path(output), results)
    return results


def _with_classes(read: list[Case], truth: str, named: Sequence[str]) -> list[Case]:
    """Return the cases with their answers read as an import reads labels. Those `named` are no gaps."""
    cells = [case.truth for case in read]
    names = LabelNames(cells, [each for each in named if each in cells])
    if names.doubt:
        raise GrayzoneError(f"In the column {truth}, {names.doubt}")
    return [replace(case, truth=names.name(case.truth)) for case in read]


def _with_tags(read: list[Case], truth: str, drop: Sequence[str]) -> list[Case]:
    """Return the cases with their lists read as an import reads them, less the tags in `drop`."""
    names = TagNames((case.truth for case in read), {})
    if names.doubt:
        raise GrayzoneError(f"In the column {truth}, {names.doubt}")
    dropped = {_answer_named(each, list(names.tags)) for each in drop}
    lists = {
        cell: joined_tags(*([tag for tag in side if tag not in dropped] for side in split_tags(answer)))
        for cell, answer in names.answers([]).items()
        if answer
    }
    return [replace(case, truth=lists.get(case.truth, "")) for case in read]


def _names(cases: Sequence[Case], kind: QuestionKind) -> list[str]:
    """Return the classes or the tags."""
    answers = {case.truth for case in cases} - {""}
    if isinstance(kind, Tags):
        answers = {tag for each in answers for tag in split_tags(each)[0]}
    return kind.names or sorted(answers)


def _answer_named(value: str, answers: list[str]) -> str:
    if (place := places_among([str(value)], answers)[0]) < 0:
        raise GrayzoneError(f"No row has the answer {value!r}. There are: {answers[:20]}.")
    return answers[place]


def _reshaped(read: list[Case], truth: str, positive: str | None, drop: Sequence[str]) -> list[Case]:
    """Leave out the empty and dropped answers, and set `positive` against all others."""
    cases = [case for case in read if case.truth and case.truth not in drop]
    if positive:
        cases = [replace(case, truth=str(case.truth == positive)) for case in cases]
    if len({case.truth for case in cases}) < 2:
        raise GrayzoneError(f"The column {truth!r} needs at least two different answers.")
    return cases


def _against_the_rest(opinion: Opinion, positive: str, names: list[str]) -> Opinion:
    """Rename the verdicts that are named like an answer, as `_reshaped` renames that answer."""
    if not opinion.words:
        return opinion
    classes = opinion.class_of_word(names)
    # Any other word gets a mark, lest a "yes" be taken for the class "True".
    words = [
        str(names[at] == positive) if at >= 0 else f"={word}"
        for word, at in zip(opinion.words, classes, strict=True)
    ]
    return Opinion.of_verdicts(
        opinion.name, opinion.column, np.array([*words, ""])[opinion.verdicts].tolist()
    )


def _distinct_responses(cases: Sequence[Case]) -> list[str]:
    return list(dict.fromkeys(case.transcript.response for case in cases))


def _replay_all(
    cases: Sequence[Case],
    kind: QuestionKind,
    aids: Aids,
    budgets: Sequence[int],
    seeds: int,
    embeddings: Floats | None,
    topics: Floats | None,
    progress: Progress,
) -> pd.DataFrame:
    """Return a row for each method and budget, with the mean, deviation, least and most of each figure.

    Each seed shuffles the rows. Of the distinct responses, the plain recipe gets `embeddings`, and the
    model `topics`.
    """
    text_of_row = pd.factorize(np.array([case.transcript.response for case in cases], dtype=object))[0]
    names = _names(cases, kind)
    answers = pd.Index(names).get_indexer(pd.Index([case.truth for case in cases]))
    runs: list[dict[str, object]] = []
    for seed in range(seeds):
        progress("Simulating", seed, seeds)
        order = np.random.default_rng(seed).permutation(len(cases))
        opinions = tuple(
            replace(o, scores=o.scores[order], verdicts=o.verdicts[order]) for o in aids.opinions
        )
        by_row, truth = None if topics is None else topics[text_of_row[order]], answers[order]
        shuffled, own = [cases[row] for row in order], Aids(opinions, aids.reference)
        if isinstance(kind, Tags):
            runs += _runs_of_tags(shuffled, names, own, budgets, by_row)
            continue
        evidence = _evidence(shuffled, kind, own, by_row)
        exports = list(replay(evidence, truth, names, budgets, kind))
        if embeddings is not None:
            exports += replay_plain_recipe(embeddings[text_of_row[order]], truth, budgets)
        for budget, method, labels in exports:
            run = {"rank": METHODS.index(method), "method": method, "budget": budget}
            errors = {ERROR: np.mean(abs(labels - truth))} if kind.averages_raters else {}
            runs.append(
                {**run, "accuracy": np.mean(labels == truth), "macro_f1": _macro_f1(truth, labels), **errors}
            )
    grouped = pd.DataFrame(runs).groupby(["rank", "method", "budget"])
    spreads = {"": grouped.mean(), "_sd": grouped.std(), "_min": grouped.min(), "_max": grouped.max()}
    results = pd.concat([figures.add_suffix(suffix) for suffix, figures in spreads.items()], axis=1)
    return results.fillna(0).reset_index().drop(columns="rank")


def _runs_of_tags(
    cases: Sequence[Case], tags: list[str], aids: Aids, budgets: Sequence[int], topics: Floats | None
) -> Iterator[dict[str, object]]:
    """Yield each tag's figures at each budget, and their mean as the blend's."""
    listed = (split_tags(case.truth) for case in cases)
    truth = np.array(
        [[HAS if x in yes else UNREAD if x in unread else LACKS for x in tags] for yes, unread in listed]
    )
    plain = _evidence(cases, CLASSES, Aids((), aids.reference), topics)
    views, reference = list(plain.views.values()), plain.signals.each if plain.signals else ()
    aided = [
        plain.with_signals(
            [*(Signal.of_grader(each, views) for each in aids.of_tag(tag).opinions), *reference]
        )
        for tag in tags
    ]
    for budget, method, marks in replay_tags(plain, aided, truth, budgets):
        pairs = [(x[x != UNREAD], y[x != UNREAD]) for x, y in zip(truth.T, marks.T, strict=True)]
        figures = [(np.mean(x == y), _macro_f1(x, y)) for x, y in pairs]
        names = [*(f"Tag: {tag}" for tag in tags), method]
        for rank, (accuracy, f1) in enumerate([*figures, np.mean(figures, axis=0)]):
            yield {
                "rank": rank,
                "method": names[rank],
                "budget": budget,
                "accuracy": accuracy,
                "macro_f1": f1,
            }


def _macro_f1(truth: Ints, labels: Ints) -> float:
    return float(f1_score(truth, labels, labels=np.unique(truth), average="macro", zero_division=0))


def _evidence(cases: Sequence[Case], kind: QuestionKind, aids: Aids, topics: Floats | None) -> Evidence:
    """Return the evidence that a project of these rows would have. `topics` has a vector for each."""
    transcripts, column = [case.transcript for case in cases], aids.reference or ""
    references = [case.aids.get(column, "") for case in cases]
    if isinstance(kind, Pair):
        pairs = Pairs.of_transcripts(
            transcripts, ([x.models[0] for x in cases], [x.models[1] for x in cases])
        )
        plain = pair_evidence(Sides.read(pairs), read_prompts(pairs.prompts))
        compared = read_reference(column, pairs.texts, references) if column else None
    else:
        plain = evidence_of_transcripts(transcripts)
        if topics is not None:
            plain = plain.with_topic(topics[np.unique(plain.point_of_row, return_index=True)[1]])
        reference = Signal.of_reference(column, compare([x.response for x in transcripts], references))
        if kind.values is None:
            graders = (Signal.of_grader(opinion, list(plain.views.values())) for opinion in aids.opinions)
            return plain.with_signals([*graders, reference])
        compared = (reference.scale, reference.values) if reference else None
    read = [*(read_grader(kind, opinion) for opinion in aids.opinions), compared]
    return with_ratings(plain, kind, list(filter(None, read)))
