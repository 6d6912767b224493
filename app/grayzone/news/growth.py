"""The replies, openings and subjects that are much commoner in new rows than they were."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from grayzone.maps.regions import OPENING_CHARACTERS, opening_of, subjects_of
from grayzone.maps.stock_replies import stock_form
from grayzone.maps.telling import OPENINGS, SUBJECTS, PhraseIndex, chance_of, overlap
from grayzone.maps.vocabulary import learn_vocabulary
from grayzone.store.response import Response

REPLY, OPENING, SUBJECT = "reply", "opening", "subject"
_QUOTED_CHARACTERS, _REQUEST_CHARACTERS = 80, 600
_SAID = {
    REPLY: "Stock reply: “{}”",
    OPENING: f"Region grown: replies with “{{}}” in their first {OPENING_CHARACTERS} characters",
    SUBJECT: f"Region grown: requests with “{{}}” in their first {_REQUEST_CHARACTERS} characters",
}
_FEWEST_ALIKE, _STOCK_SHARE, _STOCK_GROWTH = 5, 0.005, 2
_REGION_SHARE, _FALSE_ALARMS = 0.04, 0.01
_MOST_REPLIES, _MOST_REGIONS, _MOST_READ = 5, 2, 2000


@dataclass(frozen=True)
class Growth:
    """A reply, opening or subject, with its `share` of the new rows and its `share_before`.

    A region's `rows` are those of a sample, if the new rows are many.
    """

    kind: str
    name: str
    share: float
    share_before: float
    rows: list[int] = field(repr=False)

    def __str__(self) -> str:
        name = " ".join(self.name.split())
        said = _SAID[self.kind].format(name[:_QUOTED_CHARACTERS] + "…" * (len(name) > _QUOTED_CHARACTERS))
        shares = f"in {self.share:.1%} of rows, up from {self.share_before:.1%}"
        return f"{said if name else 'Empty reply'}, {shares}."


def growths(new: Sequence[Response], before: Sequence[Response]) -> tuple[list[Growth], list[Growth]]:
    """Return the stock replies that have grown, and the regions that have grown apart from those."""
    texts = [reply for row in (*before, *new) for reply in _replies(row)]
    vocabulary = learn_vocabulary(texts)
    form_of = {text: stock_form(text, vocabulary) for text in set(texts)}
    replies = _stock_replies(new, before, form_of)
    forms = {form_of[each.name] for each in replies}
    return replies, _grown_regions(new, before, {text for text, form in form_of.items() if form in forms})


def _stock_replies(
    new: Sequence[Response], before: Sequence[Response], form_of: dict[str, bytes]
) -> list[Growth]:
    """Return the replies that many new rows have, and that were at most half as common before."""
    earlier = Counter(form for row in before for form in {form_of[reply] for reply in _replies(row)})
    said: defaultdict[bytes, dict[int, str]] = defaultdict(dict)
    for row in new:
        for reply in _replies(row):
            said[form_of[reply]].setdefault(row.row, reply)
    fewest = max(_FEWEST_ALIKE, _STOCK_SHARE * len(new))
    common = {form: by_row for form, by_row in said.items() if len(by_row) >= fewest}
    found = []
    for form, by_row in common.items():
        count, variants = np.array(len(by_row)), Counter(by_row.values())
        chance = chance_of(count, count + earlier[form], len(new), len(new) + len(before))
        share, share_before = len(by_row) / len(new), earlier[form] / len(before)
        if chance * len(common) <= _FALSE_ALARMS and share >= _STOCK_GROWTH * share_before:
            found.append(Growth(REPLY, variants.most_common(1)[0][0], share, share_before, list(by_row)))
    return sorted(found, key=lambda each: -each.share)[:_MOST_REPLIES]


def _grown_regions(
    new: Sequence[Response], before: Sequence[Response], stock: Collection[str]
) -> list[Growth]:
    """Return the openings and subjects that have grown, apart from the `stock` replies.

    They are the phrases that name a map's regions, so no map need be laid out to find them.
    """

    def opening(row: Response) -> str:
        return "\n".join(reply for reply in _replies(row) if reply not in stock)

    def request(row: Response) -> str:
        return (row.prompt or row.first_request)[:_REQUEST_CHARACTERS]

    random = np.random.default_rng(0)
    new, before = ([x[at] for at in np.sort(random.permutation(len(x))[:_MOST_READ])] for x in (new, before))
    found = _grown(OPENING, new, before, opening), _grown(SUBJECT, new, before, request)
    return [each for regions in found for each in islice(regions, _MOST_REGIONS)]


def _grown(
    kind: str, new: Sequence[Response], before: Sequence[Response], text_of: Callable[[Response], str]
) -> Iterator[Growth]:
    # A text counts once on each side, since one that is repeated is no more evidence for its words.
    place: dict[tuple[bool, str], int] = {}
    now, then = (
        np.array([place.setdefault((is_new, text_of(row)), len(place)) for row in rows])
        for is_new, rows in ((True, new), (False, before))
    )
    words, phrases = (opening_of, OPENINGS) if kind == OPENING else (subjects_of, SUBJECTS)
    texts = [words(text) for _, text in place]
    if not any(texts):
        return
    inside, named = np.array([is_new for is_new, _ in place]), list[np.ndarray]()
    for phrase in PhraseIndex(texts, phrases).telling(inside, _REGION_SHARE, _FALSE_ALARMS):
        held = phrase.held[now]
        share, share_before = float(held.mean()), float(phrase.held[then].mean())
        if share >= max(_REGION_SHARE, 2 * share_before) and all(overlap(held, x) < 0.5 for x in named):
            named.append(held)
            yield Growth(
                kind, phrase.text, share, share_before, [new[at].row for at in np.flatnonzero(held).tolist()]
            )


def _replies(row: Response) -> list[str]:
    return list(dict.fromkeys(reply.strip() for reply in (row.text, row.rival) if reply is not None))
