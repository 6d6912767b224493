"""`project.team`: hand-outs, disputes and agreement."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.project.public import public
from grayzone.project.team_views import TeamViews
from grayzone.stats.intervals import Estimate
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.overview import reliability

if TYPE_CHECKING:
    import pandas as pd


class Team(CallGroup):
    @public
    def hand_out(self, path: AnyPath, rows: Rows, *, to: str | None = None) -> Path:
        """Write a project of these rows with the rubric and the reference, and nothing else.

        Its labels are recorded as given by `to`, or else by whoever opens it.
        """
        return self._group(TeamViews).hand_out(path, rows, self._contents.database.author, to)

    @public
    def split(
        self, folder: AnyPath, rows: Rows, people: Sequence[str], *, overlap: int = 0, seed: int = 0
    ) -> dict[str, Path]:
        """Write a hand-out for each person: `overlap` rows that all get, and a share of the rest."""
        return self._group(TeamViews).split(
            folder, rows, self._contents.database.author, people, overlap, seed
        )

    @public
    def disputes(self, *, of: str = "") -> list[int]:
        """Return the rows on which labelers differ, on any tag or `of` one. Labeling a row settles it."""
        return list(np.flatnonzero(self.of_tag(of)._question.history.answers().ledger.disputed).tolist())

    @public
    def reliability(self, *, rows: Rows | None = None, of: str = "") -> Estimate | dict[str, Estimate]:
        """Return Krippendorff's alpha of the first answers, with its 95% interval. On a scale it is ordinal.

        Tags give a dict of those that have an alpha, unless `of` names one.
        """
        responses, answers = self._contents.responses, self.of_tag(of)._question.history.answers()
        mask = Subset.of(responses, rows).mask
        found = {tag: reliability(own, mask, responses.conversations) for tag, own in answers.parts.items()}
        if not (alphas := {tag: alpha for tag, (alpha, _) in found.items() if alpha is not None}):
            is_shared = any(len(counts) for _, counts in found.values())
            cause = "the labelers used one class only" if is_shared else "no row has two labelers' answers"
            raise GrayzoneError(f"There is no agreement to measure, since {cause}.")
        return alphas.get("", alphas)

    @public
    def table(self, *, rows: Rows | None = None) -> "pd.DataFrame":
        """Return agreement and kappa, or ordinal alpha, of each labeler with each other and each grader.

        Under a question of tags, each pair has a line for each tag.
        """
        return self._group(TeamViews).overview(rows=rows).frame()
