"""Which rows are not independent of each other, and so count as one draw in an AUROC's interval."""

from collections.abc import Callable, Collection, Sequence

from grayzone.arrays import Ints, first_alike
from grayzone.sources.tables.pairs import PAIR_COLUMN
from grayzone.store.turns import CONVERSATION_COLUMN, is_split_by_turn


def pairs_or_conversations(columns: Collection[str], cells_of: Callable[[str], Sequence[str]]) -> Ints | None:
    if PAIR_COLUMN in columns:
        return first_alike(cells_of(PAIR_COLUMN))
    return first_alike(cells_of(CONVERSATION_COLUMN)) if is_split_by_turn(columns) else None
