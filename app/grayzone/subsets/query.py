"""A query that has been looked up: the rows that it finds, and its text with other terms."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from grayzone.arrays import Bools
from grayzone.subsets.facets import DISAGREEMENT, LABEL, LABEL_FACETS, STATUS, Facet, TagFacet
from grayzone.subsets.patterns import Sought
from grayzone.subsets.subset import Subset
from grayzone.subsets.syntax import Term, Value, name_in, renamed

# The facets that change with every label. They are asked for anew, so that no text is searched again.
LIVE_FACETS = (*LABEL_FACETS, DISAGREEMENT)
FacetOf: TypeAlias = Callable[[str], Facet]


class Clause(NamedTuple):
    """A term that has been looked up.

    `rows` gives its rows before any negation, and for a live facet, `categories` gives its categories.
    """

    term: Term
    rows: Callable[[FacetOf], Bools]
    uses_labels: bool = False
    categories: Callable[[Facet], Bools] | None = None
    needs_model: bool = False


class Miss(NamedTuple):
    """A value that no row has, which may be a slip of the keys. One that `excludes` lets rows through."""

    remark: str
    excludes: bool


@dataclass(frozen=True, eq=False)
class Query:
    """A query whose terms have been looked up.

    `keys` are the fields that it reads and `words` the text that it seeks, saved queries included.
    """

    row_count: int
    text: str = ""
    clauses: Sequence[Clause] = ()
    keys: frozenset[str] = frozenset()
    words: Sequence[Value] = ()
    misses: Sequence[Miss] = ()

    @property
    def remarks(self) -> list[str]:
        return [miss.remark for miss in self.misses]

    @property
    def uses_labels(self) -> bool:
        return any(clause.uses_labels for clause in self.clauses)

    @property
    def needs_model(self) -> bool:
        return any(clause.needs_model for clause in self.clauses)

    @property
    def follows_labels(self) -> bool:
        """Whether its rows can change with a label or a prediction."""
        return not self.keys.isdisjoint(LIVE_FACETS)

    @cached_property
    def sought(self) -> Sought | None:
        return Sought(self.words) if self.words else None

    def mask(self, facet_of: FacetOf, ignoring: str | None = None) -> Bools:
        return self._all([each for each in self.clauses if each.term.field.key != ignoring], facet_of)

    def subset(self, facet_of: FacetOf) -> Subset:
        return Subset(self.mask(facet_of), self.text, self.uses_labels)

    def names_field(self, key: str) -> bool:
        return bool(self._on(key))

    def excludes(self, key: str) -> bool:
        """Return whether the terms on a field, if there are any, only leave rows out."""
        return all(each.term.negated for each in self._on(key))

    def hidden(self, key: str, facet_of: FacetOf) -> set[str]:
        """Return the categories of a facet that the terms on that very field leave no row of."""
        if not (clauses := self._on(key)):
            return set()
        facet = facet_of(key)
        if key in LIVE_FACETS:
            kept = [each.categories(facet) != each.term.negated for each in clauses if each.categories]
            is_shown = np.logical_and.reduce(kept)
        elif isinstance(facet, TagFacet):
            # A tag is asked for if all its rows are shown, and left out if none is.
            shown = self._all(clauses, facet_of)
            is_shown = facet.counts(shown)[:, 0] > 0
            if not self.excludes(key):
                is_shown &= facet.counts(~shown)[:, 0] == 0
        else:
            is_shown = np.bincount(facet.codes[self._all(clauses, facet_of)], minlength=len(facet.names)) > 0
        return {name for name, shown in zip(facet.names, is_shown, strict=True) if not shown}

    def replacing(self, keys: Collection[str], term: str = "") -> str:
        """Return the text, with `term` in place of all terms on those fields."""
        typed = [None if each.term.field.key in keys else each.term.typed for each in self.clauses]
        typed.insert(typed.index(None) if None in typed else len(typed), term)
        return " ".join(filter(None, typed))

    def renaming(self, classes: Mapping[str, str]) -> str:
        """Return the text, with classes under their new names."""
        terms = (each.term for each in self.clauses)
        return " ".join(renamed(x, name_in(x), classes) if x.field.key == LABEL else x.typed for x in terms)

    def _on(self, key: str) -> list[Clause]:
        return [each for each in self.clauses if each.term.field.key == key]

    def _all(self, clauses: Sequence[Clause], facet_of: FacetOf) -> Bools:
        mask = np.ones(self.row_count, dtype=bool)
        sought = [x for x in clauses if x.term.field.key == LABEL and not x.term.negated]

        def of_sought_tags(key: str) -> Facet:
            """Make `label:x source:hand` find the rows where x itself was given by hand."""
            facet = facet_of(key)
            for each in sought if key == STATUS else ():
                if each.categories and isinstance(labels := facet_of(LABEL), TagFacet):
                    facet = labels.status_of(each.categories(labels), facet)
            return facet

        for each in clauses:
            mask &= each.rows(of_sought_tags) != each.term.negated
        return mask
