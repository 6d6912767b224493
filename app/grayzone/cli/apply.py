"""Label any number of other responses with a project's trained model."""

import argparse
from pathlib import Path

from grayzone.cli.arguments import add_json, add_project
from grayzone.cli.terminal import ProgressLine, print_json, print_table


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
    from grayzone.applying.run import apply, check_paths
    from grayzone.applying.task import Task
    from grayzone.project import Project
    from grayzone.sources.roles import Roles
    from grayzone.strings import counted

    check_paths(options.input, options.output)
    with ProgressLine() as progress:
        with Project.open(options.project, question=options.question) as project:
            project._bench.check_output(options.output)
            progress("Training", 0, 0)
            task = Task.trained_on(project._bench, Roles(options.response, options.prompt))
        tally = apply(task, options.input, options.output, options.scheduler, progress)
    repeated = tally.repeated()
    if options.json:
        listed = [each._asdict() for each in repeated]
        print_json({"rows": tally.rows, "unfamiliar": tally.unfamiliar, "repeated": listed})
        return
    print(f"Wrote {counted(tally.rows, 'row')} to {options.output}. Unfamiliar: {tally.unfamiliar:,}.")
    if repeated:
        print("\nCheck these. Each is common in the input, and has no label in the project:")
        print_table(["Rows", "Labeled", "Response"], ((f"{n:,}", to, text[:80] + "…" * (len(text) > 80)) for n, to, text in repeated))
