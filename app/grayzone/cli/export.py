"""Write every response with its label."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the file to write")
    parser.add_argument("--exact", action="store_true", help="do not guard cells that look like formulas")


def run(options: argparse.Namespace) -> None:
    from grayzone.project import Project

    with Project.open(options.project) as project:
        print(project.export(options.output, exact=options.exact))
