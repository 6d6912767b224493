"""Show a question's graders against its labels, and choose which of them inform the model."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from grayzone.cli.arguments import add_json, add_project, open_project
from grayzone.cli.terminal import (
    json_records,
    print_aside,
    print_json,
    print_lines,
    print_table,
)

if TYPE_CHECKING:
    from grayzone.grading.figures import Figure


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
    parser.add_argument("--show-prompt", metavar="NAME", help="print what this grader was sent about a row")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.grader_views import GraderViews

    with open_project(options.project, options.question) as project:
        for column in options.add:
            project.graders.add_column(column)
        for name in (*options.inform, *options.ignore):
            project.graders.inform(name, name not in options.ignore)
        if options.reference is not None:
            project.set_reference(options.reference or None)
        if options.guidance is not None:
            project.revise_rubric(guidance=options.guidance)
        if options.show_prompt:
            graders = GraderViews.of(project)
            print_prompt(graders.prompt_of(graders.find(options.show_prompt)), as_json=options.json)
            return
        table, pairs = project.graders.table(), json_records(project.graders.pairs())
        tag = ["tag"] * ("tag" in table)
        classes = ["yes"] if tag else [each.name for each in project.classes]
        classes = [name for name in classes if f"tpr_{name}" in table]
        figures, biases = GraderViews.of(project).figures()
    records = json_records(table)
    print_aside(*table.attrs["remarks"])
    if options.json:
        for record in records:
            record["pairs"] = [
                x
                for x in pairs
                if record["name"] in (x["first"], x["second"]) and x.get("tag") == record.get("tag")
            ]
        print_json(records)
        return
    named = [each.title for each in figures]
    titles = "grader", "informs", "graded", "labeled too", *named, f"{named[0]} by the audit"
    print_table([*tag, *titles], ([*map(x.get, tag), *_line(x, figures)] for x in records))
    if biases and records:
        print()
        lines = ([each["name"], *(_figure(each, x.column, x.spec) for x in biases)] for each in records)
        print_table(["grader", *(each.title for each in biases)], lines)
    if records and (biases or "agreement" not in table):
        print_aside(*(f"{each.title.capitalize()}: {each.meaning}." for each in biases or figures))
    if rates := [_rates(x, name) for x in records for name in classes if x["agreement"] is not None]:
        print()
        titles_of_rates = ["true positive rate", "true negative rate", "by the audit: positive", "negative"]
        width = 6 if any(each["audit_n"] for each in records) else 4
        print_table(
            ["grader", "tag" if tag else "class", *titles_of_rates][:width], [each[:width] for each in rates]
        )
    if pairs:
        print()
        lines = ([*map(each.get, tag), *_pair(each, figures)] for each in pairs)
        print_table([*tag, "grader", "against", "both graded", *named], lines)
    for effect in filter(None, dict.fromkeys(table.get("debate_effect", ()))):
        print_lines("", *effect.splitlines())


def print_prompt(prompt: str, *, as_json: bool) -> None:
    if as_json:
        print_json({"prompt": prompt})
    else:
        print_lines(*prompt.split("\n"))


def _figure(record: dict[str, Any], name: str, spec: str = ".1%") -> str:
    from grayzone.stats.intervals import Estimate

    ends = record[name], record[f"{name}_low"], record[f"{name}_high"]
    return "-" if record[name] is None else format(Estimate(*ends), spec)


def _rates(record: dict[str, Any], name: str) -> list[object]:
    rates = ("tpr", "tnr", "audit_tpr", "audit_tnr")
    return [record["name"], record.get("tag", name), *(_figure(record, f"{rate}_{name}") for rate in rates)]


def _pair(pair: dict[str, Any], figures: Sequence["Figure"]) -> list[object]:
    return [
        pair["first"],
        pair["second"],
        f"{pair['n']:,}",
        *(_figure(pair, x.column, x.spec) for x in figures),
    ]


def _line(record: dict[str, Any], figures: Sequence["Figure"]) -> list[object]:
    labeled = (
        f"{record['n']:,} ({record['tuned_n']:,} open to tuning)" if record["tuned_n"] else f"{record['n']:,}"
    )
    shown = [_figure(record, each.column, each.spec) for each in figures]
    shown.append(_figure(record, f"audit_{figures[0].column}", figures[0].spec))
    return [record["name"], "yes" if record["informs"] else "no", f"{record['graded']:,}", labeled, *shown]
