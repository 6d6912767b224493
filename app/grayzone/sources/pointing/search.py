"""Searching a sample of a file's own shape for its records, prompts and responses."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.sources.conversion import converted
from grayzone.sources.names import (
    GOLD_WORDS,
    JUDGE_WORDS,
    Claim,
    names_a_product,
    response_claim,
    singular_words,
)
from grayzone.sources.pointing.outline import Collection, collections_in
from grayzone.sources.pointing.paths import path_to, step_to
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.speakers import SPEAKER_WORDS
from grayzone.sources.roles import Roles, guess_roles, plain_name, prose_length, sampled
from grayzone.sources.table import FileKind
from grayzone.sources.tables.documents import table_of_records
from grayzone.sources.tables.values import structure_in

_SPEAKERS = (*SPEAKER_WORDS, "author", "agent")
_MOST_COLLECTIONS, _MOST_POINTERS, _SAMPLE_LENGTH = 40, 5, 60
_ASIDES = GOLD_WORDS | JUDGE_WORDS | {"tool", "context", "document", "source", "citation", "config", "shot"}
_ASIDES_OF_A_STEP = _ASIDES | {"observation", "error", "report"}
_NO_TEXTS = re.compile(r"\[([\[{]|[\d.-]+,)")


class _Reading:
    """What the sample of one collection would be read as."""

    def __init__(self, found: Collection, asked: Roles) -> None:
        self.found, self.path = found, found.path
        records = [
            own | {key: text for key, text in around.items() if key not in own and not response_claim(key)}
            for own, around in zip(found.sample, found.around, strict=True)
        ]
        self.table = self.rows = table_of_records(Path(), records)
        self.roles = Roles()
        try:
            self.rows = converted(self.table, asked)
            self.roles = guess_roles(self.rows, Roles(asked.response, asked.prompt))
        except GrayzoneError:
            pass
        self._is_named = bool(asked.response)
        self.is_aside = bool(_ASIDES.intersection(singular_words(self.path)))
        self.is_converted = self.rows.rows is not self.table.rows
        self.prompts, self.responses = (
            set(self.rows.column(name)) - {""} if name else set()
            for name in (self.roles.prompt, self.roles.response)
        )

    @cached_property
    def is_answered(self) -> bool:
        """Whether a name or a conversation shows the responses, and they are no raw lists of records."""
        name = self.roles.response
        if not name or not self.responses:
            return False
        if self._is_named:
            return True
        if all(cell.startswith("[{") and structure_in(cell) for cell in islice(self.responses, 5)):
            return False
        # Any passage or note may be called `text`, unless its list is named for responses.
        is_listed = response_claim(self.path.removesuffix(".*").rpartition(".")[2]) >= Claim.ANSWER
        is_plain = not self.path and "." not in name and bool(self.prompts)
        return bool(response_claim(name)) or is_listed or is_plain

    @cached_property
    def prose(self) -> dict[str, float]:
        """The mean length of each of the records' own columns that holds prose."""
        own = {key for record in self.found.sample for key in record}
        columns = [name for name in self.table.columns if name in own or name.partition(".")[0] in own]
        texts = [x for x in columns if not any(map(_NO_TEXTS.match, sampled(self.table, x)))]
        return {name: length for name in texts if (length := prose_length(self.table, name))}

    @property
    def volume(self) -> float:
        """About how many characters of responses the file has here, or else of any prose."""
        said = sum(map(len, self.responses)) / len(self.found.sample)
        return self.found.size * (said if self.is_answered else sum(self.prose.values()))

    @property
    def evidence(self) -> tuple[bool, bool, bool]:
        return not self.is_aside, self.is_answered, self.is_answered and bool(self.prompts)

    def is_rivaled_by(self, other: "_Reading") -> bool:
        """Return whether other responses lie elsewhere in the file, with as good a claim."""
        is_apart = not (other.holds(self) or self.holds(other) or other.responses & self.responses)
        return is_apart and other.evidence == self.evidence and 4 * other.volume > self.volume

    def holds(self, other: "_Reading") -> bool:
        return other is not self and other.path.startswith(self.path)

    def pointers(self) -> Iterator[Pointer]:
        records, roles = self.path or None, self.roles
        if self.is_answered and self.is_converted:
            yield Pointer(records)
            return
        prompt = roles.prompt if roles.prompt in self.table.columns else None
        free = [name for name in self.prose if name != prompt and not _ASIDES & set(singular_words(name))]
        free = [name for name in free if not name.endswith(("stdout", "stderr"))]
        speaker = next((x for x in self.table.columns if plain_name(x) in _SPEAKERS), None)
        # Beside other prose, the first is seldom the response.
        later = free if prompt or roles.response in free else free[1:] or free
        later = [x for x in later if not x.startswith(("input.", "inputs."))]
        for name in sorted(later, key=lambda name: (name != roles.response, -self.prose[name]))[:2]:
            if speaker and not prompt:
                yield Pointer(records, speaker=path_to(speaker), text=path_to(name))
            # What was asked is most often written before what was answered.
            asked = prompt or next(
                (x for x in free[: free.index(name)] if response_claim(x) < Claim.REPLY), None
            )
            pointer, held = self._to(asked, name), [record.get(name) for record in self.found.sample]
            # Named as a column, a list of replies would stay JSON.
            are_lists = len(held) > 1 and all(isinstance(each, list) for each in held)
            yield replace(pointer, response=f"{pointer.response}[*]") if are_lists else pointer
        if self.is_answered and roles.response in set(self.table.columns) - set(free):
            yield self._to(prompt, roles.response or "")

    def pointer(self) -> Pointer:
        """Return the pointer to these records, and to their responses if those are lists of samples."""
        name, prompt = self.roles.response or "", self.roles.prompt
        if not name and not self.is_converted and (leading := self._leading()):
            return leading
        lists = [record.get(name) for record in self.found.sample]
        count, *others = {len(x) if type(x) is list and all(type(t) is str for t in x) else 0 for x in lists}
        # A list of short texts is one answer in JSON.
        are_long = count > 1 < len(lists) and self.prose.get(name, 0) >= _SAMPLE_LENGTH * count
        are_samples = prompt and not self.is_converted and not others and (count == 1 or are_long)
        return self._to(prompt, name) if are_samples else Pointer(self.path or None)

    def _leading(self) -> Pointer | None:
        """Return the pointer to the one field that can be the response, where none has a usual name."""
        prompt, columns = self.roles.prompt, self.table.columns
        wholes = {name.partition(".")[0] for name in columns if "." in name}
        if len(made := [name for name in wholes if response_claim(name) is Claim.LLM]) == 1:
            return self._to(prompt, made[0])
        # Each LLM's fields may lie under its name, as in `answers.gpt4.answer`.
        under = [x.split(".") for x in self.prose if x.count(".") == 2 and response_claim(x.split(".")[0])]
        said = sorted({(x[0], x[2]) for x in under if response_claim(x[2])}, key=lambda x: len(x[1]))
        is_one_field = said and all(x == said[0][0] and y.endswith(said[0][1]) for x, y in said)
        if prompt and is_one_field and len({x[1] for x in under}) > 1:
            path = step_to(f"{path_to(said[0][0])}.*", said[0][1])
            return Pointer(self.path or None, prompt=path_to(prompt), response=path)
        free = [
            name
            for name in columns
            if name != prompt and _ASIDES_OF_A_STEP.isdisjoint(singular_words(name))
            if name in self.prose or names_a_product(name)
            if 2 * len(cells := set(self.table.column(name))) > len(self.table.rows)
            if any(len(cell.split(None, 3)) > 2 for cell in cells)
        ]
        # `translated_review` was made of `review`, and `translated_review_tone` only describes it.
        if not prompt and free[1:] and re.fullmatch(rf"[a-z]+(ed|en)_{re.escape(free[0])}", free[1]):
            prompt, *free = free
        elif not prompt or not free or not names_a_product(free[0]) or "solution" in singular_words(free[0]):
            return None
        if columns.index(free[0]) < columns.index(prompt) or any(
            not x.startswith(f"{free[0]}_") for x in free[1:]
        ):
            return None
        return self._to(prompt, free[0])

    def _to(self, prompt: str | None, response: str) -> Pointer:
        return Pointer(self.path or None, prompt=prompt and path_to(prompt), response=path_to(response))


def _readings(documents: list[Any], asked: Roles) -> Iterator[_Reading]:
    return (_Reading(found, asked) for found in islice(collections_in(documents), _MOST_COLLECTIONS))


def _ranked(readings: list[_Reading]) -> list[_Reading]:
    """Return the best first. Records that are read whole come before any collection inside them."""
    whole = [each for each in readings if each.is_answered and (each.prompts or each.is_converted)]
    return sorted(
        readings, key=lambda x: (not any(each.holds(x) for each in whole), x.evidence, x.volume), reverse=True
    )


def find_pointers(documents: list[Any]) -> list[Pointer]:
    """Return some pointers that may read a file's documents, the likeliest first."""
    readings = _ranked(list(_readings(documents, Roles())))
    # Examples and sources are no second choice beside responses that lie elsewhere.
    if readings and readings[0].is_answered and not readings[0].is_aside:
        readings = [each for each in readings if not each.is_aside]
    found = (pointer for each in readings for pointer in each.pointers() if pointer.paths)
    return list(dict.fromkeys(found))[:_MOST_POINTERS]


def find_pointer(documents: list[Any], asked: Roles, *, is_lone: bool) -> Pointer:
    """Return the pointer that clearly fits. It has no paths where the documents are the rows.

    A document that `is_lone` in its file may only wrap the records.
    """
    found = _readings(documents, asked)
    top = next(found, None)
    if not top or top.path or top.rows.kind is not FileKind.PLAIN:
        return Pointer()
    best = _records_within(top, found, is_lone=is_lone) or top
    return Pointer(best.path or None) if asked.response or asked.prompt else best.pointer()


def _records_within(top: _Reading, found: Iterator[_Reading], *, is_lone: bool) -> _Reading | None:
    if top.is_answered and not is_lone:
        return None
    inner = _ranked(list(found))
    if inner and inner[0].is_answered and (not inner[0].is_aside or (is_lone and inner[0].prompts)):
        best = inner[0]
        if top.is_answered:
            return best if _only_describes(top, best) else None
        is_surer = best.prompts or (is_lone and not top.is_converted) or not top.roles.response
        return best if is_surer and not any(best.is_rivaled_by(each) for each in inner[1:]) else None
    # With no responses in sight, a lone object's main list is still its rows, whose columns can be named.
    outer = [each for each in inner if each.path.replace("*.*", "*").count("*") == 1]
    if not is_lone or not outer or top.is_converted or response_claim(top.roles.response or ""):
        return None
    most = max(outer, key=lambda each: each.volume)
    is_clear = len(outer) == 1 or 2 * most.volume > sum(each.volume for each in outer)
    return most if is_clear and not (top.prompts and top.volume > most.volume) else None


def _only_describes(top: _Reading, inner: _Reading) -> bool:
    """Return whether what seems a lone exchange is a note or an example beside far more of them."""
    if top.roles.response in top.found.sample[0] and not top.is_converted:
        return False
    is_run = top.roles.history and any(top.rows.column(top.roles.history))
    return bool(inner.prompts) and not is_run and inner.found.size > 2 and inner.volume > 3 * top.volume
