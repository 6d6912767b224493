"""How far a grader's verdicts agree with the labels: on the rows used for tuning, and on the audits'."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.grading.debate_effect import DebateEffect, debate_effects
from grayzone.grading.opinions import Opinions, held_back_in_words
from grayzone.grading.versions import earlier_version
from grayzone.llm.conditions import ADVOCATE, OTHER
from grayzone.stats.weights import Weights
from grayzone.store.answers import Answers
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.scores import Grader, Scores
from grayzone.strings import counted
from grayzone.team.agreement import YOU, Agreement, estimate_columns

if TYPE_CHECKING:
    import pandas as pd

_FIRST_COLUMNS = ["name", "informs", "n", "missing", "agreement", "kappa"]
_NOT_COMPARABLE = "It gives numbers, or verdicts that are not named like the classes. AUROC scores those."
_NEARLY_ALL = 0.95
_HARD_CASES = "The queue serves hard cases, so only the audit's figure speaks for rows without a label."
_NO_AUDIT = "No audit row has its verdict yet, so nothing says how well it does on other rows."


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
    def of(cls, earlier: str, now: Bools, then: Bools, draws: Ints) -> "VersionChange":
        """Compare two versions.

        `now` and `then` say which rows each got right. In the sign test, rows of one draw count once.
        """
        from scipy.stats import binomtest

        gains = now.astype(int) - then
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
    overall: Agreement
    tuning: Agreement
    audit: Agreement
    disagreements: list[int]
    """The tuning rows where it differs, first those on which the grader is surest."""
    disagreeing_verdicts: list[str]
    """The class that it gave each of those."""
    change: VersionChange | None
    debate_effect: DebateEffect | None

    def __str__(self) -> str:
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
        lines.append(f"Audit, untouched: {self.audit.figures}." if self.audit.rows else _NO_AUDIT)
        lines += [str(self.change)] if self.change and self.change.rows else []
        lines += [f"It lacks a verdict on {counted(self.missing, 'labeled row')}."] if self.missing else []
        return "\n".join([*lines, *self.limits])

    @property
    def limits(self) -> list[str]:
        said = [held_back_in_words(self.held_back)] if self.held_back and self.grader.gives_verdicts else []
        if self.audit.rows and self.coverage < _NEARLY_ALL:
            said.append(
                f"The audit's figure speaks only for the {counted(self.graded, 'row')} that it graded."
            )
        return said


def grader_reports(
    responses: Responses, scores: Scores, opinions: Opinions, question: Question
) -> list[GraderReport]:
    answers, for_tuning, graders = (
        question.history.answers(),
        tuning_rows(question),
        scores.graders(question.id),
    )
    informing, audit_weights = opinions.informing(question), _audit_weights(question, answers)
    verdicts = {each.id: opinions.of(each, question).classes(answers.names) for each in graders}
    reports, clusters, labels = [], responses.conversations, np.where(answers.read, answers.labels, -1)
    effects = debate_effects(graders, verdicts, answers, clusters)
    for grader in graders:
        opinion, own = opinions.of(grader, question), verdicts[grader.id]
        against_labels = partial(
            Agreement.between, (YOU, labels), (grader.name, own), answers.names, clusters, is_grader=True
        )
        # An example that has lost its label can be drawn for an audit later.
        untouched = audit_weights.copy()
        untouched[[row for row in _example_rows(grader) if row < len(own)]] = 0
        present = own >= 0 if (own >= 0).any() else opinion.present
        tuning = against_labels(for_tuning)
        differing = tuning.compared[own[tuning.compared] != answers.labels[tuning.compared]]
        differing = differing[np.argsort(-np.nan_to_num(opinion.scores[differing]), kind="stable")]
        change = None
        if earlier := earlier_version(grader, graders):
            rows = tuning.compared[verdicts[earlier.id][tuning.compared] >= 0]
            now, then = (each[rows] == answers.labels[rows] for each in (own, verdicts[earlier.id]))
            change = VersionChange.of(earlier.name, now, then, rows if clusters is None else clusters[rows])
        reports.append(
            GraderReport(
                grader,
                grader in informing,
                int(present.sum()),
                opinions.held_back(grader, question),
                float(present.mean()),
                int((present & answers.read).sum()),
                int((~present & answers.read).sum()),
                against_labels(answers.read),
                tuning,
                against_labels(untouched),
                differing.tolist(),
                [answers.names[at] for at in own[differing]],
                change,
                effects.get(grader.id),
            )
        )
    return reports


def reports_frame(reports: Sequence[GraderReport], answers: Answers) -> "pd.DataFrame":
    import pandas as pd

    def figures(prefix: str, match: Agreement) -> dict[str, float]:
        return estimate_columns({f"{prefix}agreement": match.share, f"{prefix}kappa": match.kappa})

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
            "informs": report.informs,
            "n": report.read,
            "missing": report.missing,
        }
        tuned = report.tuning.rows if report.grader.follows_rubric else 0
        further = {"graded": report.graded, "tuned_n": tuned, "audit_n": report.audit.rows}
        return {
            **counts,
            **figures("", report.overall),
            **further,
            **figures("audit_", report.audit),
            **gains(report),
            **report.overall.rate_columns(),
            **report.audit.rate_columns("audit_"),
        }

    frame = pd.DataFrame(map(record, reports)) if reports else pd.DataFrame(columns=_FIRST_COLUMNS)
    is_biased = not answers.read.all() and any(report.tuning.rows for report in reports)
    remarks = [_HARD_CASES * is_biased, answers.trust]
    remarks += [f"{report.grader.name}: {limit}" for report in reports for limit in report.limits]
    frame.attrs["remarks"] = list(filter(None, remarks))
    return frame


def _example_rows(grader: Grader) -> list[int]:
    pinned = (each["row"] for each in grader.details.get("rubric", {}).get("examples", []))
    picked = (row for row, _ in grader.details.get("examples", []))
    return [row for row in (*pinned, *picked) if row is not None]


def _audit_weights(question: Question, answers: Answers) -> Floats:
    """Return how many rows each audit row stands for, since audits draw doubtful rows more often."""
    samples = [each.reached(answers.read) for each in question.audits.samples()]
    weights = Weights.of(samples, len(answers.labels))
    return weights.gap * weights.drawn
