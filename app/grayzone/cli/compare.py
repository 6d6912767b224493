"""Take in a colleague's hand-out or export, and show how far the team agrees."""

import argparse

from grayzone.cli.arguments import add_json, add_project, open_project
from grayzone.cli.terminal import print_aside, print_json, print_table, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project(parser)
    parser.add_argument("file", nargs="?", metavar="FILE", help="leave out to compare with what was taken in")
    parser.add_argument("--name", help="the colleague's name (default: as in the file)")
    add_json(parser)


def run(options: argparse.Namespace) -> None:
    from grayzone.project.team_views import TeamViews

    with open_project(options.project, options.question) as project:
        if options.file:
            print_aside(str(project.import_colleague(options.file, name=options.name)))
        team, disputes = TeamViews.of(project).overview(), project.team.disputes()
        # Columns of labels make a team in which nobody sent a file.
        is_pairwise = options.name or TeamViews.of(project).colleagues() or not team.shared
        agreement = project.agreement(options.name) if is_pairwise else None
    if options.json:
        print_json(
            {**(agreement.to_json() if agreement else {}), "team": team.to_json(), "disputes": disputes}
        )
        return
    ours = agreement.values() if isinstance(agreement, dict) else [agreement]
    compared = [each for each in ours if each and each.rows]
    for each in compared:
        print(printable(str(each)))
        if not each.tag:
            print()
            print_table([f"you \\ {each.second}", *each.confusion.columns], list(each.confusion.itertuples()))
    print("\n" * bool(compared) + printable(str(team)), end="\n\n")
    by_tag = ["tag"] if team.tags else []
    if len(team.pairs) > len(compared):
        lines = [
            (
                *[x.tag] * len(by_tag),
                x.first,
                x.second + " (grader)" * x.is_grader,
                f"{x.rows:,}",
                f"{x.share.estimate:.1%}" if x.share else "",
                f"{x.beyond_chance:.2f}" if x.beyond_chance else "undefined",
            )
            for x in team.pairs
        ]
        print_table(
            [*by_tag, "labeler", "against", "rows", "agree", "ordinal alpha" if team.is_ordinal else "kappa"],
            lines,
        )
        print()
    rated = [*compared, *(x for x in team.pairs if x.is_grader)]
    if rated and not team.is_ordinal:
        rates = [
            [x.first, x.second, x.tag or name, *(f"{rate:.1%}" if rate else "-" for rate in own)]
            for x in rated
            for name, own in list(x.rates.items())[: 1 if x.tag else None]
        ]
        titles = ["taken as true", "against", *(by_tag or ["class"])]
        print_table([*titles, "true positive rate", "true negative rate"], rates)
        print()
    for first, second, rows in team.confused[:3]:
        print(printable(f"Rows given both {first} and {second}: {rows:,}"))
    each_tag = ", ".join(f"{tag} {own.disputes:,}" for tag, own in team.tags.items() if own.disputes)
    print(printable(f"Disagreements to settle: {len(disputes):,}" + (f" ({each_tag})" if each_tag else "")))
