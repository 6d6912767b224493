"""Score graders or numeric columns against a truth, by AUROC."""

import argparse
import sys
from contextlib import ExitStack
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

from grayzone.cli.arguments import add_json
from grayzone.cli.terminal import print_json, print_table, printable
from grayzone.errors import GrayzoneError
from grayzone.plotting import PICTURE_SUFFIXES

if TYPE_CHECKING:
    from grayzone.grading.auroc.results import GraderResult
    from grayzone.grading.auroc.score_sources import ScoreSource

_SUFFIXES = (*PICTURE_SUFFIXES, ".csv")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE|PROJECT", type=Path)
    parser.add_argument("--truth", metavar="COL", required=True, help="a column, or gz_label for hand labels")
    parser.add_argument("--positive", metavar="VALUE", required=True, help="what a high score should mean")
    parser.add_argument(
        "--score",
        metavar="COL",
        action="append",
        help="a column or grader; --score=-COL negates (default: all graders, else all numeric columns)",
    )
    parser.add_argument("--by", metavar="COL", help="a column to group by, such as model")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help=f"also write {', '.join(_SUFFIXES)}"
    )
    parser.add_argument("--threshold", type=float, metavar="X", help="the score from which a row is flagged")
    parser.add_argument("--against", metavar="COL", help="also give each AUROC minus this score's")
    parser.add_argument("--question", help="whose labels gz_label means (default: the one last chosen)")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.grading.auroc.results import (
        ALL,
        evaluate,
        group_rows,
        paired_difference,
        write_results,
    )

    output = options.output
    if output and output.suffix.lower() not in _SUFFIXES:
        raise GrayzoneError(f"Cannot write {output}: its name must end in {', '.join(_SUFFIXES)}.")
    with ExitStack() as stack:
        inputs = _open(options, stack)
        truth = inputs.truth(options.truth, options.positive)
        if not truth.known.any():
            raise GrayzoneError(truth.problem)
        scores = [inputs.score(name) for name in options.score or ()]
        scores = scores or inputs.usual_scores(without=[options.truth, options.by])
        against = inputs.score(options.against) if options.against else None
        groups = group_rows(inputs.column(options.by), truth) if options.by else {ALL: None}
    results = [evaluate(scored, truth, group, rows) for scored in scores for group, rows in groups.items()]
    if truth.problem:
        print(printable(truth.problem), file=sys.stderr)
    if unknown := int((~truth.known).sum()):
        print(f"Left out {unknown:,} of {len(truth.values):,} rows for having no truth.", file=sys.stderr)
    records = [result.to_json(options.threshold) for result in results]
    lines = [_line(result, options.threshold) for result in results]
    titles = ["score", "group", "AUROC (95% interval)", "recall at 1% FPR", "flagged", "n", "missing"]
    if against is not None:
        titles.append(f"minus {against.name}")
        for result, record, line in zip(results, records, lines, strict=True):
            gap, _ = paired_difference(result.scored, against, truth, result.rows)
            figures = astuple(gap) if gap else (None,) * 3
            record.update(zip(("difference", "difference_low", "difference_high"), figures, strict=True))
            line.append(f"{gap:+.4f}" if gap else "-")
    if output:
        if output.suffix.lower() == ".csv":
            write_results(output, records, truth)
        else:
            from grayzone.grading.auroc.plot import plot_roc

            plot_roc(output, results, truth.description)
        print(f"Wrote {output}.", file=sys.stderr)
    if options.json:
        print_json(records)
    else:
        print_table(titles, lines)


def _open(options: argparse.Namespace, stack: ExitStack) -> "ScoreSource":
    from grayzone.grading.auroc.score_sources import file_inputs, project_inputs
    from grayzone.project.project import Project
    from grayzone.store.database import SUFFIX, is_database

    source, output = options.source, options.output
    if source.suffix == SUFFIX or (source.is_file() and is_database(source)):
        bench = stack.enter_context(Project.open(source, question=options.question))._bench
        if output:
            bench.check_output(output)
        return project_inputs(bench)
    if options.question:
        raise GrayzoneError(f"--question needs a project, and {source} is not one.")
    inputs = file_inputs(source)
    if output and output.exists() and output.samefile(source):
        raise GrayzoneError(f"{output} is the input file. Choose another name.")
    return inputs


def _line(result: "GraderResult", threshold: float | None) -> list[object]:
    area = f"{result.auroc:.4f}" if result.auroc else "one class only" if len(result.rows) else "no scores"
    shares = (
        "-" if share is None else f"{share:.1%}" for share in (result.recall, result.flagged(threshold))
    )
    return [result.scored.name, result.group, area, *shares, len(result.rows), result.missing]
