"""Finding text in the rows."""

import re
from functools import cache

import numpy as np

from grayzone.arrays import Bools
from grayzone.store.responses import Responses
from grayzone.store.turns import parse_history


def search_pattern(query: str) -> re.Pattern[str]:
    """The query as literal text, in any letter case and with either apostrophe."""
    return re.compile(re.sub("['’]", "['’]", re.escape(query)), re.IGNORECASE)


def matching_rows(responses: Responses, notes: dict[int, str], query: str) -> Bools:
    """The rows with `query` in any turn or in their note, or whose id is `query`."""
    if not query:
        return np.ones(len(responses), dtype=bool)
    found = search_pattern(query).search
    in_text = np.array([bool(found(text)) for text in responses.texts])[responses.point_of_row]
    in_row = [bool(found(p)) or i == query for p, i in zip(responses.prompts, responses.ids, strict=True)]
    # Many rows share one system prompt.
    in_system = cache(lambda text: bool(found(text)))
    for row, (system, history) in enumerate(zip(responses.systems, responses.histories, strict=True)):
        if (system or history) and not (in_row[row] or in_text[row]):
            in_row[row] = in_system(system) or any(found(turn.content) for turn in parse_history(history))
    in_text[[row for row, note in notes.items() if found(note)]] = True
    return np.asarray(in_text | in_row)
