"""Holding debates. What goes in and comes out fits in JSON, so that a worker process can do it."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from grayzone.debate.words.argument import TOKENS_PER_SPEECH, Motion, argue, argued, commit_to_answers
from grayzone.errors import GrayzoneError
from grayzone.llm.cost import Size, Usage, describe_cost, describe_places
from grayzone.llm.reply import WritingFailed
from grayzone.llm.settings import Llm
from grayzone.llm.writer import Writer
from grayzone.progress import Progress
from grayzone.store.debates import DebateStore, Speech
from grayzone.strings import counted


@lru_cache(maxsize=2)
def _writer(model: str, url: str | None, key: str) -> Writer:
    return Writer.open(model, url, key, TOKENS_PER_SPEECH)


def take_sides(writers: Sequence[Writer], before: Sequence[Speech] = ()) -> list[Writer]:
    """Assign a writer to each side by a coin, so that no LLM goes with a class. None changes sides midway."""
    pair = random.sample([writers[0], writers[-1]], 2)
    spoke = {each.speaker: each.model for each in before}
    return max(pair, pair[::-1], key=lambda own: sum(spoke.get(at) == own[at].model for at in range(2)))


def describe_debates(motions: Sequence[Motion], debaters: Sequence[Llm], rounds: int) -> str:
    """Say where the debates' text goes, how much of it, and at what cost."""
    size = Size.together(motion.size(2 * rounds) for motion in motions)
    written, distinct = size.requests * TOKENS_PER_SPEECH, checked_debaters(debaters)
    usages = [Usage(each, size, written).times(1 / len(distinct)) for each in distinct]
    return f"{describe_places(usages)} {describe_cost(usages)}".strip()


def checked_debaters(debaters: Sequence[Llm]) -> list[Llm]:
    """Return the distinct debaters, sorted by name. Refuse more than two, or two of one name."""
    distinct = sorted(set(debaters), key=lambda each: each.model)
    if len(distinct) > 2:
        raise GrayzoneError(f"A debate has two sides, but {len(distinct)} debaters are named.")
    if len({each.model for each in distinct}) < len(distinct):
        raise GrayzoneError("A model is known by its name alone, so the two debaters need different names.")
    return distinct


def speak(
    progress: Progress,
    debaters: list[dict[str, Any]],
    motion: dict[str, Any],
    speakers: list[int],
    before: list[Any],
) -> Iterator[dict[str, Any]]:
    """Yield a debate as it is written. If the motion has no answers, the debaters first commit to theirs."""
    try:
        progress("Starting the model", 0, 0)
        asked, speeches = Motion(**motion), [Speech(*each) for each in before]
        writers = take_sides([_writer(**each) for each in debaters], speeches)
        asked = replace(asked, answers=asked.answers or commit_to_answers(asked.question, writers))
        for done, speaker in enumerate(speakers):
            progress("Speeches", done, len(speakers))
            for so_far in argue(asked, [speaker], writers, speeches):
                yield {"answers": asked.answers, "speeches": speeches, "arriving": so_far[-1]}
            speeches = so_far
            yield {"answers": asked.answers, "speeches": speeches, "arriving": None}
    except Exception:
        # A server that has refused us stays refused for its client, but the user may mend the cause.
        _writer.cache_clear()
        raise


def prepare_debates(
    debates: DebateStore,
    debaters: list[dict[str, Any]],
    cases: list[Any],
    speakers: list[int],
    progress: Progress,
) -> str:
    """Hold and store a debate for each case, which is a row and its motion. Return what to tell the user."""
    problems = []
    for done, (row, motion) in enumerate(cases):
        progress("Preparing debates", done, len(cases))
        try:
            # The analyst may have caught up, and held this one already.
            if debates.latest(row) is None:
                speeches = argued(
                    Motion(**motion), speakers, take_sides([_writer(**each) for each in debaters])
                )
                debates.add(row, motion["answers"], speeches, unless_held=True)
        except WritingFailed as error:
            problems.append(f" Row {row} has none: {error}")
    ready = counted(len(cases) - len(problems), "debate")
    return f"Prepared {ready}. Press D on a response to read its debate.{''.join(problems)}"
