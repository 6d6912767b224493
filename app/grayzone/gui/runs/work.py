"""What a run's worker process does. Kept apart from the window's side, so that it loads no Qt."""

from pathlib import Path
from typing import Any

from grayzone.progress import Progress
from grayzone.project import Project


def grade(progress: Progress, path: str, order: dict[str, Any], key: str) -> str:
    from grayzone.grading.plan import Order, Plan
    from grayzone.grading.runs import Tally, run_plan

    with Project.open(path) as project:
        tally = Tally()
        run_plan(Plan(Order(**order), project._bench.responses, project._bench.scores), progress, tally, key)
        return str(tally)


def collect(progress: Progress, path: str, url: str, key: str) -> str:
    from grayzone.grading.runs import Tally, collect_batches

    with Project.open(path) as project:
        tally = Tally()
        collect_batches(url, project._bench.responses, project._bench.scores, tally, key)
        return str(tally)


def generate(progress: Progress, path: str, source: str, order: dict[str, Any], key: str) -> str:
    from grayzone.analysis.generated import generate_into, plan_generation
    from grayzone.grading.plan import Order

    return generate_into(plan_generation(Order(**order), Path(source), Path(path)), Path(path), progress, key)


def train(progress: Progress, path: str, truth: dict[str, Any], model: str | None, question: str) -> str:
    import numpy as np

    from grayzone.analysis.grader_truth import Truth
    from grayzone.analysis.trained_graders import train_graders

    known = Truth(np.array(truth["values"]), np.array(truth["clusters"]), truth["description"])
    with Project.open(path, question=question) as project:
        return train_graders(project._bench, known, model, progress)
