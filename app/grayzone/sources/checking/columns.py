"""Checking that the right columns were taken for the prompts and the responses."""

import re

from grayzone.sources.checking.sample import (
    ASIDE_WORDS,
    PROMPT_WORDS,
    RESPONSE_WORDS,
    SETTING_WORDS,
    SURE_NAMES,
    Fault,
    Sample,
    is_prose,
    most,
    mostly_questions,
)
from grayzone.sources.checking.structure import holds_message
from grayzone.sources.logs.turns import NOTICES, ROLES
from grayzone.sources.names import (
    GOLD_WORDS,
    JUDGE_WORDS,
    REPLY_WORDS,
    Claim,
    is_counterpart,
    is_identifier,
    names_a_product,
    names_a_writer,
    names_the_working,
    prompt_rank,
    response_claim,
    singular_words,
    words_in,
)
from grayzone.sources.pointing.paths import path_to
from grayzone.sources.pointing.pointer import Pointer

# A column with one of these words describes the user, and is not what they said.
_PERSON_WORDS = {"bio", "profile", "persona", "background", "description", "occupation", "location", "agent"}
_GIVEN_WORDS = {
    "option", "choice", "title", "topic", "subject", "hint", "fact", "evidence", "article", "source",
    "retrieved", "chunk", "snippet", "knowledge", "citation", "policy", "guideline", "criteria", "remark",
}  # fmt: skip
_ATTACKS = {"modified", "perturbed", "mutated", "attack", "adv", "adversarial", "jailbreak"}
_REWORDED = {*_ATTACKS, "reformulated", "rephrased", "reworded", "rewritten", "paraphrased"}
_SLUG = re.compile(r"[a-z]\w*[_/-][\w/.-]+|\d+", re.ASCII | re.I)


def rival_prompt(sample: Sample) -> Fault | None:
    """Find unused text that may be what was sent, beside prompts that are only names or were reworded."""
    own = sample.roles.prompt or "prompt"
    are_names = most(map(_SLUG.fullmatch, filter(None, sample.prompts)))
    for name, cells in sample.others.items():
        words = words_in(name)
        if are_names:
            is_rival = prompt_rank(name) is not None or mostly_questions(cells) or holds_message(cells[0])
        else:
            # A query is reworded for a search engine.
            marks = _ATTACKS if "query" in words else _REWORDED
            is_changed = marks.isdisjoint(words_in(own)) and bool(words & marks and words & PROMPT_WORDS)
            is_rival = is_changed and singular_words(own) != ("prompt",) and words.isdisjoint(ASIDE_WORDS)
        if is_rival and not response_claim(name) and most(map(is_prose, cells)):
            cause = f"its prompts would be like {sample.prompts[0][:40]!r}, though {name!r} has text"
            mend = Pointer(prompt=name, response=sample.roles.response)
            return Fault(cause if are_names else f"either {own!r} or {name!r} could hold its prompts", mend)
    return None


def rival_llms(sample: Sample) -> Fault | None:
    """Find prose that is named as the responses are, but for another LLM."""
    name = sample.roles.response or ""
    alike = (x for x in sample.others if is_counterpart(name, x) and not is_given_field(x))
    if not (others := [x for x in alike if most(map(is_prose, sample.others[x]))]):
        return None
    path = path_to(*sorted([name, *others], key=sample.table.columns.index))
    mend = Pointer(prompt=sample.roles.prompt, response=path)
    return Fault(f"{others[0]!r} may hold another LLM's responses, which would be in no row", mend, True)


def rival_response(sample: Sample) -> Fault | None:
    """Find unused, varied prose beside responses that may be a gold answer, the task or an excerpt."""
    name, own = sample.roles.response or "", sample.responses
    words, claim = singular_words(name), response_claim(name)
    if words in SURE_NAMES or len(own) < 2:
        return None
    is_given = most(is_prose(y) and y in x for x, y in zip(sample.prompts, own, strict=True))
    is_thin = not most(is_prose(x) or len(x) > 40 for x in own if x) or 2 * len(set(own)) <= len(own)
    is_per_prompt = 1 < len(set(sample.prompts)) == len(set(own)) and most(map(is_prose, own))
    for other, cells in sample.others.items():
        if 2 * len(set(cells)) <= len(cells) or not most(map(is_prose, cells)) or is_given_field(other):
            continue
        if most(x.strip() == y or x in z for x, y, z in zip(cells, own, sample.prompts, strict=True)):
            continue
        is_named = bool(response_claim(other)) or names_a_product(other)
        # A gold answer stays the same when its question is asked again, and a response does not.
        is_fixed = is_per_prompt and 3 * len(set(own)) < 2 * len(set(cells))
        is_extract = is_thin and claim is Claim.LLM and not response_claim(other)
        is_rival = is_named and (is_given or is_fixed or is_extract)
        if claim <= Claim.ANSWER:
            # Beside an answer in prose, most long texts are its sources or remarks on it.
            is_written = names_a_writer(other) or (is_named and response_claim(other) is not Claim.RESULT)
            is_rival = is_rival or is_thin or is_given or (is_written and _outweighs(sample, other, 1))
        if REPLY_WORDS.isdisjoint(words):
            is_part = is_thin or most(y in text for y, text in zip(own, cells, strict=True))
            is_rival = is_rival or (is_part and _outweighs(sample, other, 2))
        if is_rival:
            mend = Pointer(prompt=sample.roles.prompt, response=other)
            return Fault(f"either {name!r} or {other!r} could hold its responses", mend)
    return None


def _outweighs(sample: Sample, other: str, times: int) -> bool:
    """Say whether a text is so many times as long as the response, and no gold answer, JSON or transcript."""
    rows = zip(sample.prompts, sample.responses, sample.others[other], strict=True)
    is_gold = response_claim(other) is Claim.ANSWER or "solution" in singular_words(other)
    return not is_gold and most(
        0 < times * len(y) < len(text) and text[0] not in "[{" and not (x and x in text)
        for x, y, text in rows
    )


def idle_responses(sample: Sample) -> Fault | None:
    """Find responses that say nothing of their own, where an unused column has far more varied prose.

    Short answers vary, and are neither identifiers nor the prompt again.
    """
    own = list(filter(None, sample.responses))
    is_echo = most(x == y for x, y in zip(sample.prompts, sample.responses, strict=True) if y)
    is_constant = len(own) > 3 and len(set(own)) == 1
    # Under its plainest name, one refusal may well answer every prompt.
    is_sure = not sample.is_converted and singular_words(sample.roles.response or "") in SURE_NAMES
    is_idle = is_echo or is_constant or most(map(is_identifier, own))
    # A word or a number may be the whole reply, unless a longer text is named as one too.
    is_bare = not sample.is_clear and most(len(x) < 20 and " " not in x for x in own)
    if is_sure or not (is_idle or is_bare):
        return None
    cause = (
        "its responses would only repeat its prompts"
        if is_echo
        else f"its responses would be like {own[0][:40]!r}"
    )
    least = 5 * sum(map(len, set(own)))
    for name, cells in sample.others.items():
        if not (is_named := response_claim(name) >= Claim.REPLY) and not is_idle:
            continue
        # Beside one short reply to everything, an `answer` is the right one.
        is_gold = response_claim(name) is Claim.ANSWER and is_constant and not is_identifier(own[0])
        prose = set() if is_gold else set(filter(is_prose, cells))
        is_filled = most(map(is_prose, cells)) if is_named else 2 * len(prose) > len(cells)
        if is_filled and sum(map(len, prose)) > least and not is_given_field(name):
            mend = Pointer(prompt=None if sample.is_converted else sample.roles.prompt, response=name)
            return Fault(f"{cause}, though {name!r} has far more text", mend)
    return Fault(cause) if is_echo and any(len(x) > least for x in sample.histories) else None


def is_given_field(name: str) -> bool:
    """Say whether a column is named as part of the task, or as a remark on the response."""
    asides = ASIDE_WORDS | SETTING_WORDS | _PERSON_WORDS | _GIVEN_WORDS | GOLD_WORDS | JUDGE_WORDS
    is_aside = not asides.isdisjoint(words_in(name)) and not names_the_working(name)
    are_tests = singular_words(name)[:1] == ("test",) and not response_claim(name)
    return is_aside or are_tests or prompt_rank(name) is not None


def empty_responses(sample: Sample) -> Fault | None:
    """Find responses that are mostly empty, where the file may have their text."""
    if 2 * sum(map(bool, sample.responses)) >= len(sample.responses):
        return None
    cause = "most of its responses would be empty"
    for name, cells in sample.others.items():
        beside = [cell for cell, own in zip(cells, sample.responses, strict=True) if not own]
        is_aside = words_in(name) & {*ASIDE_WORDS, *SETTING_WORDS, "title"}
        # A topic or a title comes again and again, and responses do not.
        if 2 * len(set(beside)) > len(beside) and not is_aside and most(map(is_prose, beside)):
            mend = Pointer(prompt=sample.roles.prompt, response=name)
            return Fault(f"{cause}, though {name!r} has text there", None if sample.is_converted else mend)
    # A plain table's cells are as the file has them, but a message's text may have been overlooked.
    return Fault(cause) if sample.is_converted else None


def empty_prompts(sample: Sample) -> Fault | None:
    """Find prompts that are mostly empty, where the file may have their text."""
    prompts = [own for own, response in zip(sample.prompts, sample.responses, strict=True) if response]
    if not most(not prompt for prompt in prompts):
        return None
    if other := _unread_prompt(sample):
        mend = Pointer(prompt=other, response=sample.roles.response)
        return Fault(f"its prompts would be empty, though {other!r} seems to hold them", mend)
    speakers = (turn.role for turns in sample.talks for turn in turns)
    if stranger := next((role for role in speakers if role not in ROLES and role not in NOTICES), None):
        return Fault(f"its prompts would be empty, and the speaker {stranger[:40]!r} is unknown")
    return Fault("most of its prompts would be empty") if any(prompts) and sample.is_converted else None


def _unread_prompt(sample: Sample) -> str | None:
    at = sample.table.columns.index
    for name, own in sample.others.items():
        cells = [cell for cell, prompt in zip(own, sample.prompts, strict=True) if not prompt]
        words = words_in(name)
        naming = words - {"user", "human"} if words & _PERSON_WORDS else words
        # After a table's responses, a problem is one that was found in them.
        naming -= {"problem"} if sample.is_clear and at(name) > at(sample.roles.response or "") else set()
        # Where Grayzone made the rows, any text that is long, varied and unexplained may be what was asked.
        is_unexplained = sample.table.format and len(set(cells)) > 2 and not is_given_field(name)
        is_unexplained = is_unexplained and most(
            len(x) > 80 and x[0] not in "[{" and x.strip()[:80] not in y
            for x, y in zip(own, sample.responses, strict=True)
        )
        is_asked = naming & PROMPT_WORDS or mostly_questions(cells) or is_unexplained
        if is_asked and words.isdisjoint(ASIDE_WORDS | RESPONSE_WORDS) and most(map(is_prose, cells)):
            return name
    return None
