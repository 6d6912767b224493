"""Group notes, a grader's reasons or a column of text into themes, with no LLM."""

import argparse

from grayzone.cli.arguments import add_json, add_project, open_project, positive
from grayzone.cli.terminal import ProgressLine, print_aside, print_json, printable

_LONGEST = 160


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("--of", default="notes", help="notes (the default), a grader, or a column of text")
    parser.add_argument(
        "--count",
        type=positive,
        metavar="N",
        help="group afresh into N themes (default: the window's themes)",
    )
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project, ProgressLine() as progress:
        found = project.themes(options.of, options.count, progress=progress)
    rows = {name: found.row[found.theme == name].tolist() for name in found.attrs["typical"]}
    if options.json:
        print_json(
            [{"theme": x, "rows": rows[x], "typical": own} for x, own in found.attrs["typical"].items()]
        )
    else:
        for name, typical in found.attrs["typical"].items():
            print(printable(f"{name} ({len(rows[name]):,})"))
            for text in typical:
                line = " ".join(text.split())
                print(printable(f"    {line[:_LONGEST]}{'…' * (len(line) > _LONGEST)}"))
    print_aside(found.attrs["outlook"] if rows else "There are no notes to group yet.")
