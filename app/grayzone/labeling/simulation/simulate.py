"""Simulated labeling of files that come with their answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.labeling.model.comparison import compare
from grayzone.labeling.model.evidence import evidence_of_transcripts
from grayzone.labeling.model.signals import Signal
from grayzone.labeling.simulation.plot import plot_simulation
from grayzone.labeling.simulation.replay import METHODS, replay, replay_plain_recipe
from grayzone.maps.embedding import load_encoder, model_for
from grayzone.plotting import check_picture_path
from grayzone.progress import Progress, no_progress
from grayzone.sources.grader_columns import checked_opinion
from grayzone.sources.label_names import LabelNames
from grayzone.sources.read import read_table
from grayzone.sources.roles import Roles, find_column, guess_roles, require_response
from grayzone.store.opinions import Aids, Opinion, places_among
from grayzone.store.points import Transcript
from grayzone.store.readings.column import Column

_USUAL_BUDGETS = (50, 100, 200, 400)


@dataclass(frozen=True)
class Case:
    """A row with its right answer."""

    transcript: Transcript
    truth: str
    aids: dict[str, str]
    """Its cells in the graders' columns and the reference."""


def simulate(
    files: str | PathLike[str] | Sequence[str | PathLike[str]],
    truth: str,
    *,
    response: str | None = None,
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
) -> pd.DataFrame:
    """Replay labeling with the column `truth` answering, and score the export at each budget of labels.

    The frame has a row for each method and budget, and `attrs["remarks"]` says what was left out.
    """
    if output:
        check_picture_path(Path(output))
    if seeds < 1 or min(budgets or [1]) < 1:
        raise GrayzoneError("Seeds and budgets must be whole numbers from 1 up.")
    paths = [Path(files)] if isinstance(files, str | PathLike) else list(map(Path, files))
    graders = [graders] if isinstance(graders, str) else list(dict.fromkeys(graders))
    read = _read_cases(paths, Roles(response, prompt, labels=truth), [*graders, *filter(None, [reference])])
    drop = [drop] if isinstance(drop, str) else drop
    read = _with_classes(read, truth, [*filter(None, [positive]), *drop])
    answers = sorted({case.truth for case in read} - {""})
    positive = positive and _answer_named(positive, answers)
    cases, remarks = _reshaped(read, truth, positive, [_answer_named(each, answers) for each in drop]), []
    if len(cases) < len(read):
        remarks.append(f"Left out {len(read) - len(cases):,} rows whose answer is empty or dropped.")
    budgets = sorted(set(budgets or [n for n in _USUAL_BUDGETS if n < len(cases)] or [len(cases) // 2]))
    if budgets[-1] > len(cases):
        raise GrayzoneError(f"A budget of {budgets[-1]:,} labels is more than the {len(cases):,} rows.")
    opinions = [
        checked_opinion(Column.of(name, [case.aids.get(name, "") for case in cases]), answers)
        for name in graders
    ]
    if positive:
        opinions = [_against_the_rest(each, positive, answers) for each in opinions]
    aids = Aids(tuple(opinions), reference)

    def embed(*, verbatim: bool) -> Floats:
        progress("Embedding responses", 0, 0)
        texts = _distinct_responses(cases)
        return load_encoder(model or model_for(texts), download=True, verbatim=verbatim)(texts)

    topics, embeddings = embed(verbatim=False) if topic else None, None
    if plain:
        try:
            embeddings = embed(verbatim=True)
        except GrayzoneError as error:
            if model:
                raise
            remarks.append(f"The plain recipe is left out. {error}")
    results = _replay_all(cases, aids, budgets, seeds, embeddings, topics, progress)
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


def _read_cases(paths: Sequence[Path], asked: Roles, aids: Sequence[str]) -> list[Case]:
    """Read the rows, with the answers in `asked.labels`. Each of the columns `aids` must be in some file."""
    cases: list[Case] = []
    lacking: dict[str, GrayzoneError] = {}
    seen: set[str] = set()
    for path in paths:
        table = read_table(path, asked)
        roles = guess_roles(table, asked)
        response = require_response(table, roles)
        parts = response, roles.prompt, roles.system, roles.history
        if roles.labels in parts:
            raise GrayzoneError(f"The column {roles.labels!r} cannot be both the truth and what is read.")
        found = {}
        for name in aids:
            try:
                found[name] = find_column(table, name)
            except GrayzoneError as error:
                lacking.setdefault(name, error)
        seen.update(found)
        if roles.labels in found.values():
            raise GrayzoneError(
                f"The column {roles.labels!r} cannot be both the truth and a grader or reference."
            )
        for record in table.rows:
            cells: dict[str | None, str] = dict(zip(table.columns, record, strict=True))
            own = {name: cells[column] for name, column in found.items()}
            transcript = Transcript(*(cells.get(name, "") for name in parts))
            cases.append(Case(transcript, cells[roles.labels].strip(), own))
    for name in set(aids) - seen:
        raise lacking[name]
    return cases


def _distinct_responses(cases: Sequence[Case]) -> list[str]:
    return list(dict.fromkeys(case.transcript.response for case in cases))


def _replay_all(
    cases: Sequence[Case],
    aids: Aids,
    budgets: Sequence[int],
    seeds: int,
    embeddings: Floats | None,
    topics: Floats | None,
    progress: Progress,
) -> pd.DataFrame:
    """A row for each method and budget: mean, deviation, least and most of accuracy and macro-F1.

    Each seed shuffles the rows. Of the distinct responses, the plain recipe gets `embeddings`, and the
    model `topics`.
    """
    responses = [case.transcript.response for case in cases]
    text_of_row = pd.factorize(np.array(responses, dtype=object))[0]
    answers, names = pd.factorize(np.array([case.truth for case in cases], dtype=object), sort=True)
    column = aids.reference or ""
    shares = compare(responses, [case.aids.get(column, "") for case in cases])
    runs = []
    for seed in range(seeds):
        progress("Simulating", seed, seeds)
        order = np.random.default_rng(seed).permutation(len(cases))
        evidence, truth = evidence_of_transcripts([cases[row].transcript for row in order]), answers[order]
        if topics is not None:
            first_rows = np.unique(evidence.point_of_row, return_index=True)[1]
            evidence = evidence.with_topic(topics[text_of_row[order][first_rows]])
        opinions = (replace(o, scores=o.scores[order], verdicts=o.verdicts[order]) for o in aids.opinions)
        graders = (Signal.of_grader(opinion, list(evidence.views.values())) for opinion in opinions)
        aided = evidence.with_signals([*graders, Signal.of_reference(column, shares[order])])
        exports = list(replay(aided, truth, list(names), budgets))
        if embeddings is not None:
            exports += replay_plain_recipe(embeddings[text_of_row[order]], truth, budgets)
        for budget, method, labels in exports:
            macro_f1 = f1_score(truth, labels, labels=np.unique(truth), average="macro", zero_division=0)
            runs.append((METHODS.index(method), method, budget, np.mean(labels == truth), macro_f1))
    grouped = pd.DataFrame(runs, columns=["rank", "method", "budget", "accuracy", "macro_f1"]).groupby(
        ["rank", "method", "budget"]
    )
    spreads = {"": grouped.mean(), "_sd": grouped.std(), "_min": grouped.min(), "_max": grouped.max()}
    results = pd.concat([figures.add_suffix(suffix) for suffix, figures in spreads.items()], axis=1)
    return results.fillna(0).reset_index().drop(columns="rank")
