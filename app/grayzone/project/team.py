"""`project.team`: hand-outs, disputes and agreement."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from grayzone.errors import GrayzoneError, checked_name, file_errors
from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.project.public import public
from grayzone.project.team_views import TeamViews
from grayzone.stats.intervals import Estimate
from grayzone.subsets.subset import Rows, Subset
from grayzone.team.handing_out import dealt, names_in_files, unused_paths, write_hand_out
from grayzone.team.overview import reliability

if TYPE_CHECKING:
    import pandas as pd


class Team(CallGroup):
    @public
    def hand_out(self, path: AnyPath, rows: Rows, *, to: str | None = None) -> Path:
        """Write a project of these rows with the rubric and the reference, and nothing else.

        Its labels are recorded as given by `to`, or else by whoever opens it.
        """
        contents, recipient = self._contents, "" if to is None else checked_name(to, "labeler")
        listed = contents.responses.checked_rows(rows)
        write_hand_out(Path(path), contents.database, contents.responses, self._question, listed, recipient)
        return Path(path)

    @public
    def split(
        self, folder: AnyPath, rows: Rows, people: Sequence[str], *, overlap: int = 0, seed: int = 0
    ) -> dict[str, Path]:
        """Write a hand-out for each person: `overlap` rows that all get, and a share of the rest."""
        names = names_in_files(people)
        listed = self._contents.responses.checked_rows(rows)
        # An audit's order is random already, and its first rows are a sample by themselves.
        wanted = set(listed)
        audit = next((own for own in self._question.audits.rows() if wanted <= set(own)), None)
        listed = listed if audit is None else [row for row in audit if row in wanted]
        shares = dealt(listed, len(names), overlap, in_order=audit is not None, seed=seed)
        with file_errors(f"write {folder}"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            paths = unused_paths(Path(folder), self._contents.database.path.stem, names)
        return {
            name: self.hand_out(paths[name], own, to=name) for name, own in zip(paths, shares, strict=True)
        }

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
