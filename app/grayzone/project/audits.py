"""Drawing audits, and keeping the labels in step with the rubric."""

from collections.abc import Iterator
from math import inf
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import ROWS
from grayzone.estimating.groups import By, Groups, columns_of
from grayzone.labeling.row_labels import RowLabels
from grayzone.project.call_group import CallGroup, checked_count
from grayzone.project.grader_views import GraderViews
from grayzone.project.predictions import Predictions
from grayzone.stats.weights import Round
from grayzone.store.audit_answers import AuditAnswers
from grayzone.store.audits import Audit
from grayzone.store.frozen_guesses import FrozenGuesses
from grayzone.store.kinds import MEAN
from grayzone.store.responses import GivenColumn
from grayzone.subsets.subset import Rows, Subset

if TYPE_CHECKING:
    from grayzone.estimating.audit import Auditor
    from grayzone.estimating.audit_plan import AuditPlan
    from grayzone.estimating.estimates import Estimator


class Auditing(CallGroup):
    def audit_plan(self, *, by: By = None, rows: Rows | None = None, over: str = ROWS) -> "AuditPlan":
        """Return what an audit should buy: `margin(count)` for a size, and `count(margin)` for a margin."""
        from grayzone.estimating.audit import audit_groups
        from grayzone.estimating.audit_plan import AuditPlan

        estimator = self.estimator(self.rows_to_audit() if rows is None else rows, over)
        return AuditPlan.of(estimator, audit_groups(estimator, by))

    def audit(
        self, count: int, *, by: By = None, rows: Rows | None = None, seed: int | None = None
    ) -> list[int]:
        """Draw one round of the unread rows: evenly over the groups of `by`, or where intervals are widest.

        Label the rows in the order given, without a look at their predictions; you may stop at any one.
        After `add_files`, `rows` defaults to those that no audit covers.
        """
        subset, count = self._auditable(rows), checked_count(count)
        if not len(subset):
            return []
        auditor = self.auditor(by, subset, self._group(Predictions).row_labels_to_draw(subset.mask))
        drawn = auditor.next_round(count, np.random.default_rng(seed), np.zeros(0, dtype=int))
        if len(drawn.rows):
            with self._contents.database.transaction():
                self._question.audits.add_round(
                    self._start(auditor.groups, by, subset, None, is_open=False), drawn
                )
        return list(map(int, drawn.rows))

    def auditing(
        self,
        by: By = None,
        *,
        margin: float | None = None,
        most: int | None = None,
        rows: Rows | None = None,
        seed: int | None = None,
    ) -> Iterator[int]:
        """Serve an audit's rows, in rounds that are each drawn by the newest model. Label each as it comes.

        It ends once half of the widest interval is at most `margin`, after `most` rows, or with the last row.
        An audit of the same rows that was left open goes on. Outdated labels are served first. If a tag is
        added or the rubric changes on the way, the rows concerned come again, and do not count toward `most`.
        After `add_files`, `rows` defaults to those that no audit covers, and the margin is theirs.
        """
        if margin is not None and (
            isinstance(margin, bool) or not isinstance(margin, Real) or not 0 < margin < inf
        ):
            raise GrayzoneError(
                f"A margin is a number above 0, such as 0.05 for five points, but got {margin!r}."
            )
        if margin is not None and margin >= 1 and self._question.kind.figure != MEAN:
            raise GrayzoneError(
                f"A rate's margin is a fraction: for {margin:g} points, pass {margin / 100:g}."
            )
        subset = self._auditable(rows, needs_interval=margin is not None)
        groups = self.auditor(by, subset, RowLabels(self._question.history.answers())).groups
        first = self.outdated_labels() if rows is None else self.outdated_in(subset)
        limit = inf if most is None else checked_count(most)
        return self._serve(first, groups, by, subset, margin, limit, seed)

    def uncovered(self) -> Subset:
        """Return the rows that no audit covers. It covers only the groups in which it has an answer."""
        answers = self._question.history.answers()
        covered = self._question.audits.covered(answers.read | answers.partly_read)
        return Subset(~covered, chosen_as="no audit covers")

    def rows_to_audit(self) -> Subset:
        """Return what an audit draws from by default: all rows, or after an addition, the uncovered ones.

        Once those are covered too, it stays with them, so that a second run leaves earlier periods alone.
        """
        answers, audits = self._question.history.answers(), self._question.audits
        newer = ~audits.covered(answers.read | answers.partly_read, before_adding=True)
        if newer.all():
            return Subset(newer)
        uncovered, audit = self.uncovered(), self.open_audit()
        if audit and audits.draws()[-1][1] == len(newer):
            begun = self.subset_of(audit)
            if not (uncovered.mask & ~begun.mask & ~answers.read).any():
                return begun
        return (
            uncovered
            if (uncovered.mask & ~answers.read).any()
            else Subset(newer, chosen_as="were audited last")
        )

    def unfinished_audit(self) -> list[int]:
        """Return the rows that the latest audit has drawn and that still need a label, in order."""
        read = self._question.history.answers().read
        return [row for row in self._question.audits.latest_rows() if not read[row]]

    def outdated_labels(self) -> list[int]:
        """Return the rows that were labeled under an older rubric. Label them again, or confirm them."""
        return AuditAnswers.of(self._question, self._question.history.answers()).outdated_rows()

    def confirm_labels(self) -> None:
        """Declare that the labels given so far hold under the rubric as it now is."""
        self._question.confirm_labels()

    # The steps of `auditing`, which the window takes one by one.

    def estimator(self, rows: Rows | None, over: str = ROWS) -> "Estimator":
        """Return the estimator for a subset, by the newest fit. The audited figures that it gives stay."""
        from grayzone.estimating.estimates import Estimator

        row_labels = self._group(Predictions).row_labels()
        return Estimator.of(row_labels, self._question, self._contents.responses, rows, over, freeze=True)

    def auditor(self, by: By | Groups, rows: Rows | None, row_labels: RowLabels | None = None) -> "Auditor":
        """Return an audit's state. Without `row_labels`, it waits for the newest fit. Nothing is stored."""
        from grayzone.estimating.audit import Auditor, audit_groups
        from grayzone.estimating.estimates import Estimator

        row_labels = row_labels or self._group(Predictions).row_labels()
        estimator = Estimator.of(row_labels, self._question, self._contents.responses, rows)
        return Auditor(estimator, by if isinstance(by, Groups) else audit_groups(estimator, by))

    def open_audit(self) -> Audit | None:
        """Return the audit to which further rounds are to be added, if there is one."""
        latest = self._question.audits.latest()
        return latest if latest and latest.is_open else None

    def subset_of(self, audit: Audit) -> Subset:
        return Subset(self._question.audits.strata_of(audit.id) >= 0, audit.query)

    def outdated_in(self, subset: Subset) -> list[int]:
        """Return the subset's outdated labels, which an audit serves before any new row."""
        return [row for row in self.outdated_labels() if subset.mask[row]]

    def lacking_tags(self, *, every_audit: bool = False) -> list[int]:
        """Return the latest audit's rows that were read before some tag was there. They are served again."""
        partly_read, audits = self._question.history.answers().partly_read, self._question.audits.rows()
        rows = (row for drawn in (audits if every_audit else audits[-1:]) for row in drawn)
        return [row for row in dict.fromkeys(rows) if partly_read[row]]

    def following_round(
        self, auditor: "Auditor", margin: float | None, most: float = inf, seed: int | None = None
    ) -> Round | None:
        """Draw the next round without storing it. Return None at the margin, or if no row is left."""
        from grayzone.estimating.audit import ROUND_ROWS

        if auditor.is_sharp(margin):
            return None
        drawn = self._question.audits.latest_rows() if self._resumed(auditor.groups) else []
        # Seeded by the round, so that an audit that was paused goes on as it would have.
        random = np.random.default_rng(None if seed is None else [seed, len(drawn)])
        following = auditor.next_round(int(min(ROUND_ROWS, most)), random, np.array(drawn, dtype=int), margin)
        return following if len(following.rows) else None

    def aim_audit(self, margin: float) -> None:
        """Change the margin at which the open audit ends."""
        if audit := self.open_audit():
            self._question.audits.aim_at(audit.id, margin)

    def awaited_rows(self) -> list[int]:
        """Return the rows that the latest audit still waits for, with those that were read."""
        audit = self._question.audits.latest()
        return self._question.audits.awaited(since=audit.id) if audit else []

    def add_round(self, auditor: "Auditor", by: By, margin: float | None, drawn: Round) -> None:
        """Store a round in the open audit of the auditor's groups, or in a new one."""
        audits = self._question.audits
        with self._contents.database.transaction():
            if audit := self._resumed(auditor.groups):
                audits.aim_at(key := audit.id, margin)
            else:
                key = self._start(
                    auditor.groups, by, self._auditable(auditor.estimator.subset), margin, is_open=True
                )
            audits.add_round(key, drawn)

    def close_audit(self) -> None:
        self._question.audits.close()

    def drifts(self) -> list[str]:
        """Return what is to be said after an audit about graders whose errors have changed."""
        return self._group(GraderViews).drifts()

    def freeze_guesses(self) -> None:
        """Fix the figures of the audits that nobody has looked at yet, by the newest fit."""
        question = self._question
        for answers in question.history.answers().parts.values() if question.classes else ():
            if not FrozenGuesses(question.audits).hold(AuditAnswers.of(question, answers), answers):
                _ = self.estimator(None).parts
                return

    def freeze_every_question(self) -> None:
        """Freeze the guesses under all questions' audits, before rows are added that change the model."""
        for question in self._every_question():
            if question.audits.draws():
                Auditing(self._file, self._contents, question).freeze_guesses()

    def _serve(
        self,
        rows: list[int],
        groups: Groups,
        by: By,
        subset: Subset,
        margin: float | None,
        most: float,
        seed: int | None,
    ) -> Iterator[int]:
        rows += self.unfinished_audit() if self._resumed(groups) else []
        meaning = self._question.meaning
        while rows or most > 0:
            yield from rows[: int(min(most, len(rows)))]
            if (most := most - len(rows)) < 0:
                break
            while meaning != (meaning := self._question.meaning):
                yield from self.outdated_in(subset)
            yield from self.lacking_tags() if self._resumed(groups) else ()
            if not most:
                break
            auditor = self.auditor(groups, subset, self._group(Predictions).row_labels_to_draw(subset.mask))
            if (following := self.following_round(auditor, margin, most, seed)) is None:
                break
            rows = following.rows.tolist()
            self.add_round(auditor, by, margin, following)
        if self._resumed(groups):
            self.close_audit()
            self.freeze_guesses()

    def _resumed(self, groups: Groups) -> Audit | None:
        audit, strata = self.open_audit(), groups.strata(len(self._contents.responses))
        return audit if audit and np.array_equal(self._question.audits.strata_of(audit.id), strata) else None

    def _start(self, groups: Groups, by: By, subset: Subset, margin: float | None, *, is_open: bool) -> int:
        strata = groups.strata(len(self._contents.responses))
        stored = [name for name in columns_of(by) if not isinstance(name, GivenColumn)]
        return self._question.audits.start(strata, stored, subset.query, margin, is_open=is_open)

    def _auditable(self, rows: Rows | None, *, needs_interval: bool = False) -> Subset:
        subset = self.rows_to_audit() if rows is None else Subset.of(self._contents.responses, rows)
        if subset.uses_labels and (needs_interval or self._question.audits.rows()):
            raise GrayzoneError(
                "This question’s labels chose these rows, so an audit of them would bias its rates. "
                "Choose the rows by their text or their columns."
            )
        return subset
