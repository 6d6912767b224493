"""Write the walk-through's logs with their answer key, and sample ratings and pairs, into a folder."""

import argparse
from pathlib import Path

from grayzone.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="it is made if need be")


def run(options: argparse.Namespace) -> None:
    from grayzone.demo import SAMPLE_KEY, SAMPLE_TABLES, write_sample

    old, new = write_sample(options.folder)
    print(
        printable(f"Wrote {old} and {new}, which are model-written, and the key {old.with_name(SAMPLE_KEY)}.")
    )
    print(f"Beside them, {' and '.join(SAMPLE_TABLES)} are model-written too, with their keys in written_as.")
