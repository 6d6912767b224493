"""Arguments that several commands share."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.cli.terminal import expanded, print_aside
from grayzone.errors import GrayzoneError
from grayzone.llm.prices import Price, remember_price
from grayzone.llm.settings import USUAL_CONCURRENCY

if TYPE_CHECKING:
    from grayzone import Project
    from grayzone.subsets.subset import Found

_PATHS = {
    "records": "the records, each of which becomes a row",
    "conversation": "a record's list of messages",
    "group": "in a log of events, what those of one conversation share",
    "speaker": "who speaks in an event",
    "text": "what is said in an event",
}


def add_over(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--over",
        choices=("rows", "prompts"),
        default="rows",
        help="what the intervals are for: these very rows (the default), or all prompts that could be asked",
    )


def add_together(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--together",
        metavar="CLASS",
        action="append",
        default=[],
        help="also count these classes as one; repeat it",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_files(parser: argparse.ArgumentParser, meaning: str | None = None, nargs: str = "+") -> None:
    parser.add_argument("files", nargs=nargs, action=_Files, metavar="FILE", help=meaning)


class _Files(argparse.Action):
    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: Any, option_string: object = None
    ) -> None:
        namespace.files = [Path(name) for name in expanded(values)]


def add_reading(parser: argparse.ArgumentParser, nargs: str = "+") -> None:
    """Add the files to import, and how to read them."""
    add_files(parser, "a file, or a folder of them", nargs)
    parser.add_argument(
        "--each-turn",
        action=argparse.BooleanOptionalAction,
        help="make a row of each assistant turn, with what came before it",
    )
    parser.add_argument(
        "--repeats", choices=("skip", "keep"), help="what to do where many rows are in the project already"
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="that of the text files (default: UTF-8, UTF-16 or Windows-1252)"
    )
    group = parser.add_argument_group("columns (default: as for earlier files, or else guessed)")
    group.add_argument(
        "--response",
        action="append",
        metavar="COL",
        help="repeat it for one column a model, or for a pair's A and B",
    )
    group.add_argument("--models", nargs=2, metavar="COL", help="the models that gave a pair's A and B")
    group.add_argument("--prompt", metavar="COL")
    group.add_argument("--system", metavar="COL", help="system prompts or scenarios")
    group.add_argument("--id", metavar="COL")
    group.add_argument(
        "--labels",
        action="append",
        metavar="COL",
        help="labels that a person gave, taken on trust; never guessed; repeatable",
    )
    group.add_argument(
        "--grader",
        action="append",
        default=[],
        metavar="COL",
        help="scores or verdicts that a model gave; repeatable",
    )
    group.add_argument(
        "--reference", metavar="COL", help="what responses are checked against, such as a gold answer"
    )
    add_pointer(parser)


def add_pointer(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "paths into a nested file, such as 'results[*].output' (a prompt or response may be one too)"
    )
    for name, meaning in _PATHS.items():
        group.add_argument(f"--{name}", metavar="PATH", help=meaning)


def same_named(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return these options as keywords of the same names."""
    return {name: getattr(options, name) for name in names}


def pointer_settings(options: argparse.Namespace) -> dict[str, Any]:
    return same_named(options, *_PATHS)


def reading_settings(options: argparse.Namespace) -> dict[str, Any]:
    names = "response", "prompt", "system", "id", "labels", "reference", "each_turn", "encoding", "repeats"
    return {"graders": options.grader, **same_named(options, *names, "models", *_PATHS)}


def add_models(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", action="append", required=True, metavar="NAME", help="repeat it for several")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible server (default: OpenAI)")
    place.add_argument("--local", action="store_true", help="run a Hugging Face chat model on this machine")
    add("--concurrency", type=positive, default=USUAL_CONCURRENCY, metavar="N", help="default: %(default)s")
    add("--price", type=price, metavar="IN,OUT", help="dollars for a million tokens; it is remembered")
    add("--yes", action="store_true", help="send the text without asking first")


def llm_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Return the options of `add_models` as keywords. A price is remembered for each model."""
    for model in options.model if options.price else ():
        remember_price(model, options.price)
    return same_named(options, "base_url", "local", "concurrency", "limit")


def price(text: str) -> Price:
    try:
        return Price(*map(float, text.replace("$", "").split(",")))
    except (ValueError, TypeError):
        raise argparse.ArgumentTypeError(f"{text!r} is not two prices, such as 0.15,0.60") from None


def positive(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def add_project(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--question", help="a title or preset (default: the one last chosen)")


def add_where(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--where",
        metavar="QUERY",
        help="only the rows that a query finds, such as 'model:llama* \"I cannot\"'",
    )


def rows_where(project: "Project", options: argparse.Namespace) -> "Found | None":
    """Return the rows of `--where`, or None for all. Finding none is an error, so no job passes on it."""
    if options.where is None:
        return None
    found = project.find(options.where)
    if not found:
        raise GrayzoneError(
            " ".join([f"No {project.responses.noun} matches {options.where}.", *found.remarks])
        )
    for remark in found.remarks:
        print_aside(remark)
    return found


def open_project(path: str | Path, question: str | None = None, *, read_only: bool = False) -> "Project":
    from grayzone import Project
    from grayzone.project.file_state import FileState

    project = Project.open(path, question=question, read_only=read_only)
    print_aside(FileState.of(project).upgrade_notice)
    return project
