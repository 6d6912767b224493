"""Checking that a file's messages, speakers and records were told apart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from operator import ne
from typing import Any

from grayzone.sources.checking.sample import (
    ASIDE_WORDS,
    PARSED_CELLS,
    PROMPT_WORDS,
    RESPONSE_WORDS,
    Fault,
    Sample,
    is_prose,
    most,
)
from grayzone.sources.logs.parts import UNREAD
from grayzone.sources.logs.turns import ROLES, is_message, speaker_of, turns_of
from grayzone.sources.names import (
    GOLD_WORDS,
    JUDGE_WORDS,
    is_identifier,
    names_an_llm,
    singular_words,
    words_in,
)
from grayzone.sources.pointing.groups import find_group
from grayzone.sources.pointing.paths import path_to
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.speakers import KIND_WORDS, PARTY_WORDS, SPEAKER_WORDS, role_named
from grayzone.sources.roles import is_about_the_input
from grayzone.sources.tables.streams import STREAM
from grayzone.sources.tables.values import structure_in
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER, Turn

_MOST_KINDS, _CONVERSATIONS_TRIED = 30, 5
_TEXT_WORDS = {"text", "content", "message", "value", "body", "utterance"}
_HEARERS = (("to",), ("recipient",), ("receiver",))
_API_KEYS = {
    "finish_reason", "finishReason", "stop_reason", "stopReason", "additional_kwargs", "max_new_tokens",
    "tool_call_id", "tool_use_id", "toolUseId", "part_kind", "prompt_tokens", "input_tokens",
}  # fmt: skip
# A message that cannot be parsed: its JSON was cut off, or Python printed its object.
_BROKEN_MESSAGE = re.compile(
    r"""[\[{"\\\s]+['"]role[\\'":\s]+(user|system|assistant)\b"""
    r"""|\[?(\w*Message|ChatCompletion|ModelResponse)\(\w+=|content=['"](?s:.*)additional_kwargs="""
    f"|{STREAM.pattern}"
)
_TRANSCRIPT = re.compile(r"(### |<\|im_start\|>)?(human|user)[:\n].*(\n|### |\|>)assistant[:\n]", re.I | re.S)
# A conversation under one of these words is a judge's, an example, or what came before the row's.
_BESIDE_WORDS = ASIDE_WORDS | GOLD_WORDS | JUDGE_WORDS | {"eval", "history", "previous", "rejected"}
_AGENT_MARK = re.compile(r"^\[[^\]\n]{1,60}\] ")


def raw_messages(sample: Sample) -> Fault | None:
    """Find prompts or responses that are still the JSON of a message."""
    for part, cells in (("responses", sample.responses), ("prompts", sample.prompts)):
        filled = [cell for cell in cells if cell]
        written = [cell for cell in filled if cell[0] in '[{"' or _BROKEN_MESSAGE.match(cell)]
        tried = written[:PARSED_CELLS]
        share = sum(map(holds_message, tried)) / max(len(tried), 1)
        # A prompt or an answer may quote a message now and then.
        if 5 * share * len(written) > len(filled):
            return Fault(f"its {part} would be the JSON of messages or requests")
    return None


def holds_message(cell: str) -> bool:
    return bool(_BROKEN_MESSAGE.match(cell)) or any(
        (is_message(each) and speaker_of(each) in ROLES) or not _API_KEYS.isdisjoint(each)
        for each in _objects_in(structure_in(cell))
    )


def unread_parts(sample: Sample) -> Fault | None:
    """Find messages, in any turn, with parts of a kind that no reader knows."""
    rows = map("\n".join, zip(sample.responses, sample.prompts, sample.histories, strict=True))
    unread = [text.partition(UNREAD)[2] for text in rows if UNREAD in text]
    if 5 * len(unread) <= len(sample.responses) or not sample.is_converted:
        return None
    return Fault(f"its messages would have parts that were not understood, such as {unread[0][:40]}…")


def repeated_turns(sample: Sample) -> Fault | None:
    """Find events that only pass a message on, or log it again, and would each become a turn."""
    table = sample.table
    if not (table.format.startswith("a record for each") or (table.pointer and table.pointer.is_of_events)):
        return None
    talks = [
        [_AGENT_MARK.sub("", x.content.strip()) for x in turns if x.role != TOOL] for turns in sample.talks
    ]
    again = [x == y for said in talks for x, y in pairwise(said) if is_prose(x)]
    # A person may well send a message again, once or twice.
    is_doubled = sum(again) > max(2, len(again) / 5)
    return Fault("many of its messages would be there twice") if is_doubled else None


def unread_conversations(sample: Sample) -> Fault | None:
    """Find cells with a conversation of their own, whose replies would be in no row."""
    if not sample.table.format:
        return None
    said = "\n".join([*sample.responses, *(turn.content for turns in sample.talks for turn in turns)])

    def is_lost(cell: str) -> bool:
        turns = _turns_in(cell)
        replies = [x.content.strip()[:80] for x in turns if x.role == ASSISTANT and is_prose(x.content)]
        return any(x.role == USER for x in turns) and most(reply not in said for reply in replies)

    # Beside `messages`, `messages_fr` is named as the lesser one.
    usual = [x for x in ("messages", "conversation", "conversations") if repr(x) in sample.table.format]
    for name, cells in sample.others.items():
        is_aside = words_in(name) & _BESIDE_WORDS or is_about_the_input(name) or any(x in name for x in usual)
        if not is_aside and most(map(is_lost, cells[:_CONVERSATIONS_TRIED])):
            mend = Pointer(records=f"{path_to(name.rpartition('.')[0])}.*") if "." in name else None
            return Fault(f"the conversations in {name!r} would be in no row", mend)
    return None


def _turns_in(cell: str) -> list[Turn]:
    objects = _objects_in(structure_in(cell)) if cell.startswith(("[{", "[[", "{")) else ()
    return [turn for x in objects if is_message(x) and speaker_of(x) in ROLES for turn in turns_of([x])]


def unread_requests(sample: Sample) -> Fault | None:
    """Find many responses with no prompt, beside a cell that has the user's message."""
    unasked = [at for at, response in enumerate(sample.responses) if response and not sample.prompts[at]]
    if 5 * len(unasked) <= len(sample.prompts):
        return None
    for name, cells in sample.others.items():
        talks = (_turns_in(cells[at]) for at in unasked[:_CONVERSATIONS_TRIED])
        if words_in(name).isdisjoint(ASIDE_WORDS) and most(USER in (x.role for x in own) for own in talks):
            mend = Pointer(conversation=name, response=sample.roles.response)
            return Fault(f"many of its prompts would be empty, though {name!r} has the user's messages", mend)
    return None


def mixed_records(sample: Sample) -> Fault | None:
    """Find many rows that are no exchange, and have fields that the rows with a response never have."""
    rows = list(zip(sample.prompts, sample.responses, strict=True))
    is_asked = any(x and y for x, y in rows)
    strays = [not y and not (x and is_asked) for x, y in rows]
    # In a table as it was written, one such row is a heading or a total.
    fewest = 1 if sample.is_converted else 2
    if 5 * sum(strays) < len(rows) or sum(strays) < fewest or not any(sample.responses):
        return None
    for name, cells in {sample.roles.prompt or "": sample.prompts, **sample.others}.items():
        where = [is_stray for cell, is_stray in zip(cells, strays, strict=True) if cell]
        if where and all(where) and words_in(name).isdisjoint(ASIDE_WORDS):
            return Fault(f"records of other kinds, as those with {name!r}, would be rows with no response")
    return None


def mixed_steps(sample: Sample) -> Fault | None:
    """Find rows with no prompt that each take other inputs, as the steps of one run do."""
    inputs = [own for name, own in sample.others.items() if name.startswith(("input.", "inputs.", "args."))]
    if most(sample.prompts) or any(map(most, inputs)) or not most(map(any, zip(*inputs, strict=True))):
        return None
    return Fault("steps of different kinds would each become a response")


def merged_speakers(sample: Sample) -> Fault | None:
    """Find a column that tells who speaks, or what happens, in rows that would all be responses."""
    text = sample.roles.response or ""
    if not any(sample.prompts) and most(map(_TRANSCRIPT.match, sample.responses[:PARSED_CELLS])):
        return Fault(f"the user's and the assistant's words in {text!r} would become one response")
    if most(sample.prompts) or not words_in(text.rpartition(".")[2]) <= _TEXT_WORDS:
        return None
    for name, cells in sample.others.items():
        said = defaultdict(list)
        for kind, response in zip(cells, sample.responses, strict=True):
            said[kind].append(response)
        said.pop("", None)
        if not 1 < len(said) <= _MOST_KINDS or max(map(len, said)) > 40:
            continue
        words, mend = words_in(name.rpartition(".")[2]), Pointer(speaker=name, text=text)
        # An event is named as `user_input` is, while “user story” is a category.
        names = (kind.lower().replace("message", "").strip() for kind in said)
        speakers = {word for kind in names if " " not in kind for word in words_in(kind)}
        # Texts that are marked `human` or `ai` are a detector's data, and no conversation.
        is_talk = USER in speakers and (
            words.intersection(KIND_WORDS) or ASSISTANT in map(ROLES.get, speakers)
        )
        are_speakers = words.intersection(SPEAKER_WORDS) and len(said) < len(cells)
        if is_talk or _take_turns(name, cells) or (are_speakers and _may_talk(sample, words, said)):
            return Fault(
                f"the speakers in {name!r} would become one, and each message a response", mend, True
            )
        if words.intersection(KIND_WORDS) and any(len(own) > 1 and not any(own) for own in said.values()):
            return Fault(f"each event in {name!r} would become a response")
    return None


def _take_turns(name: str, cells: tuple[str, ...]) -> bool:
    """Say whether two parties take turns in a column. Two LLMs or two labels may do so in any table."""
    is_listing = words_in(name) & {"model", "llm", "label", "class"} or all(map(is_identifier, cells[:2]))
    are_parties = not is_listing and not PARTY_WORDS.isdisjoint(singular_words(name)[-1:])
    return are_parties and len(cells) > 3 and len(set(cells)) == 2 and all(map(ne, cells, cells[1:]))


def _may_talk(sample: Sample, words: frozenset[str], said: dict[str, list[str]]) -> bool:
    """Say whether speakers talk to each other. A column may only name each text's LLM or persona."""
    are_llms = any(names_an_llm(word) for name in said for word in singular_words(name)[:1])
    if not are_llms and words.isdisjoint({"role", "from"}):
        return True
    asks = any(3 * sum(x.endswith(("?", "？")) for x in own) >= len(own) for own in said.values())
    hearers = (own for name, own in sample.others.items() if singular_words(name)[-1:] in _HEARERS)
    is_addressed = any(len(said.keys() & own) > 1 for own in hearers)
    return asks or is_addressed or USER in map(role_named, said) or bool(find_group(sample.table))


def merged_conversations(sample: Sample) -> Fault | None:
    """Find the opening system prompt again and again in a lone row."""
    table, system = sample.table, sample.roles.system
    if len(table.rows) > 1 or not system:
        return None
    opening, turns = table.column(system)[0], sample.talks[0]
    again = sum(turn.role == SYSTEM and turn.content == opening for turn in turns)
    return Fault(f"{again + 1:,} conversations would become one row") if again > 1 else None


def unread_records(sample: Sample) -> Fault | None:
    """Find a list of exchanges that would stay in one cell, beside a lone row or one with no prompt."""
    if len(sample.table.rows) > 1 and any(sample.prompts):
        return None
    own = sum(len(cells[0]) for cells in (sample.responses, sample.prompts, sample.histories))
    for name, (cell, *_) in sample.others.items():
        if len(cell) > 2 * own and words_in(name).isdisjoint(ASIDE_WORDS):
            exchanges = [each for each in _objects_in(structure_in(cell)) if _is_exchange(each)]
            if len(exchanges) > 1 and sample.responses[0] not in (x for e in exchanges for x in e.values()):
                return Fault(f"the {len(exchanges):,} records in {name!r} would stay in one cell of one row")
    return None


def _is_exchange(record: dict[str, Any]) -> bool:
    words = {word for key, value in record.items() if is_prose(value) for word in words_in(key)}
    return bool(words & PROMPT_WORDS and words & RESPONSE_WORDS)


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
