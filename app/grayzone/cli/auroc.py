"""Score graders or numeric columns against a truth, by AUROC."""

import argparse
from pathlib import Path
from typing import Any

from grayzone.cli.arguments import add_json, add_pointer, pointer_settings, same_named
from grayzone.cli.terminal import (
    json_records,
    print_aside,
    print_json,
    print_table,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="FILE|PROJECT", type=Path)
    parser.add_argument("--truth", metavar="COL", required=True, help="a column, or gz_label for hand labels")
    parser.add_argument(
        "--positive", metavar="VALUE", help="what a high score should mean (default: each tag)"
    )
    parser.add_argument(
        "--score",
        metavar="COL",
        action="append",
        help="a column or grader; --score=-COL negates, COL=VERDICT says which verdict flags "
        "(default: all graders, else all numeric columns)",
    )
    parser.add_argument("--by", metavar="COL", help="a column to group by, such as model")
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=Path, help="also write .svg, .png, .pdf or .csv"
    )
    parser.add_argument("--threshold", type=float, metavar="X", help="the score from which a row is flagged")
    parser.add_argument("--against", metavar="COL", help="also give each AUROC minus this score's")
    parser.add_argument(
        "--question", help="whose labels gz_label means (default: the one last chosen); for a file, tags"
    )
    parser.add_argument("--response", metavar="COL", help="a file's responses (default: guessed)")
    add_json(parser)
    add_pointer(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone import auroc

    same = "by", "threshold", "against", "output", "question", "response"
    settings = same_named(options, *same) | pointer_settings(options)
    frame = auroc(options.source, options.truth, options.positive, scores=options.score, **settings)
    print_aside(*frame.attrs["remarks"], f"Wrote {options.output}." if options.output else "")
    records = json_records(frame)
    if options.json:
        print_json(records)
        return
    titles = ["score", "group", "AUROC (95% interval)", "recall at 1% FPR", "flagged", "n", "missing"]
    titles += [f"minus {options.against}"] if options.against else []
    tag = ["tag"] * ("tag" in frame)
    print_table([*tag, *titles], ([*map(each.get, tag), *_line(each)] for each in records))


def _line(record: dict[Any, Any]) -> list[object]:
    from grayzone.stats.intervals import Estimate

    def interval(spec: str, *names: str) -> str:
        return "" if record[names[0]] is None else format(Estimate(*map(record.__getitem__, names)), spec)

    area = interval(".4f", "auroc", "low", "high") or ("one class only" if record["n"] else "no scores")
    shares = (
        "-" if record[name] is None else f"{record[name]:.1%}" for name in ("recall_at_1pct_fpr", "flagged")
    )
    line = [record["score"], record["group"], area, *shares, record["n"], record["missing"]]
    if "difference" in record:
        line.append(interval("+.4f", "difference", "difference_low", "difference_high") or "-")
    return line
