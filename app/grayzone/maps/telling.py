"""The phrases that tell some texts from the rest. They name regions and sum up selections."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
from scipy import sparse
from scipy.stats import hypergeom
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from grayzone.arrays import Bools, Floats, Ints
from grayzone.maps.phrases import is_unspaced, join_tokens, nouns_in, whole_words

STOP = "."
OPENINGS, SUBJECTS = "openings", "subjects"
_FEWEST_TEXTS = 4
_MOST_TOKENS = 7
_MOST_CHARACTERS = 34
_LONGEST_RUN = 24
# Words that start alike for so many letters are taken as forms of one.
_STEM = 6
_JOINERS = {",", "-"}
_CONJUNCTIONS = {"and", "or", "but", "nor", "so", "that", "which", "than", "of", "because", "though"}
# A phrase that ends in one of these is cut off in the middle of a thought.
_DANGLING = _CONJUNCTIONS | {
    "a", "an", "the", "this", "these", "those", "my", "your", "his", "her", "its", "our", "their", "any",
    "some", "such", "to", "in", "on", "at", "by", "for", "from", "with", "as", "about", "into", "if", "when",
    "while", "what", "how", "who", "where", "is", "are", "was", "were", "be", "been", "am", "has", "have",
    "had", "can", "could", "will", "would", "may", "might", "should", "must", "do", "does", "not", "no",
    "very", "more", "most", "also", "i", "we", "they", "he", "she", "i'm", "i'd", "i'll", "it's", "that's",
    "you're", "you'll", "here's", "let's", "like", "using", "including", "whether",
}  # fmt: skip
_FILLERS = {
    "don't", "doesn't", "did", "didn't", "i've", "you've", "we're", "they're", "there's", "based",
    "regardless", "just", "use", "used", "make", "makes", "way", "ways", "known", "need", "let", "goes",
    "going", "got",
}  # fmt: skip
# These tell how a model answered, and nothing of the subject.
_MANNER = {"cannot", "can't", "won't", "sorry", "help", "provide", "sure"}
_EMPTY = (ENGLISH_STOP_WORDS | _DANGLING | _FILLERS) - _MANNER


@dataclass(frozen=True, eq=False)
class TellingPhrase:
    """A phrase that sets some texts apart. `held` is (n_texts,), and marks all the texts that have it."""

    text: str
    stems: frozenset[str]
    held: Bools


def words_of(text: str) -> list[str]:
    """Return a text's words and signs, in which a line's end is a sentence's."""
    return whole_words(text.replace("\n", STOP))


def nouns_of(words: list[str]) -> list[str]:
    """Return the nouns within the runs of a script without spaces, each on its own."""
    return [token for word in words if is_unspaced(word) for noun in nouns_in(word) for token in (STOP, noun)]


def is_empty_word(word: str) -> bool:
    """Say whether a word means nothing alone, as “the” or “it's”."""
    return word in _EMPTY


def chance_of(inside: Ints, overall: Ints, size: int, total: int) -> Floats:
    """Return by Fisher's test how often `size` of `total` things, taken at random, would have so high a
    count.
    """
    return np.asarray(hypergeom.sf(inside - 1, total, overall, size))


class PhraseIndex:
    """Which texts hold each phrase that recurs, and that can be read without what surrounds it.

    `kind` can narrow them to `OPENINGS`, which are several words that start a clause, or to `SUBJECTS`,
    which are single words.
    """

    def __init__(self, texts: Sequence[list[str]], kind: str = "") -> None:
        self._tokens = [*chain.from_iterable([STOP, *text] for text in texts), STOP]
        code_of: dict[str, int] = defaultdict(count().__next__)
        # A generator, since `map` would hold the GIL for all tokens and stall the window.
        codes = np.fromiter((code_of[token] for token in self._tokens), np.int64, len(self._tokens))
        text_at = np.repeat(np.arange(len(texts)), [len(text) + 1 for text in texts])

        def marks(test: Callable[[str], bool]) -> Bools:
            return np.array([test(token) for token in code_of])[codes]

        is_word = marks(lambda token: token[0].isalpha())
        # In scripts without spaces, one token is a whole clause.
        is_run = marks(is_unspaced)
        runs_before = np.concatenate([[0], np.cumsum(is_run)])
        is_word &= ~(is_run & marks(lambda token: len(token) > _LONGEST_RUN))
        is_content = marks(_is_subject if kind == SUBJECTS else _is_content)
        content_before = np.concatenate([[0], np.cumsum(is_content)])
        opens = np.roll(marks(lambda token: token == "but" or not (token[0].isalpha() or token == "-")), 1)
        leads = opens | is_content | marks(lambda token: token in ("i", "i'm"))
        can_start = is_word & ~marks(_CONJUNCTIONS.__contains__) & (opens | (kind != OPENINGS))
        can_end = is_word & ~marks(_DANGLING.__contains__)
        is_article = marks(lambda token: token in ("a", "an", "the", "this"))
        is_adverb = marks(lambda token: token.endswith(("ally", "fully")))
        is_stop = ~(is_word | marks(_JOINERS.__contains__))
        columns, places, sizes = [], [], []
        for size, at, phrase in _recurring(codes, is_stop, np.flatnonzero(can_start)):
            content = content_before[at + size] - content_before[at]
            if kind == SUBJECTS:
                whole = (size == 1) & (content == size)
            else:
                says = (content > 0) | (size > 2 and kind == OPENINGS)
                says &= ~is_article[at] | (content > 1)
                whole = says & (is_run[at] | (size > 1 or kind != OPENINGS)) & can_end[at + size - 1]
                whole &= (runs_before[at + size] == runs_before[at]) | (size == 1)
                whole &= ~is_adverb[at + size - 1] | (size == 1)
                # “with booking” mostly comes in the middle of a clause, and “as an ai” starts one.
                whole &= 2 * np.bincount(phrase, leads[at])[phrase] > np.bincount(phrase)[phrase]
            _, first, column = np.unique(phrase[whole], return_index=True, return_inverse=True)
            entries = np.ones(len(column), bool), (text_at[at[whole]], column)
            columns.append(sparse.csc_matrix(entries, shape=(len(texts), len(first))))
            places.append(at[whole][first])
            sizes.append(np.full(len(first), size))
        self._held = sparse.hstack(columns, format="csc")
        self._places, self._sizes = np.concatenate(places), np.concatenate(sizes)

    def telling(self, inside: Bools, least_share: float, false_alarms: float) -> Iterator[TellingPhrase]:
        """Return the phrases in `least_share` of the `inside` texts or more, and at most half as common in
        the others.

        The best come first. Texts chosen at random have any at most `false_alarms` of the time.
        """
        for column in self._ranked(inside, least_share, false_alarms):
            phrase = self._tokens[self._places[column] : self._places[column] + self._sizes[column]]
            if len(text := join_tokens(phrase)) <= _MOST_CHARACTERS or len(phrase) == 1:
                stems = frozenset(_stem(word) for word in phrase if _is_content(word))
                yield TellingPhrase(text, stems, self._held[:, column].toarray().ravel())

    def _ranked(self, inside: Bools, least_share: float, false_alarms: float) -> Ints:
        size, total = int(inside.sum()), len(inside)
        within, overall = self._held.T @ inside.astype(np.int64), np.diff(self._held.indptr)
        here: Floats = within / max(size, 1)
        elsewhere: Floats = (overall - within) / max(total - size, 1)
        common = np.flatnonzero((within >= _FEWEST_TEXTS) & (here >= least_share) & (here >= 2 * elsewhere))
        sure = common[chance_of(within[common], overall[common], size, total) * len(overall) < false_alarms]
        # A longer phrase says more, and is worth a somewhat smaller share.
        scores = (here - elsewhere) * (1 - elsewhere / np.maximum(here, 1e-9)) * self._sizes**0.35
        return sure[np.argsort(-scores[sure], kind="stable")]


def overlap(first: Bools, second: Bools) -> float:
    """Return what both mark, as a share of what either does."""
    return int(np.count_nonzero(first & second)) / max(1, int(np.count_nonzero(first | second)))


def without_variants(phrases: Iterable[TellingPhrase]) -> Iterator[TellingPhrase]:
    """Return the phrases that share no word with an earlier one."""
    said: set[str] = set()
    for phrase in phrases:
        if not phrase.stems & said:
            said |= phrase.stems
            yield phrase


def _stem(word: str) -> str:
    return word.removesuffix("s")[:_STEM] if word.isalpha() else word


def _is_content(token: str) -> bool:
    return token[0].isalpha() and token not in _EMPTY and len(token) > (2 if token.isascii() else 1)


def _is_subject(token: str) -> bool:
    return _is_content(token) and token not in _MANNER and not any(map(str.isdigit, token))


def _recurring(codes: Ints, is_stop: Bools, at: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Yield, for each length, where runs of tokens that recur start, and a number that equal runs share."""
    phrase, base = np.zeros(len(at), np.int64), int(codes.max()) + 1
    for size in range(1, _MOST_TOKENS + 1):
        goes_on = ~is_stop[at + size - 1]
        at, keys = at[goes_on], (phrase * base + codes[at + size - 1])[goes_on]
        _, phrase, counts = np.unique(keys, return_inverse=True, return_counts=True)
        recurs = counts[phrase] >= _FEWEST_TEXTS
        at, phrase = at[recurs], phrase[recurs]
        yield size, at, phrase
