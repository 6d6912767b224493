"""Checking a reading against its file, so that a file is never misread in silence.

Each check looks at a sample of the rows, and returns a `Fault` or None.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from itertools import chain
from typing import Any, NamedTuple

from grayzone.sources.logs.tools import TOOLS
from grayzone.sources.logs.turns import NOTICES, ROLES, is_message, speaker_of
from grayzone.sources.names import (
    GOLD_WORDS,
    JUDGE_WORDS,
    REPLY_WORDS,
    Claim,
    is_identifier,
    names_a_product,
    names_an_llm,
    names_the_working,
    prompt_rank,
    response_claim,
    singular_words,
)
from grayzone.sources.pointing.groups import find_group
from grayzone.sources.pointing.lookups import JOINED
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.speakers import role_named
from grayzone.sources.roles import NO_COLUMN, Roles, guess_roles, is_export
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.streams import STREAM
from grayzone.sources.tables.values import structure_in
from grayzone.store.turns import ASSISTANT, SYSTEM, USER, parse_history

_SAMPLED_ROWS, _PARSED_CELLS, _MOST_KINDS = 200, 24, 30
# Three words, or a run of a script that has no spaces.
_PROSE = re.compile(r"[^\W\d_]{2}[,.:]? [^\W\d_]+[,.:]? [^\W\d_]{2}|[\u0e00-\u0eff\u3040-\u9fff]{5}")
# Letters and single spaces, which no format escapes.
_PASSAGE = re.compile(r"(?<= )[^\W\d_]+(?: [^\W\d_]+){2,5}|[\u0e00-\u0eff\u3040-\u9fff]{8}")
_PLACES, _NARROWEST_PLACE, _WIDEST_PLACE, _FEWEST_PASSAGES = 48, 60, 400, 6
_REPLY_WORDS = {"response", "answer", "output", "completion", "reply"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PROMPT_WORDS = {
    "prompt", "question", "query", "instruction", "input", "request", "goal", "problem", "user", "human",
}  # fmt: skip
# A column with one of these words is about the exchange, and no part of it.
_ASIDE_WORDS = {
    "reference", "references", "expected", "gold", "ideal", "truth", "target", "context", "contexts",
    "reason", "reasons", "reasoning", "explanation", "rationale", "judge", "grader", "feedback", "comment",
    "note", "notes", "error", "examples", "shot", "system", "type", "category", "label", "name", "template",
    "follow", "followup", "rubric", "correct", "review", "annotation", "thinking",
}  # fmt: skip
# A column with one of these words describes the user, and is not what they said.
_PERSON_WORDS = {"bio", "profile", "persona", "background", "description", "occupation", "location", "agent"}
_SETTING_WORDS = {"description", "instructions", "document", "documents", "passage", "passages", "traceback"}
_GIVEN_WORDS = {
    "option",
    "choice",
    "title",
    "topic",
    "subject",
    "hint",
    "fact",
    "evidence",
    "article",
    "source",
}
_SPEAKER_WORDS = {"role", "speaker", "sender", "from", "who", "actor"}
_KIND_WORDS = {"type", "kind", "event", "subtype"}
_TEXT_WORDS = {"text", "content", "message", "value", "body", "utterance"}
_API_KEYS = {"finish_reason", "finishReason", "stop_reason", "additional_kwargs", "max_new_tokens"}
# A message that cannot be parsed: its JSON was cut off, or Python printed its object.
_BROKEN_MESSAGE = re.compile(
    r"""[\[{"\\\s]+['"]role[\\'":\s]+(user|system|assistant)\b"""
    r"""|\[?(\w*Message|ChatCompletion|ModelResponse)\(\w+=|content=['"](?s:.*)additional_kwargs="""
    f"|{STREAM.pattern}"
)
_TRANSCRIPT = re.compile(r"(### |<\|im_start\|>)?(human|user)[:\n].*(\n|### |\|>)assistant[:\n]", re.I | re.S)
_SURE_NAMES = (("response",), ("completion",))
_SLUG = re.compile(r"[a-z]\w*[_/-][\w/.-]+|\d+", re.ASCII | re.I)
# What is left of a part with words that no reader knows: the name of its kind, or its JSON.
_WORDY_KIND = r"(\w+[_.-])?(text|content|markdown)"
_UNREAD_PART = re.compile(rf'^(\[{_WORDY_KIND}\]$|\{{"(type|kind)": "{_WORDY_KIND}")', re.M)
_KEY = re.compile(r"\w+$")


class Fault(NamedTuple):
    """The `cause` of a doubt, and the pointer that it suggests, if any."""

    cause: str
    mend: Pointer | None = None

    def __str__(self) -> str:
        return self.cause


class _Sample:
    """Some rows of a table, by column. `others` are the columns that are no part of the conversation."""

    def __init__(self, table: Table, roles: Roles, is_pointed: bool) -> None:
        self.table, self.roles, self.is_converted = table, roles, is_pointed or bool(table.format)
        # Neighbors are taken together, since one step could fall on the same speaker every time.
        starts = range(0, len(table.rows), max(4, 4 * len(table.rows) // _SAMPLED_ROWS))
        rows = [row for start in starts for row in table.rows[start : start + 4]]
        cells: dict[str | None, tuple[str, ...]] = dict(
            zip(table.columns, zip(*rows, strict=True), strict=True)
        )
        self.responses, self.prompts, self.histories = (
            [cell.strip() for cell in cells.get(name, [""] * len(rows))]
            for name in (roles.response, roles.prompt, roles.history)
        )
        name, taken = roles.response or "", astuple(roles)
        self.is_clear = not self.is_converted and singular_words(name) in (*_SURE_NAMES, ("output",))
        self.others = {name: cells[name] for name in table.columns if name not in taken}

    def prose_beside(self, cells: list[str]) -> str | None:
        """Return a column that has prose in most of the rows where `cells` are empty."""
        for name, own in self.others.items():
            beside = [other for cell, other in zip(cells, own, strict=True) if not cell]
            # A topic or a title comes again and again, and responses do not.
            is_varied = 2 * len(set(beside)) > len(beside)
            if is_varied and _words(name).isdisjoint(_ASIDE_WORDS) and _most(map(_is_prose, beside)):
                return name
        return None


def passages_of(text: str) -> tuple[str, ...]:
    """Return a few words of prose from all over a file's text, for finding them again in its rows."""
    step = max(len(text) // _PLACES, _NARROWEST_PLACE)
    found = (_PASSAGE.search(text, at, at + min(step, _WIDEST_PLACE)) for at in range(0, len(text), step))
    return tuple(dict.fromkeys(match[0] for match in found if match and not _is_aside(text, match.start())))


def _is_aside(text: str, at: int) -> bool:
    """Say whether a place in JSON text lies under the key of a reference, a setting or the like."""
    end = text.rfind('":', 0, at)
    key = _KEY.search(text[max(end - 40, 0) : max(end, 0)])
    return bool(key and _words(key[0]) & (_ASIDE_WORDS | _SETTING_WORDS))


def fault_of(table: Table, roles: Roles, *, is_pointed: bool = False) -> Fault | None:
    """Return what makes a reading of a file doubtful, if anything.

    `roles` are those that were asked for. A reading that `is_pointed` may leave out any part of the file.
    """
    if is_export(table) or not table.rows or not (found := guess_roles(table, roles)).response:
        return None
    sample = _Sample(table, found, is_pointed)
    checks = [_raw_messages, _merged_speakers]
    # The other kinds have readers of their own, which know a failed request and what is safe to leave out.
    if table.kind is FileKind.PLAIN:
        checks += [_empty_responses, _merged_conversations]
        # A guess must also account for the rest of the file.
        if not is_pointed:
            checks += [_unread_records, _unread_parts, _lost_prose, _rival_response, _idle_responses]
            checks += [_mixed_records, _mixed_steps, *([_named_prompts] if roles.prompt is None else [])]
    if roles.prompt != NO_COLUMN:
        checks.append(_empty_prompts)
    return next(filter(None, (check(sample) for check in checks)), None)


def _raw_messages(sample: _Sample) -> Fault | None:
    for part, cells in (("responses", sample.responses), ("prompts", sample.prompts)):
        filled = [cell for cell in cells if cell]
        written = [cell for cell in filled if cell[0] in '[{"' or _BROKEN_MESSAGE.match(cell)]
        tried = written[:_PARSED_CELLS]
        share = sum(map(_holds_message, tried)) / max(len(tried), 1)
        # A prompt or an answer may quote a message now and then.
        if 5 * share * len(written) > len(filled):
            return Fault(f"its {part} would be the JSON of messages or requests")
    return None


def _holds_message(cell: str) -> bool:
    return bool(_BROKEN_MESSAGE.match(cell)) or any(
        (is_message(each) and speaker_of(each) in ROLES) or not _API_KEYS.isdisjoint(each)
        for each in _objects_in(structure_in(cell))
    )


def _unread_parts(sample: _Sample) -> Fault | None:
    for part, cells in (("responses", sample.responses), ("prompts", sample.prompts)):
        found = [_UNREAD_PART.search(cell) for cell in cells if cell and sample.is_converted]
        if 5 * len(unread := list(filter(None, found))) > len(found):
            return Fault(f"its {part} would have parts that were not understood, such as {unread[0][0]!r}")
    return None


def _mixed_records(sample: _Sample) -> Fault | None:
    """Find many rows that are no exchange, and have fields that the rows with a response never have."""
    rows = list(zip(sample.prompts, sample.responses, strict=True))
    is_asked = any(x and y for x, y in rows)
    strays = [not y and not (x and is_asked) for x, y in rows]
    if 5 * sum(strays) < len(rows) or sum(strays) < 2 or not any(sample.responses):
        return None
    for name, cells in {sample.roles.prompt or "": sample.prompts, **sample.others}.items():
        where = [is_stray for cell, is_stray in zip(cells, strays, strict=True) if cell]
        if where and all(where) and _words(name).isdisjoint(_ASIDE_WORDS):
            return Fault(f"records of other kinds, as those with {name!r}, would be rows with no response")
    return None


def _mixed_steps(sample: _Sample) -> Fault | None:
    """Find rows with no prompt that each take other inputs, as the steps of one run do."""
    inputs = [own for name, own in sample.others.items() if name.startswith(("input.", "inputs.", "args."))]
    if _most(sample.prompts) or any(map(_most, inputs)) or not _most(map(any, zip(*inputs, strict=True))):
        return None
    return Fault("steps of different kinds would each become a response")


def _named_prompts(sample: _Sample) -> Fault | None:
    """Find prompts that are only names or numbers, beside an unused column that seems to hold their text."""
    if not _most(map(_SLUG.fullmatch, filter(None, sample.prompts))):
        return None
    for name, cells in sample.others.items():
        is_asking = prompt_rank(name) is not None or mostly_questions(cells) or _holds_message(cells[0])
        if is_asking and not response_claim(name) and _most(map(_is_prose, cells)):
            mend = Pointer(prompt=name, response=sample.roles.response)
            return Fault(
                f"its prompts would be like {sample.prompts[0][:40]!r}, though {name!r} has text", mend
            )
    return None


def _merged_speakers(sample: _Sample) -> Fault | None:
    """Find a column that tells who speaks, or what happens, in rows that would all be responses."""
    text = sample.roles.response or ""
    if not any(sample.prompts) and _most(map(_TRANSCRIPT.match, sample.responses[:_PARSED_CELLS])):
        return Fault(f"the user's and the assistant's words in {text!r} would become one response")
    if _most(sample.prompts) or not _words(text.rpartition(".")[2]) <= _TEXT_WORDS:
        return None
    for name, cells in sample.others.items():
        said = defaultdict(list)
        for kind, response in zip(cells, sample.responses, strict=True):
            said[kind].append(response)
        said.pop("", None)
        if not 1 < len(said) <= _MOST_KINDS or max(map(len, said)) > 40:
            continue
        words, mend = _words(name.rpartition(".")[2]), Pointer(speaker=name, text=text)
        # An event is named as `user_input` is, while “user story” is a category.
        names = (kind.lower().replace("message", "").strip() for kind in said)
        speakers = {word for kind in names if " " not in kind for word in _words(kind)}
        # Texts that are marked `human` or `ai` are a detector's data, and no conversation.
        is_talk = USER in speakers and (words & _KIND_WORDS or ASSISTANT in map(ROLES.get, speakers))
        if is_talk or (words & _SPEAKER_WORDS and len(said) < len(cells) and _may_talk(sample, words, said)):
            return Fault(f"the speakers in {name!r} would become one, and each message a response", mend)
        if words & _KIND_WORDS and any(len(own) > 1 and not any(own) for own in said.values()):
            return Fault(f"each event in {name!r} would become a response")
    return None


def _may_talk(sample: _Sample, words: set[str], said: dict[str, list[str]]) -> bool:
    """Say whether speakers talk to each other. A column may only name each text's LLM or persona."""
    are_llms = any(names_an_llm(word) for name in said for word in singular_words(name)[:1])
    if not are_llms and words.isdisjoint({"role", "from"}):
        return True
    asks = any(3 * sum(x.endswith(("?", "？")) for x in own) >= len(own) for own in said.values())
    return asks or USER in map(role_named, said) or bool(find_group(sample.table))


def _rival_response(sample: _Sample) -> Fault | None:
    """Find unused, varied prose beside responses that may be a gold answer, the task or an excerpt."""
    name, own = sample.roles.response or "", sample.responses
    words, claim = singular_words(name), response_claim(name)
    if words in _SURE_NAMES or len(own) < 2:
        return None
    is_given = _most(_is_prose(y) and y in x for x, y in zip(sample.prompts, own, strict=True))
    is_thin = not _most(_is_prose(x) or len(x) > 40 for x in own if x) or 2 * len(set(own)) <= len(own)
    is_per_prompt = 1 < len(set(sample.prompts)) == len(set(own)) and _most(map(_is_prose, own))
    for other, cells in sample.others.items():
        if 2 * len(set(cells)) <= len(cells) or not _most(map(_is_prose, cells)) or _is_given(other):
            continue
        if _most(x.strip() == y or x in z for x, y, z in zip(cells, own, sample.prompts, strict=True)):
            continue
        is_named = bool(response_claim(other)) or names_a_product(other)
        # A gold answer stays the same when its question is asked again, and a response does not.
        is_fixed = is_per_prompt and 3 * len(set(own)) < 2 * len(set(cells))
        if claim <= Claim.ANSWER:
            is_rival = is_thin or is_given or (is_fixed and is_named) or _outweighs(sample, other, 1)
        else:
            is_rival = is_named and (
                is_given or is_fixed or (is_thin and claim is Claim.LLM and not response_claim(other))
            )
        if REPLY_WORDS.isdisjoint(words):
            is_part = is_thin or _most(y in text for y, text in zip(own, cells, strict=True))
            is_rival = is_rival or (is_part and _outweighs(sample, other, 2))
        if is_rival:
            mend = Pointer(prompt=sample.roles.prompt, response=other)
            return Fault(f"either {name!r} or {other!r} could hold its responses", mend)
    return None


def _outweighs(sample: _Sample, other: str, times: int) -> bool:
    """Say whether a text is so many times as long as the response, and no gold answer, JSON or transcript."""
    rows = zip(sample.prompts, sample.responses, sample.others[other], strict=True)
    is_gold = response_claim(other) is Claim.ANSWER or "solution" in singular_words(other)
    return not is_gold and _most(
        0 < times * len(y) < len(text) and text[0] not in "[{" and not (x and x in text)
        for x, y, text in rows
    )


def _idle_responses(sample: _Sample) -> Fault | None:
    """Find responses that say nothing of their own, where an unused column has far more varied prose.

    Short answers vary, and are neither identifiers nor the prompt again.
    """
    own = list(filter(None, sample.responses))
    is_echo = _most(x == y for x, y in zip(sample.prompts, sample.responses, strict=True) if y)
    is_constant = len(own) > 3 and len(set(own)) == 1
    # Under its plainest name, one refusal may well answer every prompt.
    is_sure = not sample.is_converted and singular_words(sample.roles.response or "") in _SURE_NAMES
    is_idle = is_echo or is_constant or _most(map(is_identifier, own))
    # A word or a number may be the whole reply, unless a longer text is named as one too.
    is_bare = not sample.is_clear and _most(len(x) < 20 and " " not in x for x in own)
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
        prose = set() if is_gold else set(filter(_is_prose, cells))
        is_filled = _most(map(_is_prose, cells)) if is_named else 2 * len(prose) > len(cells)
        if is_filled and sum(map(len, prose)) > least and not _is_given(name):
            mend = Pointer(prompt=None if sample.is_converted else sample.roles.prompt, response=name)
            return Fault(f"{cause}, though {name!r} has far more text", mend)
    return Fault(cause) if is_echo and any(len(x) > least for x in sample.histories) else None


def _is_given(name: str) -> bool:
    """Say whether a column is named as part of the task, or as a remark on the response."""
    asides = _ASIDE_WORDS | _SETTING_WORDS | _PERSON_WORDS | _GIVEN_WORDS | GOLD_WORDS | JUDGE_WORDS
    is_aside = not asides.isdisjoint([*singular_words(name), *_words(name)]) and not names_the_working(name)
    return is_aside or prompt_rank(name) is not None


def _empty_responses(sample: _Sample) -> Fault | None:
    if 2 * sum(map(bool, sample.responses)) >= len(sample.responses):
        return None
    cause = "most of its responses would be empty"
    if other := sample.prose_beside(sample.responses):
        mend = Pointer(prompt=sample.roles.prompt, response=other)
        return Fault(f"{cause}, though {other!r} has text there", None if sample.is_converted else mend)
    # A plain table's cells are as the file has them, but a message's text may have been overlooked.
    return Fault(cause) if sample.is_converted and not _are_blank_in_the_file(sample) else None


def _are_blank_in_the_file(sample: _Sample) -> bool:
    """Say whether the rows with no response are chats in which nothing was said."""
    table, rows = sample.table, zip(sample.responses, sample.prompts, sample.histories, strict=True)
    said = (x or any(turn.content for turn in parse_history(before)) for y, x, before in rows if not y)
    return any(sample.responses) and not any(said) and bool(table.passages) and not _lacks(table, 0.1)


def _empty_prompts(sample: _Sample) -> Fault | None:
    prompts = [own for own, response in zip(sample.prompts, sample.responses, strict=True) if response]
    if not _most(not prompt for prompt in prompts):
        return None
    if other := _unread_prompt(sample):
        mend = Pointer(prompt=other, response=sample.roles.response)
        return Fault(f"its prompts would be empty, though {other!r} seems to hold them", mend)
    speakers = (turn.role for x in sample.histories[:_PARSED_CELLS] for turn in parse_history(x))
    if stranger := next((role for role in speakers if role not in ROLES and role not in NOTICES), None):
        return Fault(f"its prompts would be empty, and the speaker {stranger[:40]!r} is unknown")
    return Fault("most of its prompts would be empty") if any(prompts) and sample.is_converted else None


def _unread_prompt(sample: _Sample) -> str | None:
    for name, own in sample.others.items():
        cells = [cell for cell, prompt in zip(own, sample.prompts, strict=True) if not prompt]
        words = _words(name)
        naming = words - {"user", "human"} if words & _PERSON_WORDS else words
        is_asked = naming & _PROMPT_WORDS or mostly_questions(cells)
        if is_asked and words.isdisjoint(_ASIDE_WORDS | _REPLY_WORDS) and _most(map(_is_prose, cells)):
            return name
    return None


def mostly_questions(cells: Iterable[str]) -> bool:
    return _most(cell.rstrip().endswith(("?", "？")) for cell in cells)


def _merged_conversations(sample: _Sample) -> Fault | None:
    """Find the opening system prompt again and again in a lone row."""
    table, system = sample.table, sample.roles.system
    if len(table.rows) > 1 or not system:
        return None
    opening, turns = table.column(system)[0], parse_history(sample.histories[0])
    again = sum(turn.role == SYSTEM and turn.content == opening for turn in turns)
    return Fault(f"{again + 1:,} conversations would become one row") if again > 1 else None


def _unread_records(sample: _Sample) -> Fault | None:
    """Find a list of exchanges that would stay in one cell, beside a lone row or one with no prompt."""
    if len(sample.table.rows) > 1 and any(sample.prompts):
        return None
    own = sum(len(cells[0]) for cells in (sample.responses, sample.prompts, sample.histories))
    for name, (cell, *_) in sample.others.items():
        if len(cell) > 2 * own and _words(name).isdisjoint(_ASIDE_WORDS):
            exchanges = [each for each in _objects_in(structure_in(cell)) if _is_exchange(each)]
            if len(exchanges) > 1 and sample.responses[0] not in (x for e in exchanges for x in e.values()):
                return Fault(f"the {len(exchanges):,} records in {name!r} would stay in one cell of one row")
    return None


def _is_exchange(record: dict[str, Any]) -> bool:
    words = {word for key, value in record.items() if _is_prose(value) for word in _words(key)}
    return bool(words & _PROMPT_WORDS and words & _REPLY_WORDS)


def _lost_prose(sample: _Sample) -> Fault | None:
    table = sample.table
    # The entry for a known tool leaves out its settings, retries and other spans on purpose.
    # So does a join, with the tasks that were not run.
    if table.is_as_written or table.format in (JOINED, *(tool.format for tool in TOOLS)):
        return None
    if len(table.passages) < _FEWEST_PASSAGES:
        return None
    return Fault("most of its prose would be in no row") if _lacks(table, 2 / 3) else None


def _lacks(table: Table, share: float) -> bool:
    """Say whether more than this share of the file's passages are in no cell."""
    missing = table.passages
    # The rows are searched in pieces, since a sound reading is known to be so early on.
    for start in range(0, len(table.rows), _SAMPLED_ROWS):
        text = "\n".join(chain.from_iterable(table.rows[start : start + _SAMPLED_ROWS]))
        missing = tuple(passage for passage in missing if passage not in text)
        if len(missing) <= share * len(table.passages):
            return False
    return True


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and bool(_PROSE.search(value, 0, 500))


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _most(answers: Iterable[object]) -> bool:
    listed = list(map(bool, answers))
    return 2 * sum(listed) > len(listed)
