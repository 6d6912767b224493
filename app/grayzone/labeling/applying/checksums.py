"""How a saved model knows the responses that its project labeled, without holding their text."""

import zlib

import numpy as np

from grayzone.maps.vocabulary import Vocabulary
from grayzone.store.answers import Answers
from grayzone.store.responses import Responses

# Masking takes time. Of more labeled responses, those that were read or are repeated most get a checksum.
_MOST_CHECKSUMS = 50_000


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def checksums_of_labeled(responses: Responses, answers: Answers, vocabulary: Vocabulary) -> frozenset[int]:
    """Return the checksums of the labeled responses, masked so that no rare word can be guessed from one."""
    points = np.unique(responses.point_of_row[answers.answered])
    is_read = np.isin(points, responses.point_of_row[answers.read])
    kept = points[np.lexsort((~is_read, -responses.rows_per_point[points]))[:_MOST_CHECKSUMS]]
    texts = {responses.texts[at] for at in kept.tolist()}
    if responses.has_pairs:
        texts.update(responses.rivals[row] for row in responses.first_rows[kept].tolist())
    return frozenset(checksum(vocabulary.masked(text)) for text in texts)
