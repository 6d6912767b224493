"""The phrases and tools that one side uses more than the other."""

import re
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from grayzone.arrays import Bools, Ints
from grayzone.estimating.groups import Groups
from grayzone.maps.maps import Map
from grayzone.stats.prompts import difference_margin
from grayzone.store.responses import Responses
from grayzone.subsets.index import RESPONSE, TOOL, Index
from grayzone.subsets.patterns import Matcher
from grayzone.subsets.syntax import Value

# A comparison is made again after every label, which changes no text.
_FOUND: WeakKeyDictionary[Responses, dict[str, Bools]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class PhraseUse:
    """A phrase in quotation marks or a tool's name, with the compared `rows` that have it.

    `shares` are of each side's own rows.
    """

    name: str
    shares: tuple[float, float]
    rows: Ints

    @property
    def title(self) -> str:
        return self.name if _is_phrase(self.name) else f"{self.name}()"

    @property
    def commoner_side(self) -> int:
        return int(self.shares[1] > self.shares[0])


def differing_phrases(shown: Map, responses: Responses, sides: Groups) -> list[PhraseUse]:
    """Return the phrases whose shares differ by more than other prompts would explain, largest gap first.

    The map's large regions only suggest what to count. A region also holds rows without the phrase that
    names it, and the phrase occurs outside it.
    """
    regions = shown.regions[: shown.region_of_point.max() + 1]
    names = list(dict.fromkeys(region.name for region in regions if region.name))
    if not names:
        return []
    held = np.column_stack([rows[sides.rows] for rows in _rows_with(names, responses)])
    shares = np.array([held[sides.codes == side].mean(axis=0) for side in (0, 1)])
    gaps = np.abs(shares[1] - shares[0])
    margins = difference_margin(held.astype(float), shares, sides.codes, responses.first_requests[sides.rows])
    return [
        PhraseUse(names[at], tuple(shares[:, at].tolist()), sides.rows[held[:, at]])
        for at in np.argsort(-gaps, kind="stable").tolist()
        if gaps[at] > margins[at]
    ]


def _rows_with(names: list[str], responses: Responses) -> list[Bools]:
    """Return for each name the rows that the search box would find."""
    found, index = _FOUND.setdefault(responses, {}), Index(responses)
    for name in set(names).difference(found):
        if _is_phrase(name):
            found[name] = index.found(Matcher(Value(name.strip("“”"), "quoted")), RESPONSE)
        else:
            found[name] = index.found(Matcher(Value(rf"^{re.escape(name)}\(", "pattern")), TOOL)
    return [found[name] for name in names]


def _is_phrase(name: str) -> bool:
    return name.startswith("“")
