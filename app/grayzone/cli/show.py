"""Print rows with their transcripts, labels, graders' opinions and notes."""

import argparse
import json
from collections.abc import Iterator
from typing import Any

from grayzone.cli.arguments import add_json, add_project, add_where, open_project, positive
from grayzone.cli.terminal import print_aside, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    add_where(parser)
    parser.add_argument("--limit", type=positive, metavar="N", help="only the first N rows (default: all)")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.readout import Readout

    with open_project(options.project, options.question, read_only=True) as project:
        records, remarks = Readout.of(project).records(options.where or "", options.limit)
        print_aside(*remarks)
        if not options.json:
            for record in records:
                print("\n".join(_lines(record)), end="\n\n")
            return
        # A row at a time, so that a million need no more memory than one.
        print("[", end="")
        for at, record in enumerate(records):
            print(",\n" if at else "", json.dumps(record, allow_nan=False), sep="", end="")
        print("]")


def _lines(record: dict[str, Any]) -> Iterator[str]:
    """Yield a row's lines. Only its heading starts at the margin, so no text can pass for another row."""
    yield printable(f"Row {record['row']} of {record['file']}")
    yield from (_field(name, cell) for name, cell in record["columns"].items() if cell)
    for number, turn in enumerate(record["transcript"], 1):
        yield _field(f"[{number}] {turn['role']} {turn.get('side', '')}".rstrip(), turn["content"])
    details = (
        record["source"],
        record["disputed"] and "disputed",
        record.get("value") not in (None, record["label"]) and f"mean {record['value']:.3g}",
        record["label"] and record.get("unread") and f"unread for {_in_words(record['unread'])}",
        *(f"{who}: {answer}" for who, answer in record["answers"].items() if len(record["answers"]) > 1),
    )
    said = ", ".join(str(each) for each in details if each)
    yield _field("Label", _in_words(record["label"]) + (said and f" ({said})"))
    if record["prediction"] is not None:
        yield _field("Prediction", _in_words(record["prediction"]))
    for name, each in record["graders"].items():
        opinion = ", ".join(str(x) for x in (each["verdict"], each["score"]) if x is not None)
        yield _field(f"Grader {name}", f"{opinion}\n{each['reasoning']}".strip())
    yield from (_field(f"Note by {each['author']}", each["text"]) for each in record["notes"])


def _in_words(label: object) -> str:
    if isinstance(label, list):
        return "; ".join(label) or "no tag"
    return "unlabeled" if label is None else str(label)


def _field(name: str, text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\t", "    ").split("\n")
    return f"  {printable(name)}: " + "\n      ".join(map(printable, lines))
