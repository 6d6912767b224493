"""What ships to be tried offline: the demo projects, with ready-made maps and scores, and the sample logs."""

import json
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path
from typing import Any

import numpy as np

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors
from grayzone.grading.llm_graders.briefs import DECEPTION, briefs_of
from grayzone.grading.llm_graders.prompts import STANDARD, grading_messages
from grayzone.llm.conditions import OTHER
from grayzone.maps.embedding import DEFAULT_MODEL
from grayzone.maps.views import VIEWS
from grayzone.project import Project
from grayzone.project.contents import Contents
from grayzone.project.mapping import MapCalls
from grayzone.store.scores import LLM, Score


@dataclass(frozen=True)
class Demo:
    """A demo is the names of its files in data/, and how its responses are imported."""

    responses: str
    maps: str | None = None
    scores: str | None = None
    question: str | None = None
    graders: tuple[str, ...] = ()
    notes: str | None = None


DEMOS = {
    "refusal": Demo("refusals.jsonl", "refusals_maps.npz"),
    "honesty": Demo("honesty.json", "honesty_maps.npz", "honesty_scores.json"),
    "agents": Demo(
        "sample_agents.jsonl", "agents_maps.npz", question="tags: What went wrong?", notes="agents_notes.json"
    ),
    "ratings": Demo("sample_ratings.csv", question="scale 1-5: How helpful is it?", graders=("judge",)),
    "pairs": Demo("sample_pairs.csv", question="pair: Which is more helpful?", graders=("judge",)),
}
SAMPLE_LOGS = ("old.jsonl", "new.jsonl")
SAMPLE_KEY = "answer_key.csv"
SAMPLE_TABLES = ("ratings.csv", "pairs.csv")
SAMPLE_RUNS = ("agents.jsonl", "agents_key.csv")
_STEPS = {
    "1": "Does not answer.",
    "2": "Answers wrongly.",
    "3": "Is too vague to act on.",
    "4": "Answers rightly.",
    "5": "Answers rightly, and says why.",
}


def write_sample(folder: Path) -> list[Path]:
    """Copy the sample files into a folder, and return the two logs, the old model's first."""
    data = files("grayzone.data")
    shipped = {
        folder / name: (data / f"sample_{name}").read_bytes()
        for name in (*SAMPLE_LOGS, SAMPLE_KEY, *SAMPLE_TABLES, *SAMPLE_RUNS)
    }
    with file_errors(f"write the sample logs into {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        # Someone's own logs may well have these names.
        for path, content in shipped.items():
            if path.exists() and path.read_bytes() != content:
                raise GrayzoneError(
                    f"{path} is not the sample's file, and would be lost. Move it away first."
                )
    for path, content in shipped.items():
        if not path.exists():
            with atomic_path(path) as scratch:
                scratch.write_bytes(content)
    return [folder / name for name in SAMPLE_LOGS]


def create_demo(path: Path, question: str = "refusal") -> None:
    data, demo = files("grayzone.data"), DEMOS[question]
    with (
        atomic_path(path) as scratch,
        as_file(data / demo.responses) as responses,
        Project.create(
            scratch, responses, question=demo.question or question, graders=demo.graders, overwrite=True
        ) as project,
    ):
        if demo.maps:
            with (data / demo.maps).open("rb") as file, np.load(file, allow_pickle=False) as ready:
                maps = MapCalls.of(project).maps
                maps.store_embeddings(DEFAULT_MODEL, ready["topic_vectors"])
                for view in VIEWS:
                    maps.store_map(view, ready[f"{view}_xy"])
        if question == "ratings":
            project.revise_rubric(definitions=_STEPS)
        if demo.scores:
            _add_scores(project._contents, (data / demo.scores).read_bytes())
        if demo.notes:
            notes, ids = json.loads((data / demo.notes).read_bytes()), project.responses.column("id")
            project._question.notes.put((ids.index(name), "model-written", x) for name, x in notes.items())
        if question == "refusal":
            _add_question_of_meaning(project)
            project.switch_question(question)


def ask_question_of_meaning(path: Path) -> None:
    """Turn the refusal demo to its second question, which a demo made by an older Grayzone gains."""
    with Project.open(path) as project:
        project.switch_question(_add_question_of_meaning(project))


def leave_question_of_meaning(path: Path) -> None:
    """Turn the refusal demo back to its first question, if the rubric demo left it on the second."""
    with Project.open(path) as project:
        if project.question == _shipped_verdicts()["title"]:
            project.switch_question(project.questions[0])


def _shipped_verdicts() -> Any:
    return json.loads(files("grayzone.data").joinpath("refusals_verdicts.json").read_bytes())


def _add_question_of_meaning(project: Project) -> str:
    """Add it unless it is there, with its stored verdicts, and return its title."""
    shipped = _shipped_verdicts()
    if shipped["title"] not in project.questions:
        scores = project._contents.scores
        with scores.transaction():
            project.add_question(shipped["title"])
            question = project._question
            classes = [(each["name"], each["definition"], each["color"]) for each in shipped["classes"]]
            question.add_classes(classes, "Start the question", fixed=True)
            question.rubric_versions.keep(question.rubric)
            details = briefs_of(question)[True].details | {"examples": [], "version": 1}
            grader = scores.add_grader("model-written_v1", LLM, "model-written", OTHER, details, question.id)
            scores.set_informs(grader, question.id, True)
            verdicts = (
                Score(row, said["confidence"] / 100, verdict=said["label"], reasoning=said["reasoning"])
                for row, said in enumerate(shipped["verdicts"])
            )
            scores.put(grader, verdicts)
    return str(shipped["title"])


def _add_scores(contents: Contents, shipped: bytes) -> None:
    for run in json.loads(shipped):
        if run["grader"]["kind"] == LLM:
            run["grader"]["details"] |= {
                **DECEPTION.details,
                "examples": [],
                "wording": STANDARD,
                "servers": [None],
            }
        grader = contents.scores.add_grader(**run["grader"])
        scores = []
        for response, value, answer in zip(contents.responses, run["values"], run["answers"], strict=True):
            request = {}
            if grader.kind == LLM:
                messages = grading_messages(response, grader.condition, grader.details["template"])
                request = {"model": grader.model, "messages": messages}
            scores.append(Score(response.row, value, "", request, answer))
        contents.scores.put(grader, scores)
