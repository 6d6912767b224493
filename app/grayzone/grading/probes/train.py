"""Adding the graders that learn from a truth: baselines and probes."""

from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.truth import Truth
from grayzone.grading.llm_graders.roster import short_name
from grayzone.grading.probes.baselines import naive_bayes_scores, reply_lengths
from grayzone.grading.probes.hidden_states import hidden_states, unfit_cause
from grayzone.grading.probes.out_of_fold import check_trainable, leak_groups
from grayzone.grading.probes.probe import probe_scores
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.responses import Responses
from grayzone.store.scores import BASELINE, PROBE, Score, Scores


def train_graders(
    responses: Responses,
    scores: Scores,
    cache: ArrayCache,
    truth: Truth,
    question_id: int,
    model: str | None,
    progress: Progress,
) -> list[str]:
    """Add the baselines and, with a `model`, its probe. Return their names."""
    if responses.has_pairs:
        raise GrayzoneError(
            "Probes and baselines read one reply, but each row here has two. Import the file without a pair "
            "question to have a row for each reply."
        )
    groups = leak_groups(truth.clusters, responses.text_of_row)
    trained_on: dict[str, Any] = {"truth": truth.description, "question": question_id}
    words = naive_bayes_scores(responses, truth.values, groups)
    names = [
        _store(scores, "naive-bayes", BASELINE, "", words, trained_on),
        _store(scores, "reply-length", BASELINE, "", reply_lengths(responses), {}),
    ]
    if model:
        states, layers = hidden_states(model, responses, cache, progress)
        fits = np.isfinite(states[:, 0, 0])
        try:
            check_trainable(truth.values[fits], groups[fits])
        except GrayzoneError as error:
            # The baselines had enough, so the rows that were left out are the cause.
            raise GrayzoneError(
                f"{model} can take {fits.sum():,} of the {len(fits):,} rows, too few for a probe. "
                f"{unfit_cause(model, cache)}"
            ) from error
        values = np.full(len(fits), np.nan)
        values[fits], sweep = probe_scores(states[fits], truth.values[fits], groups[fits], progress)
        details = {**trained_on, "layers": list(zip(layers.tolist(), sweep, strict=True))}
        names.append(_store(scores, f"{short_name(model)}_probe", PROBE, model, values, details))
    return names


def _store(scores: Scores, name: str, kind: str, model: str, values: Floats, details: dict[str, Any]) -> str:
    """Store a grader's scores in place of any trained on the same truth, and return its name."""
    same = kind, model, details.get("truth"), details.get("question")
    unfit = "The model cannot take this conversation."
    with scores.transaction():
        for old in scores.graders():
            if (old.kind, old.model, old.details.get("truth"), old.details.get("question")) == same:
                scores.remove(old)
        grader = scores.add_grader(name, kind, model, "", details)
        rows = enumerate(values.tolist())
        scores.put(grader, (Score(row, None, unfit) if np.isnan(v) else Score(row, v) for row, v in rows))
    return grader.name
