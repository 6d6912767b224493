"""What a run's worker process does. Kept apart from the window's side, so that it loads no Qt."""

from pathlib import Path
from typing import Any

from grayzone.progress import Progress
from grayzone.project.project import Project


def grade(progress: Progress, path: str, order: dict[str, Any], key: str) -> str:
    from grayzone.grading.llm_graders.plan import Plan, RunSettings
    from grayzone.grading.llm_graders.runs import Graded, run_plan

    with Project.open(path) as project:
        graded = Graded()
        run_plan(
            Plan(RunSettings(**order), project._bench.responses, project._bench.scores), progress, graded, key
        )
        return str(graded)


def collect(progress: Progress, path: str, url: str, key: str) -> str:
    from grayzone.grading.llm_graders.runs import Graded, collect_batches

    with Project.open(path) as project:
        graded = Graded()
        collect_batches(url, project._bench.responses, project._bench.scores, graded, key)
        return str(graded)


def generate(progress: Progress, path: str, source: str, order: dict[str, Any], key: str) -> str:
    from grayzone.generating.generate import generate_into, plan_generation
    from grayzone.grading.llm_graders.plan import RunSettings

    return generate_into(
        plan_generation(RunSettings(**order), Path(source), Path(path)), Path(path), progress, key
    )


def train(progress: Progress, path: str, truth: dict[str, Any], model: str | None, question: str) -> str:
    import numpy as np

    from grayzone.grading.auroc.truth import Truth
    from grayzone.grading.probes.train import train_graders

    known = Truth(np.array(truth["values"]), np.array(truth["clusters"]), truth["description"])
    with Project.open(path, question=question) as project:
        return train_graders(project._bench, known, model, progress)
