"""Whether texts are in English, which decides the model that can embed them."""

import re
from collections.abc import Sequence
from functools import cache

from grayzone.arrays import fixed_sample

_TEXTS_READ, _CHARACTERS_READ = 500, 1000
# An English project has a few translations and word lists, which are not worth a far slower model.
_LEAST_SHARE = 0.04
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_WORD = r"[^\W\d_]++(?:'[^\W\d_]++)?"
# Four words in a row. Names, keys and formulas have no language to tell.
_PROSE = re.compile(rf"\b{_WORD}(?:,? {_WORD}){{3,}}")
_FEWEST_WORDS = 5
# English prose scores about 0.35, and other languages under 0.1.
_LEAST_ENGLISH = 0.12


def are_english(texts: Sequence[str]) -> bool:
    """Say whether nearly all of the texts are in English, going by a fixed sample."""
    sample = [texts[at][:_CHARACTERS_READ] for at in fixed_sample(len(texts), _TEXTS_READ).tolist()]
    return sum(map(_is_other_language, sample)) <= _LEAST_SHARE * len(sample)


def _is_other_language(text: str) -> bool:
    text = _CODE.sub(" ", text).lower().replace("’", "'")
    letters = [each for each in text if each.isalpha()]
    if sum(not each.isascii() for each in letters) > max(1, 0.05 * len(letters)):
        return True
    words = " ".join(_PROSE.findall(text)).replace(",", "").split()
    weights = _english_words()
    score = sum(weights.get(word.partition("'")[0], 0) for word in words)
    return len(words) >= _FEWEST_WORDS and score < _LEAST_ENGLISH * len(words)


@cache
def _english_words() -> dict[str, float]:
    """Return how surely each common word marks English. Other languages share many of the short ones."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = ENGLISH_STOP_WORDS - {"de", "un", "con", "co", "re", "per", "son", "do", "no", "me"}
    return {word: 1 if len(word) > 2 else 0.5 for word in words}
