"""Dividing the rows by a column, for rates and audits."""

from dataclasses import dataclass

import numpy as np

from grayzone.arrays import Ints
from grayzone.store.responses import FILE_COLUMN, Responses


@dataclass(frozen=True, eq=False)
class Groups:
    """`codes` (n_rows,) indexes `names`."""

    names: list[str]
    codes: Ints

    @classmethod
    def by(cls, responses: Responses, column: str | None) -> "Groups":
        import pandas as pd

        if column is None:
            return cls(["all"], np.zeros(len(responses), dtype=np.int64))
        codes, names = pd.factorize(np.array(responses.column(column), dtype=object), sort=True)
        return cls(list(names), codes)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)


def usual_grouping(responses: Responses) -> str | None:
    """The column that most likely tells the LLMs apart."""
    if "model" in responses.other_columns:
        return "model"
    return FILE_COLUMN if len(responses.files) > 1 else None
