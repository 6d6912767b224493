"""Adding the graders that learn from a truth: baselines and probes."""

from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.grading.auroc.truth import Truth
from grayzone.grading.llm_graders.plan import short_name
from grayzone.grading.probes.baselines import naive_bayes_scores, reply_lengths
from grayzone.grading.probes.hidden_states import hidden_states
from grayzone.grading.probes.out_of_fold import check_trainable, leak_groups
from grayzone.grading.probes.probe import probe_scores
from grayzone.progress import Progress
from grayzone.store.cache import ArrayCache
from grayzone.store.contents import Workbench
from grayzone.store.scores import BASELINE, PROBE, Score


def train_graders(bench: Workbench, truth: Truth, model: str | None, progress: Progress) -> str:
    """Add the baselines and, with a `model`, its probe. Return what to tell the user."""
    names = _add_baselines(bench, truth)
    if model:
        names.append(_add_probe(bench, truth, model, progress))
    return f"Scored {', '.join(names)}."


def _add_baselines(bench: Workbench, truth: Truth) -> list[str]:
    groups = leak_groups(truth.clusters, bench.responses.point_of_row)
    words = naive_bayes_scores(bench.responses, truth.values, groups)
    return [
        _store(bench, "naive-bayes", BASELINE, "", words, _trained_on(bench, truth)),
        _store(bench, "reply-length", BASELINE, "", reply_lengths(bench.responses), {}),
    ]


def _add_probe(bench: Workbench, truth: Truth, model: str, progress: Progress) -> str:
    groups = leak_groups(truth.clusters, bench.responses.point_of_row)
    check_trainable(truth.values, groups)
    states, layers = hidden_states(model, bench.responses, ArrayCache(bench.database), progress)
    fit = np.isfinite(states[:, 0, 0])
    values = np.full(len(fit), np.nan)
    values[fit], sweep = probe_scores(states[fit], truth.values[fit], groups[fit], progress)
    details = {**_trained_on(bench, truth), "layers": list(zip(layers.tolist(), sweep, strict=True))}
    return _store(bench, f"{short_name(model)}_probe", PROBE, model, values, details)


def _trained_on(bench: Workbench, truth: Truth) -> dict[str, Any]:
    return {"truth": truth.description, "question": bench.question.id}


def _store(
    bench: Workbench, name: str, kind: str, model: str, values: Floats, details: dict[str, Any]
) -> str:
    """Training again on the same truth replaces the earlier scores."""
    with bench.database.transaction():
        for old in bench.scores.graders():
            if (old.kind, old.model) == (kind, model) and old.details | {"layers": 0} == details | {
                "layers": 0
            }:
                bench.scores.remove(old)
        grader = bench.scores.add_grader(name, kind, model, "", details)
        unfit = "The model cannot take this conversation."
        scores = (
            Score(row, None, unfit) if np.isnan(v) else Score(row, v) for row, v in enumerate(values.tolist())
        )
        bench.scores.put(grader, scores)
    return grader.name
