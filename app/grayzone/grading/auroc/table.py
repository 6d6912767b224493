"""Every grader against one truth: the figures of the Graders tab, of `grayzone auroc` and of scripts."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.arrays import Ints
from grayzone.errors import GrayzoneError
from grayzone.grading.auroc.plot import plot_roc
from grayzone.grading.auroc.results import (
    Difference,
    GraderResult,
    Scored,
    disagreements,
    evaluate,
    group_rows,
    paired_difference,
)
from grayzone.grading.auroc.score_sources import ScoreSource
from grayzone.grading.auroc.truth import Truth
from grayzone.llm.conditions import OTHER, SELF
from grayzone.plotting import PICTURE_SUFFIXES
from grayzone.sources.exports.csv_writing import write_small_csv
from grayzone.subsets.fields import column_named

if TYPE_CHECKING:
    import pandas as pd

_SUFFIXES = (*PICTURE_SUFFIXES, ".csv")


@dataclass(frozen=True, eq=False)
class AurocTable:
    """Every score against one truth.

    `results` are on all rows, and `cells[i][j]` is the score of `results[i]` on `groups[j]`.
    """

    truth: Truth
    results: list[GraderResult]
    groups: list[str]
    cells: list[list[GraderResult]]
    groups_left_out: int

    @classmethod
    def of(
        cls,
        source: ScoreSource,
        truth: str,
        positive: str,
        scores: Sequence[str] | None = None,
        by: str | None = None,
        most_groups: int | None = None,
    ) -> "AurocTable":
        """Score the named `scores`, or else all graders. Only the `most_groups` largest groups get cells."""
        known, by = source.truth(truth, positive), by and column_named(source.columns, by)
        scored = [source.score(name, positive) for name in scores or ()] or source.usual_scores(
            positive, [truth, by]
        )
        groups = group_rows(source.column(by), known) if by else {}
        largest = set(sorted(groups, key=lambda name: -len(groups[name]))[:most_groups])
        names = [name for name in groups if name in largest]
        cells = [[evaluate(each, known, name, groups[name]) for name in names] for each in scored]
        return cls(known, [evaluate(each, known) for each in scored], names, cells, len(groups) - len(names))

    @cached_property
    def by_group(self) -> list[GraderResult]:
        return [cell for line in self.cells for cell in line]

    def difference(self, first: GraderResult, second: Scored) -> Difference:
        return paired_difference(first.scored, second, self.truth, first.rows)

    def disagreements(
        self, first: GraderResult, second: GraderResult, thresholds: tuple[float, float]
    ) -> Ints:
        return disagreements(first.scored, second.scored, thresholds)

    def counterpart(self, result: GraderResult) -> str:
        """Return the name of the same LLM's grader in the other role, self or third party, or nothing."""
        if (own := result.scored.grader) is None:
            return ""
        swapped = own.condition.replace(SELF, OTHER) if SELF in own.condition else SELF
        graders = (each.scored.grader for each in self.results)
        return next((g.name for g in graders if g and (g.model, g.condition) == (own.model, swapped)), "")

    def records(
        self,
        results: Sequence[GraderResult],
        threshold: Callable[[GraderResult], float | None],
        against: Scored | None = None,
    ) -> list[dict[str, object]]:
        records = [result.to_json(threshold(result)) for result in results]
        if against is None:
            return records
        for result, record in zip(results, records, strict=True):
            gap = self.difference(result, against).gap
            figures = astuple(gap) if gap else (None,) * 3
            record.update(zip(("difference", "difference_low", "difference_high"), figures, strict=True))
        return records

    def save(
        self,
        path: Path,
        records: Sequence[dict[str, object]],
        curves: Sequence[GraderResult],
        *,
        bom: bool = False,
    ) -> None:
        """Write the records as CSV or the curves as a picture, by the path's suffix."""
        if path.suffix.lower() not in _SUFFIXES:
            raise GrayzoneError(f"Cannot write {path}: its name must end in {', '.join(_SUFFIXES)}.")
        if path.suffix.lower() == ".csv":
            lines = [[*each.values(), self.truth.description] for each in records]
            write_small_csv(path, [*records[0], "truth"], lines, bom=bom)
        else:
            # A grader's curve keeps the color that it has on screen.
            places = [self.results.index(each) for each in curves if each in self.results]
            plot_roc(path, curves, self.truth.description, places)


def auroc_frame(
    source: ScoreSource,
    truth: str,
    positive: str | None,
    scores: str | Sequence[str] | None,
    by: str | None,
    threshold: float | None,
    against: str | None,
    output: Path | None,
) -> "pd.DataFrame":
    """Return a row for each score and group, and with no `positive` for each tag.

    `attrs["remarks"]` says what was left out.
    """
    import pandas as pd

    if positive is None:
        tags = source.tags_of(truth)
        if output:
            raise GrayzoneError(
                f"A file holds the figures of one tag. Say which is positive: {', '.join(tags)}."
            )
        # A new tag has no truth yet, and must not keep the others from their figures.
        known_tags = [tag for tag in tags if source.truth(truth, tag).known.any()] or tags
        frames = {
            tag: auroc_frame(source, truth, tag, scores, by, threshold, against, None) for tag in known_tags
        }
        said = [f"{tag}: {remark}" for tag, own in frames.items() for remark in own.attrs.pop("remarks")]
        frame = pd.concat(frames, names=["tag", None]).reset_index("tag").reset_index(drop=True)
        frame.attrs["remarks"] = said + [
            f"{tag}: No row has a truth yet." for tag in tags if tag not in frames
        ]
        return frame
    table = AurocTable.of(source, truth, positive, [scores] if isinstance(scores, str) else scores, by)
    known = table.truth.known
    if not known.any():
        raise GrayzoneError(table.truth.problem)
    results = table.by_group if by else table.results
    records = table.records(
        results, lambda _: threshold, source.score(against, positive) if against else None
    )
    if output:
        table.save(output, records, results)
    frame = pd.DataFrame(records)
    frame = frame.astype(dict.fromkeys(frame.columns.difference(["score", "group", "n", "missing"]), float))
    remarks = (
        table.truth.problem,
        table.truth.trust,
        *(r.scored.remark for r in table.results),
    )
    frame.attrs["remarks"] = list(filter(None, remarks))
    if not known.all():
        frame.attrs["remarks"].append(
            f"Left out {(~known).sum():,} of {len(known):,} rows for having no truth."
        )
    return frame
