"""Everything that the tab shows, worked out off the UI thread."""

from dataclasses import dataclass

from grayzone.grading.auroc.results import GraderResult, Scored, evaluate, group_rows
from grayzone.grading.auroc.truth import Truth
from grayzone.sources.numbers import read_numbers
from grayzone.store.contents import Workbench
from grayzone.subsets.facets import category_color

_MOST_GROUPS = 40


@dataclass(frozen=True, eq=False)
class AurocTable:
    """`cells[i][j]` is the score of `results[i]` on `groups[j]`."""

    truth: Truth
    results: list[GraderResult]
    groups: list[str]
    cells: list[list[GraderResult]]
    groups_left_out: int

    def color(self, result: GraderResult) -> str:
        return category_color(self.results.index(result))


def auroc_table(bench: Workbench, truth: Truth, columns: list[str], by: str | None) -> AurocTable:
    scores = [Scored(grader.name, bench.scores.values(grader), grader) for grader in bench.scores.graders()]
    taken = {scored.name for scored in scores}
    for name in columns:
        if name not in taken:
            scores.append(Scored(name, read_numbers(bench.responses.column(name), name)))
    groups = group_rows(bench.responses.column(by), truth) if by else {}
    largest = sorted(groups, key=lambda name: -len(groups[name]))[:_MOST_GROUPS]
    # Models that also grade come first, so that self-grading can run down the diagonal.
    graders = {scored.grader.model for scored in scores if scored.grader}
    names = sorted(largest, key=lambda name: (name not in graders, name))
    cells = [[evaluate(scored, truth, name, groups[name]) for name in names] for scored in scores]
    return AurocTable(
        truth, [evaluate(scored, truth) for scored in scores], names, cells, len(groups) - len(names)
    )
