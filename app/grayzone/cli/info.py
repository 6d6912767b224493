"""Print what a project holds: its rows, columns, questions, labels, graders and audits."""

import argparse
from collections.abc import Iterator
from typing import Any

from grayzone.cli.arguments import add_json, add_project, open_project
from grayzone.cli.terminal import print_json, print_lines
from grayzone.strings import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.readout import Readout

    with open_project(options.project, options.question, read_only=True) as project:
        summary = Readout.of(project).summary()
    if options.json:
        print_json(summary)
        return
    files = [f"{each['name']} ({each['rows']:,})" for each in summary["files"]]
    lines = [
        f"{counted(summary['rows'], 'row')} from "
        + (", ".join(files) if len(files) <= 10 else counted(len(files), "file")),
        "Columns: " + ", ".join(f"{name} ({kind})" for name, kind in summary["column_kinds"].items()),
    ]
    for each in summary["questions"]:
        current = ", current" * (each["title"] == summary["question"])
        lines += ["", f"Question: {each['title']} ({each['kind']}{current})"]
        lines += (f"  {line}" for line in _about(each))
    print_lines(*lines)


def _about(question: dict[str, Any]) -> Iterator[str]:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)

    given = listed(question["sources"] | {"disputed": question["disputed"]})
    others = listed({"partly read": question["partly_read"], "with notes": question["noted"]})
    yield f"Labels: {question['labeled']:,}" + (given and f" ({given})") + (others and f". Rows: {others}")
    yield from (f"  {name}: {count:,}" for name, count in question["labels"].items())
    if question["reference"]:
        yield f"Reference: {question['reference']}"
    yield f"Graders: {len(question['graders']) or 'none'}"
    for each in question["graders"]:
        graded = "" if each["graded"] is None else f", {counted(each['graded'], 'row')}"
        yield f"  {each['name']}: {each['kind']}{graded}" + ", informs the predictor" * each["informs"]
    yield f"Audits: {len(question['audits']) or 'none'}"
    for each in question["audits"]:
        parts = (
            f"{each['read']:,} of {counted(each['drawn'], 'drawn row')} read",
            each["by"] and f"by {' and '.join(each['by'])}",
            each["where"] and f"where {each['where']}",
            each["margin"] and f"aiming at a margin of {each['margin']:g}",
            each["open"] and "still open",
        )
        yield f"  {', '.join(filter(None, parts))}"
