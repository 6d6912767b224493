"""Label any number of other responses with a project's model, or a saved one."""

import argparse
from pathlib import Path

from grayzone.cli.arguments import add_json, add_pointer, open_project, pointer_settings
from grayzone.cli.terminal import (
    ProgressLine,
    print_aside,
    print_json,
    print_table,
    printable,
)
from grayzone.errors import GrayzoneError
from grayzone.strings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="PROJECT|MODEL")
    parser.add_argument("--question", help="a title or preset (default: the one last chosen)")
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
    add_json(parser)
    add_pointer(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone import load_model
    from grayzone.store.project_format import is_project

    paths = options.input, options.output
    settings = {name: getattr(options, name) for name in ("response", "prompt", "scheduler")}
    settings |= pointer_settings(options)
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
    lines = [
        *applied.labels.items(),
        *([("(no response, so no label)", applied.empty)] if applied.empty else []),
    ]
    print_table(["Label", "Rows"], ((name, f"{rows:,}") for name, rows in lines))
    print(f"\n{printable(applied.accuracy_in_words)}")
    print(applied.unfamiliar_in_words)
    if applied.repeated:
        print("\nCheck these. Each is common in the input, and has no label in the project:")
        shown = (
            (f"{rows:,}", label, f"{text[:80]}…" if len(text) > 80 else text)
            for rows, label, text in applied.repeated
        )
        print_table(["Rows", "Labeled", "Response"], shown)
