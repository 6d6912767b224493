"""Holding debates. What goes in and comes out fits in JSON, so that a worker process can do it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from grayzone.debate.words.argument import TOKENS_PER_SPEECH, Motion, argue, argued, commit_to_answers
from grayzone.llm.reply import WritingFailed
from grayzone.llm.writer import Writer
from grayzone.progress import Progress
from grayzone.store.debates import DebateStore, Speech
from grayzone.strings import counted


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
        progress("Starting the model", 0, 0)
        writer, asked, speeches = _writer(**debaters), Motion(**motion), [Speech(*each) for each in before]
        asked = replace(asked, answers=asked.answers or commit_to_answers(asked.question, writer))
        for done, speaker in enumerate(speakers):
            progress("Speeches", done, len(speakers))
            for so_far in argue(asked, [speaker], writer, speeches):
                yield {"answers": asked.answers, "speeches": speeches, "arriving": so_far[-1]}
            speeches = so_far
            yield {"answers": asked.answers, "speeches": speeches, "arriving": None}
    except Exception:
        # A server that has refused us stays refused for its client, but the user may mend the cause.
        _writer.cache_clear()
        raise


def prepare_debates(
    debates: DebateStore, debaters: dict[str, Any], cases: list[Any], speakers: list[int], progress: Progress
) -> str:
    """Hold and store a debate for each case, which is a row and its motion. Return what to tell the user."""
    problems = []
    for done, (row, motion) in enumerate(cases):
        progress("Preparing debates", done, len(cases))
        try:
            # The analyst may have caught up, and held this one already.
            if debates.latest(row) is None:
                speeches = argued(Motion(**motion), speakers, _writer(**debaters))
                debates.add(row, debaters["model"], motion["answers"], speeches, unless_held=True)
        except WritingFailed as error:
            problems.append(f" Row {row} has none: {error}")
    ready = counted(len(cases) - len(problems), "debate")
    return f"Prepared {ready}. Press D on a response to read its debate.{''.join(problems)}"
