"""Show a question's graders against its labels, and choose which of them inform the model."""

import argparse
from typing import Any

from grayzone.cli.arguments import add_json, add_project, open_project
from grayzone.cli.terminal import json_records, print_aside, print_json, print_table, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    for flag, metavar, meaning in (
        ("--add", "COL", "make a column a grader; labels imported from it are taken away"),
        ("--inform", "NAME", "have the model use this grader"),
        ("--ignore", "NAME", "have the model do without this grader"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=meaning)
    parser.add_argument("--reference", metavar="COL", help="what responses are checked against; '' for none")
    parser.add_argument("--guidance", metavar="TEXT", help="the rubric's free text")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    with open_project(options.project, options.question) as project:
        for column in options.add:
            project.graders.add_column(column)
        for name in (*options.inform, *options.ignore):
            project.graders.inform(name, name not in options.ignore)
        if options.reference is not None:
            project.set_reference(options.reference or None)
        if options.guidance is not None:
            project.revise_rubric(guidance=options.guidance)
        table = project.graders.table()
    print_aside(*table.attrs["remarks"])
    if options.json:
        print_json(json_records(table))
        return
    titles = "grader", "informs", "graded", "labeled too", "agreement", "kappa", "agreement by the audit"
    print_table(titles, map(_line, json_records(table)))
    for effect in filter(None, dict.fromkeys(table.get("debate_effect", ()))):
        print("", *map(printable, effect.splitlines()), sep="\n")


def _line(record: dict[str, Any]) -> list[object]:
    from grayzone.stats.intervals import Estimate

    def figure(name: str, spec: str) -> str:
        ends = record[name], record[f"{name}_low"], record[f"{name}_high"]
        return "-" if record[name] is None else format(Estimate(*ends), spec)

    labeled = (
        f"{record['n']:,} ({record['tuned_n']:,} open to tuning)" if record["tuned_n"] else f"{record['n']:,}"
    )
    figures = figure("agreement", ".1%"), figure("kappa", ".2f"), figure("audit_agreement", ".1%")
    return [record["name"], "yes" if record["informs"] else "no", f"{record['graded']:,}", labeled, *figures]
