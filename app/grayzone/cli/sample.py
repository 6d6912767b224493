"""Write the walk-through's logs and the demos of ratings, pairs and agents into a folder."""

import argparse
from pathlib import Path

from grayzone.cli.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="it is made if need be")


def run(options: argparse.Namespace) -> None:
    from grayzone.demo import SAMPLE_KEY, SAMPLE_RUNS, SAMPLE_TABLES, create_demo, write_sample

    old, new = write_sample(options.folder)
    print(
        printable(f"Wrote {old} and {new}, which are model-written, and the key {old.with_name(SAMPLE_KEY)}.")
    )
    print(f"Beside them, {' and '.join(SAMPLE_TABLES)} are model-written too, with their keys in written_as.")
    if not (agents := options.folder / "agents.grayzone").exists():
        create_demo(agents, "agents")
    print(f"So are the agents' runs in {SAMPLE_RUNS[0]}, with the key {SAMPLE_RUNS[1]}.")
    print(printable(f"To find out what goes wrong in them, from stored notes, run: grayzone {agents}"))
