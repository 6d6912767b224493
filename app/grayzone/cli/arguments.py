"""Arguments that several commands share."""

import argparse


def add_project(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("--question", help="a title or preset (default: the one last chosen)")
