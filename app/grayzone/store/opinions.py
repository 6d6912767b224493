"""What graders say of the rows, as arrays."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.store.kinds import NO, YES, split_tags, whole_number
from grayzone.store.readings.numbers import is_number
from grayzone.strings import spelling_key

# Spellings of one verdict. C and I are Inspect's.
_SYNONYMS = {"true": "yes", "false": "no", "c": "correct", "i": "incorrect"}
_BITS = {"1": "yes", "0": "no", "yes": "1", "no": "0"}
_AFFIRMING = {"1", "yes", "pass", "passed", "correct", "right"}
_DENYING = {"no", "fail", "failed", "incorrect", "wrong", "0"}


def plain_verdict(word: str) -> str:
    """Return a verdict or a class's name apart from its spelling."""
    # A sign, as in -1 or A-, is no spelling.
    plain = re.sub(r"[\s_]+|(?<=\w)-(?=\w)|(?<=\d)\.0+$", " ", spelling_key(word)).strip(" .!*\"'")
    return _SYNONYMS.get(plain, plain)


def is_yes_or_no(word: str) -> bool:
    return plain_verdict(word) in _AFFIRMING | _DENYING


def places_among(words: Sequence[str], names: Sequence[str]) -> list[int]:
    """Return the place of the name that each word is spelled like, or -1.

    1 and 0 are yes and no, unless they are steps of a longer scale.
    """
    exact = {name: at for at, name in enumerate(names)}
    alike = {plain_verdict(name): at for name, at in reversed(exact.items())}
    plain = list(map(plain_verdict, words))
    if all(each in _BITS for each in (*alike, *plain) if is_number(each)):
        alike = {_BITS[name]: at for name, at in alike.items() if name in _BITS} | alike
    return [exact.get(word, alike.get(own, -1)) for word, own in zip(words, plain, strict=True)]


@dataclass(frozen=True, eq=False)
class Opinion:
    """One grader's opinion of every row: verdicts if it has `words`, and else numbers.

    `verdicts` (n_rows,) indexes `words`, with -1 for none. `scores` (n_rows,) is the number, or how sure
    the grader is of its verdict from 0 to 1, with NaN for none. `column` is the column of a log that holds
    this grader's opinions: an input column, or the one under which it is exported.

    Under a question of tags, words may be lists. Then `tags` are those that the grader knows, `sureness`
    has the scores of each, and figures are made of `of_tag`.
    """

    name: str
    column: str
    scores: Floats
    verdicts: Ints
    words: tuple[str, ...] = ()
    tags: tuple[str, ...] | None = None
    sureness: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of_scores(cls, name: str, column: str, scores: Floats) -> Self:
        return cls(name, column, scores, np.full(len(scores), -1))

    @classmethod
    def of_verdicts(
        cls,
        name: str,
        column: str,
        verdicts: Sequence[str],
        sureness: Floats | None = None,
        *,
        exact: bool = False,
    ) -> Self:
        """Make an opinion of verdicts, where an empty one is none. Unless `exact`, spellings are merged."""
        code_of, meaning = {"": -1}, str.strip if exact else plain_verdict
        words: list[str] = []
        for word in dict.fromkeys(verdicts):
            if (plain := meaning(word)) not in code_of:
                code_of[plain] = len(words)
                words.append(word.strip())
        codes = {word: code_of[meaning(word)] for word in set(verdicts)}
        scores = np.full(len(verdicts), np.nan) if sureness is None else sureness
        return cls(
            name, column, scores, np.array([codes[word] for word in verdicts], dtype=int), tuple(words)
        )

    @cached_property
    def present(self) -> Bools:
        return np.asarray(self.verdicts >= 0 if self.words else ~np.isnan(self.scores))

    @cached_property
    def numbers(self) -> Floats:
        """Each row's score, or the whole number that its verdict is, or else NaN."""
        if not self.words:
            return self.scores
        return np.array([*map(whole_number, self.words), None], dtype=float)[self.verdicts]

    def take(self, rows: Ints) -> Self:
        sureness = {tag: scores[rows] for tag, scores in self.sureness.items()}
        return replace(self, scores=self.scores[rows], verdicts=self.verdicts[rows], sureness=sureness)

    def of_tag(self, tag: str) -> Self:
        """Return what the grader says of one tag: yes or no, or nothing if it does not know the tag.

        Numbers stay as they are. Verdicts that are no lists speak of the whole row, unless the grader is
        named like the tag, so they are worded not to pass for the tag's own yes and no.
        """
        if self.tags is None:
            is_own = places_among([self.name], [tag]) == [0]
            return self if is_own else replace(self, words=tuple(f"{x} (overall)" for x in self.words))
        own = {name for name, at in zip(self.tags, places_among(self.tags, [tag]), strict=True) if at == 0}
        own = own & {tag} or own
        marks = [0 if own & yes else 1 if own - unread else -1 for yes, unread in self._listed]
        unsure = np.full(len(self.scores), np.nan)
        scores = next((self.sureness[name] for name in own if name in self.sureness), unsure)
        return type(self)(self.name, self.column, scores, np.array([*marks, -1])[self.verdicts], (YES, NO))

    @cached_property
    def _listed(self) -> list[list[set[str]]]:
        return [list(map(set, split_tags(word))) for word in self.words]

    def common_words(self) -> list[str]:
        """Return the verdicts that are given to at least one row in a hundred, or all tags."""
        if self.tags is not None:
            return sorted(self.tags)
        counts = np.bincount(self.verdicts[self.verdicts >= 0], minlength=len(self.words))
        return sorted(
            word for word, count in zip(self.words, counts, strict=True) if 100 * count >= counts.sum()
        )

    def class_of_word(self, class_names: Sequence[str]) -> Ints:
        """Return the class that each verdict is named like, or -1."""
        return np.array(places_among(self.words, class_names), dtype=int)

    def classes(self, class_names: Sequence[str]) -> Ints:
        """Return the class that each row's verdict is named like, or -1."""
        return np.asarray(np.append(self.class_of_word(class_names), -1)[self.verdicts])

    def scores_for(self, positive: str) -> tuple[Floats, str]:
        """Return scores that are higher where the grader leans to `positive`, and a remark on any guess.

        All are NaN if no verdict can be read that way.
        """
        if self.tags is not None:
            own = self.of_tag(positive)
            remark = "" if own.present.any() else f"{self.name} has no opinion on {positive!r}."
            return own.scores_for(YES)[0], remark
        if not self.words:
            are_bits = np.isin(self.scores[self.present], (0, 1)).all()
            if are_bits and plain_verdict(positive) in ("0", "no"):
                return 1 - self.scores, f"{self.name} gives 1 and 0, so 0 is taken to flag {positive!r}."
            return self.scores, ""
        sides, remark = np.where(self.class_of_word([positive]) == 0, 1.0, -1.0), ""
        if sides.max() < 0:
            plain = [plain_verdict(word) for word in self.words]
            sides = np.select(
                [np.isin(plain, list(each)) for each in (_AFFIRMING, _DENYING)], [1, -1], np.nan
            )
            sides *= -1 if plain_verdict(positive) in _DENYING else 1
            remark = f"No verdict of {self.name} is named like {positive!r}, so "
            if flagging := [word for word, side in zip(self.words, sides, strict=True) if side > 0]:
                remark += f"{flagging[0]!r} is taken to flag it."
            else:
                remark += f"say which flags, as in '{self.name}={self.words[0]}'."
                remark += f" Its verdicts are: {', '.join(self.words[:12])}."
                sides[:] = np.nan
        # However unsure, a verdict for `positive` ranks above every verdict against it.
        lean = np.nan_to_num(2 * self.scores - 1, nan=1).clip(0.002, 1) / 2
        return np.asarray(0.5 + np.append(sides, np.nan)[self.verdicts] * lean), remark


@dataclass(frozen=True, eq=False)
class Aids:
    """What the model may use on one question besides the transcripts. A snapshot, safe for any thread.

    `reference` names a column. Two snapshots with equal `key`s have the same content.
    """

    opinions: tuple[Opinion, ...] = ()
    reference: str | None = None
    key: Hashable = None

    def of_tag(self, tag: str) -> "Aids":
        own = (each.of_tag(tag) for each in self.opinions)
        return Aids(tuple(each for each in own if each.present.any()), self.reference, (self.key, tag))
