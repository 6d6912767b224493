"""All that the map and its legend show, worked out apart from the drawing so that a thread can do it."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from grayzone.arrays import Ints
from grayzone.gui.maps.marks import Marks, make_marks
from grayzone.gui.maps.positions import Positions
from grayzone.gui.subsets.scope import Scope
from grayzone.labeling.row_labels import RowLabels
from grayzone.store.kinds import Scale
from grayzone.subsets.facets import GRAY, LABEL, STATUS, TAG_PREFIX, Facet
from grayzone.subsets.query import LIVE_FACETS

if TYPE_CHECKING:
    from grayzone.maps.maps import Map
    from grayzone.maps.views import Region

_SHADES = 41


class Key(NamedTuple):
    """A facet in the legend. `counts` leaves out the rows that terms on other fields hide."""

    facet: Facet
    counts: Ints
    hidden: set[str]


@dataclass(frozen=True, eq=False)
class Scene:
    """What the map shows. `positions` is None while there is no map. `facets` describe a hovered point."""

    color_by: str
    facets: dict[str, Facet]
    keys: dict[str, Key]
    marks: Marks
    positions: Positions | None
    regions: "list[Region]"


def plan_scene(
    scope: Scope,
    row_labels: RowLabels,
    point_of_row: Ints,
    shown_map: "Map | None",
    color_by: str,
    before: Scene | None,
) -> Callable[[], Scene]:
    """Note the present state, and return a function that works out its scene on any thread."""
    makers = {key: scope.facet_maker(key) for key in (LABEL, STATUS, color_by)}
    live = {key: scope.facet_maker(key) for key in LIVE_FACETS if key in scope.in_force.keys}
    query, shown, selection = scope.in_force, scope.shown, scope.selection
    known = before.positions if before else None

    def work() -> Scene:
        facets = {key: make() for key, make in makers.items()}
        keys = {}

        def facet_of(key: str) -> Facet:
            return (makers | live)[key]()

        for key in dict.fromkeys([color_by, STATUS]):
            field, facet = LABEL if key.startswith(TAG_PREFIX) else key, facets[key]
            among = query.mask(facet_of, ignoring=field) if query.names_field(field) else shown
            counts, hidden = facet.counts(among), query.hidden(field, facet_of)
            if field != key:
                is_gone = (counts.sum(axis=1) > 0) & (facet.counts(shown).sum(axis=1) == 0)
                hidden = set(compress(facet.names, is_gone))
            keys[key] = Key(facet, counts, hidden)
        kind = row_labels.answers.kind
        colors = (
            _graded(row_labels, kind) if color_by == LABEL and isinstance(kind, Scale) else facets[color_by]
        )
        marks = make_marks(point_of_row, colors.for_drawing(), facets[STATUS], shown, selection)
        if shown_map is None:
            return Scene(color_by, facets, keys, marks, None, [])
        positions = known if known and known.xy is shown_map.xy else Positions(shown_map.xy)
        return Scene(color_by, facets, keys, marks, positions, shown_map.named_regions)

    return work


def _graded(row_labels: RowLabels, scale: Scale) -> Facet:
    """Return shades by each row's mean or expected rating, which may lie between two steps."""
    shades, values = np.linspace(scale.low, scale.high, _SHADES), row_labels.values
    codes = np.nan_to_num(np.rint((values - scale.low) / (shades[1] - shades[0])), nan=_SHADES)
    return Facet(codes.astype(np.int16), [*map(str, shades), ""], [*map(scale.color, shades), GRAY])
