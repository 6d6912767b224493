"""Label any number of other responses with a project's model, or a saved one."""

import argparse
from pathlib import Path

from grayzone.cli.arguments import add_json, add_pointer, open_project, pointer_settings, same_named
from grayzone.cli.terminal import (
    ProgressLine,
    print_aside,
    print_json,
    print_lines,
    print_table,
)
from grayzone.errors import GrayzoneError
from grayzone.strings import NO_VALUE, counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="PROJECT|MODEL")
    parser.add_argument("--question", help="a title or preset (default: the one last chosen)")
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="a file, or a folder of Parquet, JSONL and CSV"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        help=".parquet, .jsonl, .csv, or a new folder for Parquet parts",
    )
    parser.add_argument(
        "--response",
        action="append",
        metavar="COL",
        help="twice for pairs (default: as in the project, or guessed)",
    )
    parser.add_argument("--prompt", metavar="COL", help="default: as in the project, or guessed")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on a Dask cluster that shares these files"
    )
    parser.add_argument(
        "--by", metavar="COL", help="also count by file, a column, or a period as in created:week"
    )
    parser.add_argument(
        "--sample", type=int, metavar="N", help="keep N random rows, to add to the project and audit"
    )
    parser.add_argument(
        "--sample-output", type=Path, metavar="FILE", help="default: as labeled.sample.csv, beside the output"
    )
    parser.add_argument("--seed", type=int, default=0, help="of the sample (default: 0)")
    add_json(parser)
    add_pointer(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone import load_model
    from grayzone.store.project_format import is_project

    paths = options.input, options.output
    names = "response", "prompt", "scheduler", "by", "sample", "sample_output", "seed"
    settings = same_named(options, *names) | pointer_settings(options)
    with ProgressLine() as progress:
        if is_project(options.source):
            with open_project(options.source, options.question) as project:
                applied = project.model.apply(*paths, **settings, progress=progress)
        elif options.question:
            raise GrayzoneError(f"--question needs a project, and {options.source} is not one.")
        else:
            applied = load_model(options.source).apply(*paths, **settings, progress=progress)
    print_aside(*applied.remarks)
    if options.json:
        print_json(applied.to_json())
        return
    print(f"Wrote {counted(applied.rows, 'row')} to {options.output}.\n")
    lines = [(x, f"{rows:,}", f"{applied.unfamiliar_labels[x]:,}") for x, rows in applied.labels.items()]
    unlabeled = ("no response", applied.empty), ("a new stock reply", applied.stock)
    lines += [(f"({why}, so no label)", f"{rows:,}", "") for why, rows in unlabeled if rows]
    print_table(["Label", "Rows", "Of them unfamiliar"], lines)
    if applied.groups:
        print()
        counts = {
            name or NO_VALUE: (
                x.rows,
                *(x.labels[label] for label in applied.labels),
                x.empty + x.stock,
                x.unfamiliar,
            )
            for name, x in applied.groups.items()
        }
        print_table(
            [options.by, "Rows", *applied.labels, "No label", "Unfamiliar"],
            ((name, *(f"{rows:,}" for rows in own)) for name, own in counts.items()),
        )
    print_lines("", applied.accuracy_in_words)
    print_lines(*applied.news)
    if applied.repeated:
        print("\nCheck these. Each is common in the input, and has no label in the project:")
        shown = (
            (f"{rows:,}", label or "(no label)", f"{text[:80]}…" if len(text) > 80 else text)
            for rows, label, text in applied.repeated
        )
        print_table(["Rows", "Labeled", "Response"], shown)
