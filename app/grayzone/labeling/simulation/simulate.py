"""Simulated labeling of files that come with their answers."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from grayzone.arguments import checked
from grayzone.arrays import Floats, numbered
from grayzone.errors import GrayzoneError
from grayzone.labeling.simulation.cases import Case, read_cases
from grayzone.labeling.simulation.plot import plot_simulation
from grayzone.labeling.simulation.scoring import score_replays
from grayzone.maps.embedding import load_encoder, model_for
from grayzone.plotting import check_picture_path
from grayzone.progress import Progress, no_progress
from grayzone.sources.choices import Choices
from grayzone.sources.grader_columns import checked_opinion
from grayzone.sources.label_names import LabelNames
from grayzone.sources.pointing.pointer import Paths
from grayzone.sources.tag_names import TagNames
from grayzone.store.kinds import Pair, QuestionKind, Tags, joined_tags, kind_and_title, split_tags
from grayzone.store.opinions import Aids, Opinion, places_among
from grayzone.store.readings.column import Column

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
        texts, text_of_row = numbered(case.transcript.response for case in cases)
        return load_encoder(model or model_for(texts), download=True, verbatim=verbatim)(texts)[text_of_row]

    topics, embeddings = embed(verbatim=False) if topic and not isinstance(kind, Pair) else None, None
    if plain and not (kind.classes or is_tags):
        try:
            embeddings = embed(verbatim=True)
        except GrayzoneError as error:
            if model:
                raise
            remarks.append(f"The plain recipe is left out. {error}")
    results = score_replays(
        cases, kind, _names(cases, kind), aids, budgets, seeds, embeddings, topics, progress
    )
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
