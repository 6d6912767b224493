"""What sets some rows apart."""

from typing import TYPE_CHECKING

from grayzone.arrays import Bools
from grayzone.project.call_group import CallGroup

if TYPE_CHECKING:
    from grayzone.subsets.contrast import Contrast


class Selections(CallGroup):
    def contrast(self, chosen: Bools, shown: Bools, query: str = "") -> "Contrast":
        """Compare `chosen` with the other rows `shown`, or if there are none, with all other rows."""
        others = shown & ~chosen
        return self._contents.contrasts.between(chosen, others if others.any() else ~chosen, query)
