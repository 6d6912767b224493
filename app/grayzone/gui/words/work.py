"""What the debaters' worker process runs. Kept apart from the window's side, so that it loads no Qt."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from grayzone.grading.argument import TOKENS_PER_SPEECH, Motion, argue, argued, commit_to_answers
from grayzone.llm.writer import Writer
from grayzone.progress import Progress
from grayzone.project import Project
from grayzone.store.debates import Speech


@lru_cache(maxsize=1)
def _writer(model: str, url: str | None, key: str) -> Writer:
    return Writer.open(model, url, key, TOKENS_PER_SPEECH)


def speak(
    progress: Progress,
    debaters: dict[str, Any],
    motion: dict[str, Any],
    speakers: list[int],
    before: list[Any],
) -> Iterator[dict[str, Any]]:
    """A motion without answers is a free question, on which the debaters first commit to theirs."""
    try:
        writer, asked = _writer(**debaters), Motion(**motion)
        asked = Motion(
            asked.question, asked.answers or commit_to_answers(asked.question, writer), asked.turns
        )
        for speeches in argue(asked, speakers, writer, [Speech(*each) for each in before]):
            yield {"answers": asked.answers, "speeches": speeches}
    except Exception:
        # A server that has refused us stays refused for its client, but the user may mend the cause.
        _writer.cache_clear()
        raise


def prepare(
    progress: Progress,
    path: str,
    question: str,
    debaters: dict[str, Any],
    cases: list[Any],
    speakers: list[int],
) -> str:
    """Each case is a row, its two classes and its motion."""
    with Project.open(path, question=question) as project:
        for done, (row, sides, motion) in enumerate(cases):
            progress("Preparing debates", done, len(cases))
            speeches = argued(Motion(**motion), speakers, _writer(**debaters))
            project._bench.question.debates.add(row, debaters["model"], sides, speeches)
    return f"{len(cases)} debates are ready. Press D on a response to read its debate."
