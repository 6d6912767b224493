"""What many conversations share. Nothing else of a project's rows goes into a saved model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayzone.arrays import Bools, Ints, fixed_sample
from grayzone.maps.phrase_table import Phrases
from grayzone.maps.vocabulary import Vocabulary
from grayzone.store.opinions import Aids, Opinion
from grayzone.store.responses import Responses
from grayzone.store.turns import SYSTEM

FEWEST_CONVERSATIONS = 5
# A sample can only count too few.
_MOST_ROWS_COUNTED = 20_000
# A first request that opens more conversations than both of these is a greeting, or the task of all.
_MOST_WITH_ONE_OPENING, _MOST_SHARE_WITH_ONE_OPENING = 20, 0.05
# A vocabulary skips the middle of a longer text.
_CHARACTERS_PER_STRETCH, _OVERLAP = 7000, 500


def conversation_of_row(responses: Responses) -> Ints:
    """Number the conversations. Rows that begin with the same request are one, in whichever file."""
    openings, points = responses.first_requests, responses.point_of_row
    has_prompt = np.array([bool(prompt.strip()) for prompt in responses.prompts])
    _, firsts, codes = np.unique(
        points * (len(points) + 1) + np.where(has_prompt, openings + 1, 0),
        return_index=True,
        return_inverse=True,
    )
    # Copies are one too, and a conversation that was split into turns goes by its last.
    own = firsts[codes]
    if (split := responses.conversations) is not None:
        last_rows = np.zeros_like(split)
        np.maximum.at(last_rows, split, np.arange(len(split)))
        own = own[last_rows[split]]
    first_rows = np.unique(own)
    most = max(_MOST_WITH_ONE_OPENING, _MOST_SHARE_WITH_ONE_OPENING * len(first_rows))
    is_stock = np.bincount(openings[first_rows], minlength=len(own)) > most
    return np.where(is_stock[openings[own]], own, openings[own])


def shared_phrases(responses: Responses, conversations: Ints, candidates: Iterable[str]) -> set[str]:
    """Return the candidates that came up in enough conversations, each time anew.

    A phrase comes up in the first turn that holds it. Rows that are alike up to that turn count once, so
    it gains nothing by being copied, continued or echoed.
    """
    texts = sorted(set(candidates))
    rows = fixed_sample(len(responses), _MOST_ROWS_COUNTED)
    rows = rows[np.argsort(conversations[rows], kind="stable")]
    numbers: dict[str, int] = {}
    beginnings: dict[tuple[int, int], int] = {}

    def path_of(texts: Iterable[str], beginning: int) -> Iterator[tuple[int, int]]:
        """Yield a number for each stretch of the texts, and one for it with all that came before."""
        for text in texts:
            for start in range(0, len(text), _CHARACTERS_PER_STRETCH):
                number = numbers.setdefault(
                    text[start : start + _CHARACTERS_PER_STRETCH + _OVERLAP], len(numbers)
                )
                beginning = beginnings.setdefault((beginning, number), len(beginnings))
                yield number, beginning

    # A system prompt that all rows have tells the model nothing.
    reads_system, paths = len(set(responses.systems)) > 1, []
    for row in rows.tolist():
        turns = responses[row].turns
        path = list(path_of((turn.content for turn in turns if turn.role != SYSTEM), -1))
        # A system prompt comes last, or its words would be new in no turn. It counts once for each opening.
        systems = (turn.content for turn in turns if turn.role == SYSTEM and reads_system)
        paths.append([*path, *path_of(systems, path[0][1] if path else -1)])
    table = Vocabulary(Phrases(texts, np.ones(len(texts), dtype=np.float32))).read(list(numbers))
    held = np.split(table.columns, table.starts[1:-1])
    origins, holders = np.zeros((2, len(texts)), dtype=int)
    last_row, last_conversation = np.full((2, len(texts)), -1)
    is_counted = np.zeros(len(beginnings), dtype=bool)
    for row, path in zip(rows.tolist(), paths, strict=True):
        for number, beginning in path:
            new = held[number][last_row[held[number]] != row]
            last_row[new] = row
            origins[new] += not is_counted[beginning]
            is_counted[beginning] = True
            holders[new] += last_conversation[new] != conversations[row]
            last_conversation[new] = conversations[row]
    shared = {texts[at] for at in np.flatnonzero(np.minimum(origins, holders) >= FEWEST_CONVERSATIONS)}
    # An echo can put a secret beside new words.
    return {phrase for phrase in shared if shared.issuperset(phrase.split())}


def as_in_logs(aids: Aids, conversations: Ints, class_names: list[str]) -> Aids:
    """Return the aids as a log's columns have them: the verdicts, but not how sure the grader was.

    Verdicts that few conversations got are left out, unless they name a class.
    """

    def shared(opinion: Opinion) -> Opinion:
        is_kept = _are_shared(opinion.verdicts, conversations) | (opinion.classes(class_names) >= 0)
        verdicts = np.where(is_kept, opinion.verdicts, -1)
        return replace(opinion, verdicts=verdicts, scores=np.full_like(opinion.scores, np.nan))

    return Aids(tuple(shared(each) if each.words else each for each in aids.opinions), aids.reference)


def shared_models(responses: Responses, conversations: Ints) -> list[str]:
    """Return a blank, and then the LLMs that gave a response, or a side of pairs, in enough conversations."""
    sides = responses.models or [responses.column(name) for name in responses.columns if name == "model"]
    names = np.array([name.strip() for side in sides for name in side], dtype=object)
    if not len(names):
        return [""]
    return sorted({"", *names[_are_shared(names, np.tile(conversations, len(sides)))]})


def _are_shared(values: NDArray[Any], conversations: Ints) -> Bools:
    """Return for each row whether enough conversations have its value."""
    codes = np.unique(values, return_inverse=True)[1]
    pairs = np.unique(codes * len(conversations) + conversations)
    return np.asarray(np.bincount(pairs // len(conversations))[codes] >= FEWEST_CONVERSATIONS)
