"""What sets some rows apart: a selection, or each region of a map."""

from dataclasses import replace
from typing import TYPE_CHECKING

from grayzone.arrays import Bools
from grayzone.errors import GrayzoneError
from grayzone.project.call_group import CallGroup
from grayzone.project.queries import Queries
from grayzone.subsets.query import Query
from grayzone.subsets.subset import Subset

if TYPE_CHECKING:
    from grayzone.maps.text_maps import TextMap
    from grayzone.subsets.contrast import Contrast
    from grayzone.subsets.regions import ListedRegion


class Selections(CallGroup):
    def contrast(
        self, chosen: Bools, shown: Bools, query: Query | None = None, against: str | Subset = ""
    ) -> "Contrast":
        """Compare `chosen` with the other rows of `against`, which is a query or a subset.

        By default those are the other rows that `query` has `shown`. If there are none, they are the other
        rows that have a value where the query asks for one, or else those of files with like columns.
        """
        query = query or Query(len(chosen))
        listed = "the rows that you kept"
        if isinstance(against, Subset):
            base = against
        elif against.strip():
            base = self._found(against)
        elif not shown.all() and (shown & ~chosen).any():
            base = Subset(shown, query.text)
        else:
            base, listed = self._peers(chosen, query), "the rest of files with like columns"
        found = self._contents.contrasts.between(chosen, base.mask & ~chosen, query)
        named = f"the rest of {base.query}" if base.query else listed
        return replace(found, against="all other rows" if base.is_all else named)

    def regions(self, view: str, of_texts: "TextMap | None" = None) -> "list[ListedRegion]":
        """List the regions of the "behavior" or the "topic" map, or of `of_texts`, once it is computed."""
        from grayzone.subsets.regions import list_regions

        contents = self._contents
        if of_texts:
            return list_regions(of_texts, of_texts.point_vectors(), of_texts.point_of_row, contents.contrasts)
        if (shown := contents.maps.finished_map(view)) is None:
            return []
        vectors = contents.maps.vectors(view)
        vectors = contents.maps.behavior_vectors() if vectors is None else vectors
        return list_regions(shown, vectors, contents.responses.point_of_row, contents.contrasts)

    def _found(self, text: str) -> Subset:
        queries = self._group(Queries)
        parsed = queries.look_up(text)
        if not len(found := queries.subset(parsed)):
            raise GrayzoneError(" ".join(parsed.remarks) or f"No row matches {parsed.text}.")
        return found

    def _peers(self, chosen: Bools, query: Query) -> Subset:
        """Return the rows that the query could have found. Those of a file without its columns could not."""
        queries, peers = self._group(Queries), Subset.of(self._contents.responses, None)
        for term in queries.terms_for_any_value(query):
            mask = peers.mask & queries.subset(queries.look_up(term)).mask
            if mask[chosen].all() and chosen.sum() < mask.sum() < len(peers):
                peers = Subset(mask, f"{peers.query} {term}".strip())
        return peers if peers.query else Subset(self._contents.contrasts.peers(chosen))
