"""The term of a query that says which of a facet's categories are ticked."""

import re
from collections import Counter
from collections.abc import Collection

from grayzone.subsets.facets import Facet, TagFacet
from grayzone.subsets.syntax import folded, spelled

_STEM = re.compile(r"\w[^\W_]*[_/.-]|[^\W\d_]{3,}(?=\d)")


def families(facet: Facet) -> dict[str, set[str]]:
    """Return the categories that begin alike, by the wildcard that finds just them. Ranges have none."""
    if not facet.is_complete:
        return {}
    names = [
        name for name, value in zip(facet.names, facet.in_queries, strict=True) if value == spelled(name)
    ]
    stems = Counter(folded(found[0]) for name in names if (found := _STEM.match(name)))
    found_by = {
        f"{stem}*": {name for name in names if folded(name).startswith(stem)}
        for stem, count in stems.items()
        if count > 1
    }
    return {wildcard: members for wildcard, members in found_by.items() if len(members) < len(names)}


def term_hiding(field: str, facet: Facet, hidden: Collection[str], excluding: bool = True) -> str:
    """Return the shorter of the terms that list what is shown and what is hidden, or "" if all is shown.

    For tags the two differ, since a row may have one of each. Then `excluding` chooses the second.
    """
    value_of = dict(zip(facet.names, facet.in_queries, strict=True))
    if facet.is_complete:
        value_of = {name: value for name, value in value_of.items() if value}
    gone = value_of.keys() & set(hidden)
    if not gone:
        return ""
    terms = []
    for sign, names in (("", value_of.keys() - gone), ("-", gone)):
        is_meant = not isinstance(facet, TagFacet) or excluding == bool(sign)
        if is_meant and names and all(value_of[name] for name in names):
            wildcards = {each: members for each, members in families(facet).items() if members <= names}
            rest = names.difference(*wildcards.values())
            values = [*wildcards, *(value for name, value in value_of.items() if name in rest)]
            terms.append((len(values), f"{sign}{field}:{','.join(values)}"))
    return min(terms, key=lambda each: each[0])[1] if terms else f'-{field}:*,""'
