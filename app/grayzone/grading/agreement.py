"""How far a grader's verdicts agree with the labels: on the rows used for tuning, and on the audits'."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.grading.debate_effect import DebateEffect, debate_effects
from grayzone.grading.drift import FALSE_ALARMS, Drift
from grayzone.grading.figures import Figure, agreement_figures, bias_figures
from grayzone.grading.opinions import Opinions, held_back_in_words
from grayzone.grading.pair_biases import PairBiases
from grayzone.grading.ratings import Correlation
from grayzone.grading.versions import earlier_version
from grayzone.grading.yardsticks import yardstick
from grayzone.llm.conditions import ADVOCATE, OTHER
from grayzone.store.answers import Answers
from grayzone.store.audit_answers import AuditAnswers
from grayzone.store.kinds import Tags
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import Grader
from grayzone.strings import counted, older_than_the_rubric
from grayzone.subsets.pairs import longer_sides
from grayzone.team.agreement import Agreement, estimate_columns

if TYPE_CHECKING:
    import pandas as pd

_FIRST_COLUMNS = ["name", "informs", "n", "missing"]
_NOT_COMPARABLE = "It gives numbers, or verdicts that are not named like the classes. AUROC scores those."
_NO_OPINION = (
    "It has no opinion on this tag. A column has one on the tags that it names, and "
    "an LLM on those that it was asked about."
)
_NEARLY_ALL = 0.95
_HARD_CASES = "The queue serves hard cases, so only the audit's figure speaks for rows without a label."
_FLIPS = "A verdict that changes with the order counts as a tie here."
_NO_AUDIT = "No audit row has its verdict yet, so nothing says how well it does on other rows."
_OUTDATED = "Its errors are not measured, since the rubric changed after the audit."
_PAUSED = "The audit's figures are hidden until it is finished."


def tuning_rows(question: Question) -> Bools:
    """Return the rows read outside every audit, which may be shown to a grader or improve a rubric."""
    return question.audits.outside(question.history.answers().read)


@dataclass(frozen=True)
class VersionChange:
    """A rubric's version against an earlier one, on the tuning rows that both graded."""

    earlier: str
    rows: int
    mended: int
    worsened: int
    could_be_chance: bool

    @classmethod
    def of(cls, earlier: str, now: Floats, then: Floats, draws: Ints) -> "VersionChange":
        """Compare two versions.

        `now` and `then` are each one's errors on the rows. In the sign test, rows of one draw count once.
        """
        from scipy.stats import binomtest

        gains = np.sign(then - now)
        net = np.bincount(draws, gains)
        moved = int(np.count_nonzero(net))
        is_clear = moved > 0 and binomtest(int((net > 0).sum()), moved).pvalue < 0.05
        return cls(
            earlier,
            len(gains),
            int((gains > 0).sum()),
            int((gains < 0).sum()),
            bool(gains.any()) and not is_clear,
        )

    def __str__(self) -> str:
        return (
            f"Against {self.earlier} on the same {counted(self.rows, 'row')}: {self.mended:,} mended and "
            f"{self.worsened:,} made worse.{' That could be chance.' if self.could_be_chance else ''}"
        )


@dataclass(frozen=True, eq=False)
class GraderReport:
    """One grader under one question.

    `graded` counts its opinions on all rows, and `read` and `missing` the read rows that have one and that
    lack one. `held_back` counts those that the model may not use yet, and `coverage` is
    the share of all rows that have one.
    """

    grader: Grader
    informs: bool
    graded: int
    held_back: int
    coverage: float
    read: int
    missing: int
    overall: Agreement | Correlation
    tuning: Agreement | Correlation
    audit: Agreement | Correlation
    disagreements: list[int]
    """The tuning rows where it differs, first those on which the grader is surest or furthest off."""
    disagreeing_verdicts: list[str]
    """The class that it gave each of those, or nothing where its verdict changed with the order."""
    change: VersionChange | None
    debate_effect: DebateEffect | None
    biases: PairBiases | None
    tag: str = ""
    """The tag that the figures are about, as a yes/no question."""
    drift: str = ""
    """A sentence, if its errors in the newest audit differ from those in earlier ones."""
    withheld: str = ""
    """A sentence, if the audit's answers may not be counted or shown."""
    outdated: int = 0
    """How many of the read rows were labeled under an older rubric."""

    def __str__(self) -> str:
        if self.tag and not self.graded:
            return _NO_OPINION
        if not self.overall.rows:
            has_scores = self.read and not self.grader.gives_verdicts
            return (
                _NOT_COMPARABLE
                if has_scores
                else "Label some rows that it has graded, to see how far it agrees."
            )
        lines = [f"Tuning rows: {self.tuning.figures}."]
        if self.grader.follows_rubric and self.tuning.rows:
            lines[0] += " A rubric that is tuned on them looks better there than it is."
        elif self.tuning.rows:
            lines[0] += " Rows from the queue are the hard cases."
        if self.audit.rows:
            lines.append(f"Audit, untouched: {self.audit.figures}.")
        elif not self.withheld:
            lines.append(_NO_AUDIT)
        lines += [_FLIPS] if self.grader.orders else []
        lines += [str(self.change)] if self.change and self.change.rows else []
        lines += [f"It lacks a verdict on {counted(self.missing, 'labeled row')}."] if self.missing else []
        return "\n".join([*filter(None, [self.drift]), *lines, *self.limits])

    @property
    def limits(self) -> list[str]:
        said = [held_back_in_words(self.held_back)] if self.held_back and self.grader.gives_verdicts else []
        said += filter(None, [self.withheld, older_than_the_rubric(self.outdated)])
        if self.audit.rows and self.coverage < _NEARLY_ALL:
            said.append(
                f"The audit's figure speaks only for the {counted(self.graded, 'row')} that it graded."
            )
        return said


def grader_reports(
    responses: Responses, opinions: Opinions, question: Question, *, is_paused: bool = False
) -> list[GraderReport]:
    """Return a report for each grader, or for each tag and grader. A paused audit gives no figures."""
    parts = question.parts.values() or [question]
    drifts = {} if is_paused else grader_drifts(responses, opinions, question)
    reports = (report for part in parts for report in _reports(responses, opinions, part, is_paused))
    return [replace(each, drift=drifts.get((each.grader.id, each.tag), "")) for each in reports]


def grader_drifts(
    responses: Responses, opinions: Opinions, question: Question, among: Bools | None = None
) -> dict[tuple[int, str], str]:
    """Return a sentence for each grader and tag whose errors have changed in the newest audit.

    That audit counts only if it drew a row of `among`.
    """
    graders, parts, said = opinions.graders(question), question.parts, {}
    for tag, part in parts.items() if graders and len(question.audits.draws()) > 1 else ():
        audits = AuditAnswers.of(part, answers := part.history.answers())
        if not audits.samples or not (among is None or among[audits.samples[-1].rows].any()):
            continue
        weights = _audit_weights(audits) * (answers.read & ~audits.outdated)
        newest, clusters = audits.samples[-1].rows, responses.conversations
        level = FALSE_ALARMS / len(graders) / len(parts)
        for grader in graders:
            own = yardstick(opinions.of(grader, part), answers, clusters)
            if drift := Drift.of(own, _untouched(weights, grader), newest, clusters, level):
                said[grader.id, tag] = drift.words(grader.name, tag)
    return said


def _reports(
    responses: Responses, opinions: Opinions, question: Question, is_paused: bool
) -> list[GraderReport]:
    answers, for_tuning = question.history.answers(), tuning_rows(question)
    graders, informing = opinions.graders(question), opinions.informing(question)
    audits = AuditAnswers.of(question, answers)
    # As for the rates, no answer counts then: those read again need not stand for all groups.
    is_outdated = (audits.outdated & audits.weights.drawn).any()
    withheld = _OUTDATED if is_outdated else _PAUSED if is_paused else ""
    audit_weights = _audit_weights(audits) * (not withheld)
    said = {each.id: opinions.of(each, question) for each in graders}
    reports, clusters = [], responses.conversations
    effects = debate_effects(
        graders, {at: x.classes(answers.names) for at, x in said.items()}, answers, clusters
    )
    longer = longer_sides(responses) if graders and bias_figures(answers.kind) else None
    for grader in graders:
        own = yardstick(said[grader.id], answers, clusters)
        present = own.comparable if own.comparable.any() else said[grader.id].present
        tuning, change = own.against_labels(for_tuning), None
        differing, classes = own.disagreements(tuning.compared)
        flipped = bool(grader.orders) & (said[grader.id].scores[differing] == 0)
        if earlier := earlier_version(grader, graders):
            old = yardstick(said[earlier.id], answers, clusters)
            rows = tuning.compared[old.comparable[tuning.compared]]
            draws = rows if clusters is None else clusters[rows]
            change = VersionChange.of(earlier.name, own.errors(rows), old.errors(rows), draws)
        orders = [opinions.of(each, question) for each in grader.stored]
        reports.append(
            GraderReport(
                grader,
                any(each in informing for each in grader.stored),
                int(present.sum()),
                opinions.held_back(grader, question),
                float(present.mean()),
                int((present & answers.read).sum()),
                int((~present & answers.read).sum()),
                own.against_labels(answers.read),
                tuning,
                own.against_labels(_untouched(audit_weights, grader)),
                differing.tolist(),
                ["" if flips else answers.names[at] for at, flips in zip(classes, flipped, strict=True)],
                change,
                effects.get(grader.id),
                None if longer is None else PairBiases.of(orders, answers, longer),
                question.tag,
                withheld=withheld,
                outdated=int((present & audits.outdated).sum()),
            )
        )
    return reports


def reports_frame(reports: Sequence[GraderReport], answers: Answers) -> "pd.DataFrame":
    import pandas as pd

    figures, biases = agreement_figures(answers.kind), bias_figures(answers.kind)

    def rates(match: Agreement | Correlation, prefix: str = "") -> dict[str, float]:
        # A pair's sides are arbitrary, and a verdict that flips would pass for a true negative of both.
        return match.rate_columns(prefix) if isinstance(match, Agreement) and not biases else {}

    def gains(report: GraderReport) -> dict[str, object]:
        own = report.grader.condition
        effect = None if own == OTHER else report.debate_effect
        rivals = {"gain": OTHER, "gain_over_advocate": ADVOCATE}
        return {
            "gain_n": len(effect.draws) if effect and effect.gain(own, OTHER) else 0,
            **estimate_columns(
                {name: effect.gain(own, over) if effect else None for name, over in rivals.items()}
            ),
            "debate_effect": str(effect or ""),
        }

    def record(report: GraderReport) -> dict[str, object]:
        counts = {
            "name": report.grader.name,
            **({"tag": report.tag} if isinstance(answers.kind, Tags) else {}),
            "informs": report.informs,
            "n": report.read,
            "missing": report.missing,
        }
        tuned = report.tuning.rows if report.grader.follows_rubric else 0
        further = {"graded": report.graded, "tuned_n": tuned, "audit_n": report.audit.rows}
        return {
            **counts,
            **figure_columns(figures, report.overall),
            **figure_columns(biases, report.biases),
            **further,
            **figure_columns(figures, report.audit, "audit_"),
            **gains(report),
            **rates(report.overall),
            **rates(report.audit, "audit_"),
        }

    columns = [*_FIRST_COLUMNS, *(each.column for each in (*figures, *biases))]
    columns[1:1] = ["tag"] * isinstance(answers.kind, Tags)
    frame = pd.DataFrame(map(record, reports)) if reports else pd.DataFrame(columns=columns)
    is_biased = not answers.read.all() and any(report.tuning.rows for report in reports)
    remarks = [_HARD_CASES * is_biased, _FLIPS * any(each.grader.orders for each in reports), answers.trust]
    remarks += [f"{report.grader.name}: {limit}" for report in reports for limit in report.limits]
    remarks += [report.drift for report in reports]
    frame.attrs["remarks"] = list(dict.fromkeys(filter(None, remarks)))
    return frame


def figure_columns(figures: Sequence[Figure], measured: object, prefix: str = "") -> dict[str, float]:
    """Return a table's cells for the figures of a comparison, which are NaN if there is none."""
    return estimate_columns({prefix + each.column: each.of(measured) for each in figures})


def _untouched(weights: Floats, grader: Grader) -> Floats:
    """Return audit weights without the grader's examples. One that has lost its label can be drawn later."""
    pinned = (each["row"] for each in grader.details.get("rubric", {}).get("examples", []))
    picked = (row for row, _ in grader.details.get("examples", []))
    weights = weights.copy()
    weights[[row for row in (*pinned, *picked) if row is not None and row < len(weights)]] = 0
    return weights


def _audit_weights(audits: AuditAnswers) -> Floats:
    """Return how many rows each audit row stands for, since audits draw doubtful rows more often."""
    return audits.weights.gap * audits.weights.drawn
