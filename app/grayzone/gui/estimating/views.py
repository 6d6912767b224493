"""What the Rates tab shows for a scale, a pair or tags. It is worked out off the window's thread."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from grayzone.gui.estimating.dots import Dot
from grayzone.gui.estimating.findings import (
    Findings,
    class_dots,
    name_of_all,
    of_groups,
    rows_within,
)
from grayzone.gui.subsets.scope import column_title
from grayzone.project import Project
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import Pair, QuestionKind, Tags
from grayzone.store.responses import Responses
from grayzone.strings import NO_VALUE

if TYPE_CHECKING:
    from grayzone.estimating.figures import MeanRatings, WinRates
    from grayzone.estimating.summary import Summary
    from grayzone.estimating.tag_rates import TagRates

MEANS, LEADERBOARD, WIN_RATES, DISTRIBUTION = "Mean rating", "Leaderboard", "Win rates", "Distribution"
ALL_TAGS = "All tags"
_AHEAD, _BEHIND = "#0072B2", "#E69F00"
_MOST_CELLS = 5000
_TOO_MANY = "{:,} groups are too many to show. Choose another column."


def views_of(kind: QuestionKind, responses: Responses) -> list[str]:
    """Return the views that a kind has besides its classes' rates, the usual one first."""
    if isinstance(kind, Pair):
        has_models = any(file.pair and file.pair.model_a for file in responses.files.values())
        return [*[LEADERBOARD] * has_models, WIN_RATES, DISTRIBUTION]
    if isinstance(kind, Tags):
        return [ALL_TAGS]
    return [MEANS, DISTRIBUTION] if kind.classes else []


def findings_in(
    view: str, project: Project, summary: "Summary", by: Sequence[str], together: Sequence[str]
) -> Findings:
    from grayzone.estimating.figures import MeanRatings

    figures = summary.figures
    if summary.tags:
        return _all_tags(summary, summary.tags, by)
    if figures is None or view == DISTRIBUTION:
        return _distribution(summary, by, together)
    if isinstance(figures, MeanRatings):
        return replace(_means(project, summary, figures, by), unit=figures.unit, figure=MEANS)
    if not figures.is_ranked:
        return _of_two(figures, by)
    return _leaderboard(project, figures, by) if view == LEADERBOARD else _win_rates(figures, by)


def _all_tags(summary: "Summary", tags: "TagRates", by: Sequence[str]) -> Findings:
    """Show a line for each tag, the most common first, with a column for each group."""
    overall = class_dots(summary, ())
    if not by:
        return Findings(tags.sentence, ["Tag"], overall)
    groups, dots, places = summary.groups, [], []
    if len(groups) * len(overall) > _MOST_CELLS:
        return Findings(_TOO_MANY.format(len(groups)))
    strata = summary.estimator.groups(by).strata(len(summary.estimator.responses))
    rates = [{each.label: each for each in group.rates} for group in groups]
    everyone = name_of_all(summary)
    for dot in overall:
        dots.append(dot)
        places.append((dot.name, everyone))
        for group, own, rows in zip(groups, rates, rows_within(dot.rows, strata, len(groups)), strict=True):
            rate, name = own[dot.name], f"{dot.name}, {group.name}"
            figure = rate.figure if dot.figure or rate.corrected else None
            dots.append(Dot(name, rows, dot.color, figure, rate.corrected, are_examples=True))
            places.append((dot.name, group.name))
    axes = [dot.name for dot in overall], [everyone, *(group.name for group in groups)]
    return Findings(tags.sentence, ["Tag", "Group"], dots, places=places, axes=axes)


def _means(project: Project, summary: "Summary", figures: "MeanRatings", by: Sequence[str]) -> Findings:
    subset, over, line = summary.estimator.subset, summary.estimator.over, figures.overall
    name = name_of_all(summary)
    overall = Dot(name, np.flatnonzero(subset.mask), _AHEAD, _figure(line, "mean"), line["corrected"])
    if not by:
        return Findings(figures.sentence, [""], [overall])
    ranking = project.ranking(by, rows=subset, over=over) if figures.ranking is None else figures.ranking
    whole = project.ranking(by[0], rows=subset, over=over) if by[1:] else ranking
    return of_groups(summary, by, ranking, whole, overall)


def _distribution(summary: "Summary", by: Sequence[str], together: Sequence[str]) -> Findings:
    """Show each answer's share: in the order of the scale, and for each group in that of the means."""
    from grayzone.estimating.figures import MeanRatings

    overall, figures = class_dots(summary, together), summary.figures
    answers = overall[: len(summary.estimator.row_labels.answers.names)]
    top = max(answers, key=lambda dot: dot.figure.estimate if dot.figure else 0)
    noun = "rating" if isinstance(figures, MeanRatings) else "answer"
    sentence = (
        f"Over all, {top.words(Findings.unit)} have the {noun} {top.name}."
        if top.is_measured
        else f"The share of each {noun} is not measured yet."
    )
    if not by:
        return Findings(sentence, [noun.capitalize()], overall, figure="Share")
    groups, labels = summary.groups, summary.estimator.row_labels.labels
    if len(groups) * len(answers) > _MOST_CELLS:
        return Findings(_TOO_MANY.format(len(groups)))
    dots, places = [], []
    for group, rows in zip(groups, summary.estimator.groups(by).members().values(), strict=True):
        for at, rate in enumerate(group.rates[: len(answers)]):
            name = f"{group.name}, {noun} {rate.label}"
            dots.append(Dot(name, rows[labels[rows] == at], _AHEAD, rate.figure, group.corrected))
            places.append((group.name, rate.label))
    names = [group.name for group in groups]
    if isinstance(figures, MeanRatings):
        names = [names[at] for at in np.argsort([-line["mean"] for line in figures.means], kind="stable")]
    return Findings(
        sentence, ["Group", noun], dots, places=places, axes=(names, [dot.name for dot in answers])
    )


def _of_two(figures: "WinRates", by: Sequence[str]) -> Findings:
    """Show two models' win rates, or the first's in each group."""
    if by:
        lines = sorted(figures.rates, key=lambda line: (not line["corrected"], -line["rate"]))
        dots = [_matchup(figures, line, line["group"] or NO_VALUE) for line in lines]
        title, figure = " / ".join(map(column_title, by)), f"{figures.overall[0]['first']}’s win rate"
    else:
        lines = sorted(figures.matrix.values(), key=lambda line: -line["rate"])
        dots, title, figure = [_matchup(figures, line, line["first"]) for line in lines], "", "Win rate"
    return Findings(figures.sentence, [title], dots, unit=figures.unit, figure=figure, note=figures.left_out)


def _leaderboard(project: Project, figures: "WinRates", by: Sequence[str]) -> Findings:
    ranking = figures.ranking
    if ranking is None:  # Asking again gives the reason.
        ranking = project.ranking(by, rows=figures.estimator.subset, over=figures.estimator.over)
    lines, dots, places = ranking.to_dict("records"), [], []
    lines.sort(key=lambda line: (line.get("league", 0), not line["corrected"]))
    for line in lines:
        model, league = line.get("group_1", line["group"]), line.get("league", 1)
        apart = f" (league {league})" * ("league" in line)
        rows, color = figures.rows(model, group=line.get("group_2")), _AHEAD if league % 2 else _BEHIND
        ranks = (line["rank_low"], line["rank_high"]) if line["corrected"] else None
        figure = _figure(line, "value")
        dots.append(Dot(line["group"] + apart, rows, color, figure, line["corrected"], ranks, noun="pair"))
        places += [(model, (line["group_2"] or NO_VALUE) + apart)] if by else []
    return Findings(
        ranking.attrs["conclusion"],
        ["Model", *map(column_title, by)],
        dots,
        places=places,
        unit=figures.unit,
        figure="Beats an average opponent",
        note=figures.left_out,
    )


def _win_rates(figures: "WinRates", by: Sequence[str]) -> Findings:
    """Show each model against each other, or with groups, each two models within each group."""
    lines = figures.rates if by else list(figures.matrix.values())
    if len(lines) > _MOST_CELLS:
        return Findings("These are too many win rates to show. Search for model:NAME to see one’s.")
    names = [f"{line['first']} against {line['second']}" for line in lines]
    dots = [_matchup(figures, line, name) for line, name in zip(lines, names, strict=True)]
    if by:
        places = [(name, line["group"] or NO_VALUE) for line, name in zip(lines, names, strict=True)]
        axes = sorted(set(names)), sorted({group for _, group in places})
    else:
        places, axes = [(line["first"], line["second"]) for line in lines], (figures.standings,) * 2
    clear = sum(x["corrected"] and not x["low"] <= 0.5 <= x["high"] for x in figures.rates)
    said = f"{clear or 'None'} of the {len(figures.rates):,} matchups {'have' if clear > 1 else 'has'}"
    return Findings(
        f"{said} a clear winner."
        if any(line["corrected"] for line in lines)
        else "The win rates are not measured yet.",
        ["Matchup" if by else "Model", "Model"],
        dots,
        places=places,
        unit=figures.unit,
        axes=axes,
        note=f"How often the {'first' if by else 'line’s'} model wins, with a tie as half.",
    )


def _matchup(figures: "WinRates", line: dict[Any, Any], name: str) -> Dot:
    rows = figures.rows(line["first"], line["second"], group=line.get("group"))
    color = _AHEAD if line["rate"] >= 0.5 else _BEHIND
    return Dot(name, rows, color, _figure(line, "rate"), line["corrected"], noun="pair")


def _figure(line: dict[Any, Any], key: str) -> Estimate:
    return Estimate(line[key], line["low"], line["high"])
