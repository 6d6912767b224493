"""The `grayzone` command. Each module here adds one command, and imports the core only when run."""

import argparse
import errno
import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TextIO

from grayzone.cli.terminal import expanded, is_closed_pipe, prepare_output, printable
from grayzone.errors import GrayzoneError

_COMMANDS = {
    "import": "import_files",
    "add": "add_files",
    "add-columns": "add_columns",
    "info": "info",
    "show": "show",
    "map": "compute_map",
    "export": "export",
    "save-model": "save_model",
    "apply": "apply",
    "report": "report",
    "rank": "rank",
    "themes": "themes",
    "diff": "diff",
    "compare": "compare",
    "simulate": "simulate",
    "generate": "generate",
    "describe": "describe",
    "grade": "grade",
    "graders": "graders",
    "probe": "probe",
    "auroc": "auroc",
    "debate": "debate",
    "sample": "sample",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    prepare_output()
    try:
        try:
            return _run(arguments)
        finally:
            # Left until exit, a failure to write could not be caught.
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        if is_closed_pipe(error):
            # The reader, such as `head`, has seen enough. 141 is what a shell reports for SIGPIPE.
            _discard_output(sys.stdout, sys.stderr)
            return 141
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _discard_output(sys.stdout)
        print(f"grayzone: Cannot write the output: {error.strerror}.", file=sys.stderr)
        return 1


def _discard_output(*streams: TextIO) -> None:
    """Point streams at the null device, so that Python's flush at exit does not fail again."""
    with Path(os.devnull).open("wb") as null:
        for stream in streams:
            os.dup2(null.fileno(), stream.fileno())


def _run(arguments: list[str]) -> int:
    try:
        if arguments and (arguments[0] in _COMMANDS or arguments[0].startswith("-")):
            options = _parser().parse_args(_with_queries_joined(arguments))
            return options.run(options) or 0
        from grayzone.cli.window import open_window

        return open_window(expanded(arguments))
    except GrayzoneError as error:
        print("grayzone:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _with_queries_joined(arguments: list[str]) -> list[str]:
    """Join `--where` to its query, since argparse would take a leading minus sign for an option."""
    joined: list[str] = []
    for each in arguments:
        if joined[-1:] == ["--where"] and not each.startswith("--"):
            joined[-1] += f"={each}"
        else:
            joined.append(each)
    return joined


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="grayzone",
        usage="grayzone [FILE... | PROJECT]\n       grayzone COMMAND ...",
        description="Audit what LLMs say. Without a command, opens the window.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="grayzone", required=True)
    for name, module_name in _COMMANDS.items():
        module = importlib.import_module(f"grayzone.cli.{module_name}")
        # No abbreviations: one that works today would break when a later flag shares its start.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"grayzone {version('grayzone')}")
        parser.exit()
