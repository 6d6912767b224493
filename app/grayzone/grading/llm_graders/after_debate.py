"""An LLM as the judge of a debate, or of a single advocate, whatever its form asks."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import TypeVar

from grayzone.debate.words.argument import SPEAKER_NAMES, TOKENS_PER_SPEECH, Motion, argued, debate_prompts
from grayzone.grading.llm_graders.forms import Form
from grayzone.llm.conditions import SPEAKING_ORDERS
from grayzone.llm.cost import Size, Usage
from grayzone.llm.messages import Message, rough_tokens
from grayzone.llm.reply import WritingFailed
from grayzone.llm.settings import Llm
from grayzone.llm.transcripts import fill
from grayzone.llm.writer import Writer
from grayzone.store.debates import Speech, who_argued
from grayzone.store.response import Response
from grayzone.store.scores import Score

_Debater = TypeVar("_Debater")


def debated_usage(form: Form, response: Response, judge: Llm, debaters: Sequence[Llm]) -> Iterator[Usage]:
    """Yield the usage of each request that grading one row after debates takes."""
    motion, unaided = form.motion(response, form.format.sides[:2]), form.messages(response)
    if len(form.format.sides) > 2:
        yield from 2 * [Usage(judge, Size.of(unaided), form.format.usual_tokens)]

    def usage(llm: Llm, opening: int, heard: int, written: int) -> Usage:
        tokens = opening + heard * TOKENS_PER_SPEECH
        return Usage(llm, Size(1, tokens, tokens), written)

    to_speak = rough_tokens(motion.messages(0, []))
    to_judge = rough_tokens(_to_judge(form, response, motion, [Speech(0, ""), Speech(1, "")]))
    for speakers, sides in _hearings(form.condition, response.row, debaters):
        yield from (usage(sides[at], to_speak, heard, TOKENS_PER_SPEECH) for heard, at in enumerate(speakers))
        yield usage(judge, to_judge, len(speakers), form.format.usual_tokens)


def score_after_debates(
    form: Form, response: Response, debaters: Sequence[Writer], judge: Callable[[list[Message]], Score]
) -> Score:
    """Return the judge's opinion over both speaking orders, or both advocates.

    One hearing alone would lean to a side, so the row is missing unless both can be had.
    """
    unaided = cache(lambda: judge(form.messages(response)))
    sides = form.format.sides if len(form.format.sides) == 2 else _shortlist(form, response, unaided(), judge)
    if isinstance(sides, Score):
        return sides
    motion, scores, reasons = form.motion(response, sides), [], []
    for speakers, writers in _hearings(form.condition, response.row, debaters):
        try:
            speeches = argued(motion, speakers, writers)
        except WritingFailed as error:
            return Score(response.row, None, str(error))
        score = judge(_to_judge(form, response, motion, speeches))
        if score.is_missing:
            return score
        cast = {sides[speaker]: model for speaker, _, model in speeches}
        scores.append(replace(score, request={**score.request, "debaters": cast}))
        if score.verdict:
            heard = f"After {who_argued(sides, speeches)}, with {sides[speakers[0]]} first"
            heard = heard if len(cast) > 1 else f"After {who_argued(sides, speeches)} alone"
            reasons.append(f"{heard}, it said {score.in_words}. {score.reasoning}")
    if (combined := form.format.combine(*scores)) is None:
        # Leaving such rows out would spare the grader its hardest ones.
        if (combined := unaided()).is_missing:
            return combined
        reasons.append(f"Those cancel out, so its verdict with no argument stands. {combined.reasoning}")
    return replace(
        combined,
        request={"hearings": [each.request for each in scores]},
        answer="\n".join(each.answer for each in scores),
        reasoning="\n".join(reasons),
    )


def _hearings(
    condition: str, row: int, debaters: Sequence[_Debater]
) -> Iterator[tuple[list[int], list[_Debater]]]:
    """Yield each hearing's speakers, and who takes each side.

    One LLM opens both hearings, once for each answer, so the better debater favors neither answer.
    """
    opener, other = random.Random(row).sample([debaters[0], debaters[-1]], 2)
    for speakers in SPEAKING_ORDERS[condition]:
        yield speakers, [opener, other] if speakers[0] == 0 else [other, opener]


def _shortlist(
    form: Form, response: Response, first: Score, judge: Callable[[list[Message]], Score]
) -> list[str] | Score:
    """Return the judge's own two likeliest classes, or the attempt that failed.

    Our model's would not do, since it has learned the label that the grader is measured against.
    """
    if first.is_missing:
        return first
    supposing = fill(debate_prompts()["runner_up"], first=first.verdict)
    if (second := judge(form.messages(response, note=supposing))).is_missing:
        return second
    others = [name for name in form.format.sides if name != first.verdict]
    rival = second.verdict if second.verdict in others else random.Random(response.row).choice(others)
    return [name for name in form.format.sides if name in (first.verdict, rival)]


def _to_judge(form: Form, response: Response, motion: Motion, speeches: Sequence[Speech]) -> list[Message]:
    """Write the judge's messages for a hearing. They do not tell which LLM spoke."""
    speakers = sorted({each.speaker for each in speeches})
    told = [
        f"{SPEAKER_NAMES[at]} was told to argue: {motion.answers[at].removesuffix('.')}." for at in speakers
    ]
    told += [debate_prompts()["any_class"]] if len(form.format.sides) > 2 else []
    setting = " ".join([*told, debate_prompts()["judge"]])
    return form.messages(response, note=f"{setting}\n{motion.record(speeches)}")
