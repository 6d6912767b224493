"""Label any number of other responses with a project's trained model."""

import argparse
import sys
from pathlib import Path

from grayzone.cli.arguments import add_json, add_project
from grayzone.cli.terminal import ProgressLine, print_json, print_table, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument(
        "input", type=Path, metavar="INPUT", help="Parquet or JSONL: a file, or a folder of them"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        help=".parquet, .jsonl, .csv, or a new folder for Parquet parts",
    )
    parser.add_argument("--response", metavar="COL", help="default: as in the project, or guessed")
    parser.add_argument("--prompt", metavar="COL", help="default: as in the project, or guessed")
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="run on a Dask cluster that shares these files"
    )
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.labeling.applying.pieces import input_files, pieces_of
    from grayzone.labeling.applying.run import apply, check_paths
    from grayzone.labeling.applying.task import Task
    from grayzone.project.project import Project
    from grayzone.sources.roles import Roles
    from grayzone.strings import counted

    check_paths(options.input, options.output)
    files, others = input_files(options.input)
    if others:
        passed = f"Passing over {counted(len(others), 'file')} of other kinds, starting with {others[0]}."
        print(printable(passed), file=sys.stderr)
    pieces = [piece for path in files for piece in pieces_of(path)]
    with ProgressLine() as progress:
        with Project.open(options.project, question=options.question) as project:
            project._bench.check_output(options.output)
            task = Task.trained_on(project._bench, Roles(options.response, options.prompt), pieces, progress)
        tally = apply(task, options.input, pieces, options.output, options.scheduler, progress)
    labels = {name: tally.labels[name] for name in task.class_names}
    repeated, empty = tally.repeated(), tally.labels[""]
    if options.json:
        counts = {"rows": tally.rows, "labels": labels, "empty": empty, "unfamiliar": tally.unfamiliar}
        print_json({**counts, "repeated": [each._asdict() for each in repeated]})
        return
    print(f"Wrote {counted(tally.rows, 'row')} to {options.output}.\n")
    lines = [*labels.items(), *([("(no response, so no label)", empty)] if empty else [])]
    print_table(["Label", "Rows"], ((name, f"{rows:,}") for name, rows in lines))
    print(f"\nMarked gz_unfamiliar, as unlike anything in the project: {counted(tally.unfamiliar, 'row')}.")
    if repeated:
        print("\nCheck these. Each is common in the input, and has no label in the project:")
        shown = ((f"{rows:,}", label, text[:80] + "…" * (len(text) > 80)) for rows, label, text in repeated)
        print_table(["Rows", "Labeled", "Response"], shown)
