"""The one estimator: means of any measure in any groups, corrected by the audits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from grayzone.arrays import Bools, Floats
from grayzone.errors import GrayzoneError
from grayzone.estimating.basis import OVER, PROMPTS, ROWS, Basis
from grayzone.estimating.groups import By, Groups
from grayzone.estimating.means import Means
from grayzone.estimating.measures import Measures, class_rates, figures_of, rate_of
from grayzone.labeling.bare_prediction import with_chance_of_none
from grayzone.labeling.row_labels import RowLabels
from grayzone.stats.intervals import Margins
from grayzone.stats.prompts import PromptSampling
from grayzone.stats.totals import FEWEST_DRAWN, Ties, estimate_totals, sum_by_group, value_range
from grayzone.stats.weights import Weights
from grayzone.store.audit_answers import AuditAnswers
from grayzone.store.frozen_guesses import FrozenGuesses
from grayzone.store.kinds import MEAN, NO, YES, Tags
from grayzone.store.question import Question
from grayzone.store.responses import Responses
from grayzone.store.samples import sample_in_words, sampled_shares
from grayzone.subsets.subset import Rows, Subset

_MOST_VALUES_NAMED = 12


@dataclass(frozen=True, eq=False)
class Estimator:
    """Prediction-powered estimates for a subset. Each row's prediction is made without that row's label.

    That is what lets audit labels train the model, and labeling go on after an audit.
    """

    row_labels: RowLabels
    audits: AuditAnswers
    responses: Responses
    subset: Subset
    over: str = ROWS
    audited_guesses: Floats | None = None
    """The held-out probabilities, frozen where audited figures were given. Each tag has its own."""
    tag_estimator: Callable[[tuple[str, ...]], "Estimator"] | None = None

    @classmethod
    def of(
        cls,
        row_labels: RowLabels,
        question: Question,
        responses: Responses,
        rows: Rows | None = None,
        over: str = ROWS,
        *,
        freeze: bool = False,
    ) -> "Estimator":
        """Make an estimator. One whose figures are shown must `freeze` its guesses, so that they stay."""
        if over not in OVER:
            raise GrayzoneError(f"Intervals are over {ROWS!r} or over {PROMPTS!r}, but got {over!r}.")
        subset = Subset.of(responses, rows)
        if not len(subset):
            raise GrayzoneError(
                f"No {subset.noun} matches {subset.query}." if subset.query else "No row is chosen."
            )
        audits = AuditAnswers.of(question, row_labels.answers)

        def of_part(own: RowLabels, own_audits: AuditAnswers) -> Estimator:
            shares = np.array(own.answers.counts) + 0.5
            live = np.where(own.held_out.any(axis=1, keepdims=True), own.held_out, shares / shares.sum())
            guesses = FrozenGuesses(question.audits).laid_over(live, own_audits, own.answers, freeze=freeze)
            return cls(own, own_audits, responses, subset, over, guesses)

        if not isinstance(row_labels.answers.kind, Tags):
            return of_part(row_labels, audits)

        @cache
        def of_tags(tags: tuple[str, ...]) -> Estimator:
            own = row_labels.of_tags(*tags)
            return of_part(own, AuditAnswers.of(question, own.answers, audits.record))

        return cls(row_labels, audits, responses, subset, over, None, of_tags)

    def of_tags(self, *tags: str) -> "Estimator":
        """Return the estimator of the yes/no question whether a row has any of these tags."""
        if self.tag_estimator is None:
            raise GrayzoneError("This question has no tags.")
        part = self.tag_estimator(tags)
        return part if part.subset is self.subset else replace(part, subset=self.subset)

    @cached_property
    def parts(self) -> dict[str, "Estimator"]:
        """Each tag's estimator by its name. Any other question is its own one part, with no name."""
        tags = self.row_labels.answers.own_classes
        return {each.name: self.of_tags(each.name) for each in tags} if self.tag_estimator else {"": self}

    def within(self, rows: Bools) -> Self:
        """Narrow the subset to these rows. They must have been picked without a look at labels."""
        return replace(self, subset=replace(self.subset, mask=self.subset.mask & rows))

    def among(self, groups: Groups) -> Self:
        """Narrow the subset to the rows of these groups."""
        return self.within(groups.strata(len(self.responses)) >= 0)

    def groups(self, by: By) -> Groups:
        return Groups.by(self.responses, by, self.subset.mask)

    @cached_property
    def known(self) -> Bools:
        """The rows whose labels are taken as true."""
        return self.row_labels.answers.read & ~self.audits.outdated

    @cached_property
    def weights(self) -> Weights:
        """The audits' weights, or those of no audit where they cannot speak for the subset."""
        is_outdated = (self.audits.outdated & self.audits.weights.drawn & self.subset.mask).any()
        return (
            Weights.of([], len(self.known)) if is_outdated or self.subset.uses_labels else self.audits.weights
        )

    @cached_property
    def ties(self) -> Ties:
        return Ties(self.responses.point_of_row, self.responses.conversations)

    @cached_property
    def guesses(self) -> Floats:
        """Each row's probabilities, made without its own label: (n_rows, n_classes)."""
        if (guesses := self.audited_guesses) is None:
            chances = np.array([each.guesses[:, 0] for each in self.parts.values()])
            return with_chance_of_none(chances.reshape(-1, len(self.known)).T)
        # No audit speaks for these, and an outdated label is still the best guess.
        if (unchecked := self.audits.outdated & (self.weights.coverage == 0)).any():
            return np.where(unchecked[:, None], self.row_labels.probabilities, guesses)
        return guesses

    @cached_property
    def basis(self) -> Basis:
        """What the figures rest on. Tags that lag behind the others are named, and spoil nothing else."""
        if not (lagging := self.lagging_tags):
            return self._own_basis
        bases = {name: self.parts[name].basis for name in lagging}
        reworded = tuple(name for name, each in bases.items() if each.outdated)
        late = {name: each.audited for name, each in bases.items() if name not in reworded}
        return replace(self.foremost.basis, late_tags=tuple(late.items()), reworded_tags=reworded)

    @cached_property
    def lagging_tags(self) -> list[str]:
        """The tags that are measured less than another, being newer than the audit or redefined since."""
        reach = {name: each._reach for name, each in self.parts.items()} if self.tag_estimator else {}
        if not (behind := {x: self.parts[x] for x, own in reach.items() if own < max(reach.values())}):
            return []
        ahead = self.parts[max(reach, key=reach.__getitem__)]
        # A tie between labelers also leaves a tag unread, but is mended otherwise.
        lacking = self.row_labels.answers.partly_read & self.subset.mask
        lacking &= ahead.weights.drawn if ahead.basis.is_audited else True
        return [name for name, x in behind.items() if x.basis.outdated or (lacking & ~x.known).any()]

    @property
    def foremost(self) -> "Estimator":
        """The estimator whose labels speak for the question: itself, or if some tags lag, another tag's."""
        return max(self.parts.values(), key=lambda each: each._reach) if self.lagging_tags else self

    @property
    def _reach(self) -> tuple[bool, int]:
        return self.basis.corrected, self.basis.audited * self.basis.is_audited

    @cached_property
    def _own_basis(self) -> Basis:
        mask, answers, drawn = self.subset.mask, self.row_labels.answers, self.audits.weights.drawn
        beyond = ~answers.read & (self.audits.weights.coverage == 0)

        def count(rows: Bools) -> int:
            return int(np.count_nonzero(rows & mask))

        return Basis(
            sample=sample_in_words(self.responses, mask),
            rows=len(self.subset),
            noun=self.responses.noun,
            unread=count(~self.known),
            unknown=count(self.row_labels.labels < 0),
            imported=count(answers.imported),
            agreed=count(answers.agreed),
            unvouched=count(answers.imported & ~answers.agreed & ~drawn),
            audited=count(drawn & answers.read),
            audited_by_colleagues=count(drawn & answers.imported),
            skipped=count(drawn & ~answers.read),
            tied_in_audit=count(drawn & answers.tied),
            beyond=count(beyond),
            awaited=int((beyond & mask & ~drawn)[self.audits.record.awaited].sum()),
            outdated_answers=count(self.audits.outdated & drawn),
            outdated_others=count(self.audits.outdated & ~drawn),
            late_classes=tuple(self.audits.late_classes),
            is_reworded=self.audits.is_reworded,
            uses_labels=self.subset.uses_labels,
            has_conversations=self.responses.conversations is not None,
            prompts=len(np.unique(self.responses.first_requests[mask])) if self.over == PROMPTS else None,
            disputes=count(answers.ledger.disputed),
            ties=count(answers.tied),
            averages_raters=answers.kind.averages_raters,
        )

    @property
    def skipped_rows(self) -> list[int]:
        """The subset's rows that an audit passed over."""
        own = self.foremost
        skipped = own.audits.weights.drawn & ~own.row_labels.answers.read & self.subset.mask
        return list(map(int, np.flatnonzero(skipped)))

    def corrected(self, groups: Groups) -> Bools:
        """Whether each group is all read, or an audit has answers in it and could reach most of it."""
        known, weights = self.known[groups.rows], self.weights.take(groups.rows)
        unread, drawn, reached = (
            np.bincount(groups.codes, each)
            for each in (~known, weights.drawn & known, weights.coverage * ~known)
        )
        honored = not (self.over == PROMPTS and self.subset.uses_labels)
        return np.asarray(((unread == 0) | ((drawn > 0) & (2 * reached > unread))) & honored)

    def means(self, groups: Groups, measures: Measures | None = None, over: str = "") -> Means:
        """Estimate each measure's mean in each group, by default that of the question's own figures.

        Until there is an audit, the means are the export's, and the intervals span all that could be.
        """
        measures, over = measures or figures_of(self.row_labels.answers), over or self.over
        if self.tag_estimator:
            return Means.of_tags(
                measures, [self._tag_means(groups, each > 0, over) for each in measures.values.T]
            )
        values, rows, codes = measures.values, groups.rows, groups.codes
        known, labels, guesses = self.known[rows], self.row_labels.labels[rows], self.guesses[rows]
        exported = (labels[:, None] == np.arange(len(values))).astype(float)
        if measures.is_worth:
            shares = self.row_labels.answers.shares[rows], self.row_labels.probabilities[rows]
            exported = np.where(self.row_labels.given[rows, None], *shares)
        if groups.mirrored is not None:
            exported, guesses = (
                np.where(groups.mirrored[:, None], x[:, ::-1], x) for x in (exported, guesses)
            )
        classes, weights, sizes = np.where(known, labels, -1), self.weights.take(rows), groups.sizes[:, None]
        ties, corrected = self.ties.take(rows), self.corrected(groups)
        totals = estimate_totals(classes, guesses, values, weights, codes, ties, observed=exported @ values)
        read = sum_by_group(exported * known[:, None], codes)
        # The classes are counted first, so that all figures agree, and rates add up to 1.
        errors = (exported - guesses) * (known * weights.correction)[:, None]
        unread = np.bincount(codes, ~known)[:, None]
        others = sum_by_group(guesses * ~known[:, None] + errors, codes).clip(0, unread)
        others *= unread / others.sum(axis=1, keepdims=True).clip(1e-12)
        counts = np.where(corrected[:, None], read + others, sum_by_group(exported, codes))
        # A row with no prediction is in no class, and where classes have values, it counts as the middle.
        bounds = value_range(values)
        blank = bounds.mean(axis=0) if measures.is_worth else bounds[0]
        means = (counts @ values + (sizes - counts.sum(axis=1, keepdims=True)) * blank) / sizes
        # The ends stay where they are, and take in the figure that is shown.
        shift = means * sizes - read @ values - totals.estimate
        reach = (totals.margins.total + np.array([shift, -shift])).clip(0)
        gaps = np.where(totals.margins.noise > 0, np.minimum(totals.margins.gaps, reach), reach)
        margins, prompts = Margins((reach - gaps) / sizes, gaps / sizes), None
        undrawn = 1 - sampled_shares(self.responses, rows, codes)
        if over == PROMPTS and self.subset.uses_labels:
            margins = Margins(margins.noise, margins.gaps + np.ptp(bounds, axis=0))
        elif over == PROMPTS or undrawn.any():
            scaled = (values - bounds[0]) / np.ptp(bounds, axis=0).clip(1e-12)
            expected = np.where(known[:, None], exported, guesses) @ scaled
            moments = (counts @ scaled / sizes).clip(0, 1), counts @ scaled**2 / sizes
            prompts = PromptSampling(expected, *moments, codes, self.responses.first_requests[rows])
            if over == ROWS:
                prompts = replace(prompts, prompts=rows, undrawn=undrawn)
        return Means(groups, measures, means.clip(*bounds), margins, corrected, prompts)

    def _tag_means(self, groups: Groups, counted: Bools, over: str) -> Means:
        """Return the rate of rows with any of the `counted` tags. The last class stands for no tag."""
        tags = [each.name for each in self.row_labels.answers.own_classes]
        if not tags:
            raise GrayzoneError("There are no rates yet, since the question has no tags.")
        if counted[-1] and counted[:-1].any():
            raise GrayzoneError("Rows with no tag cannot be counted together with a tag.")
        first, *others = tags if counted[-1] else compress(tags, counted)
        part = self.of_tags(first, *others) if others else self.parts[first]
        return part.means(groups, rate_of(part.row_labels.answers, NO if counted[-1] else YES), over)

    def rates(self, by: By = None, together: Sequence[str] = ()) -> pd.DataFrame:
        groups, measures = self.groups(by), class_rates(self.row_labels.answers, together)
        labels = {"label": measures.names * len(groups.values)}
        return self._frame(groups, labels | self.means(groups, measures).columns("rate"), len(measures.names))

    def mean_ratings(self, by: By = None, together: Sequence[str] = ()) -> pd.DataFrame:
        if self.row_labels.answers.kind.figure != MEAN:
            raise GrayzoneError(
                "Means need a question with a scale, as in “scale 1-5: How coherent is it?” "
                "If its classes are numbers, rename the question so."
            )
        groups = self.groups(by)
        figures = self.means(groups).columns("mean")
        if together:
            share = self.means(groups, rate_of(self.row_labels.answers, together)).columns("rate")
            figures |= {"rate": share["rate"], "rate_low": share["low"], "rate_high": share["high"]}
        return self._frame(groups, figures)

    def _frame(self, groups: Groups, figures: dict[str, Any], lines_each: int = 1) -> pd.DataFrame:
        names = [name for name in groups.names for _ in range(lines_each)]
        frame = pd.DataFrame({"group": names, **figures, **group_columns(groups, lines_each)})
        frame.attrs["remarks"] = self.remarks(groups)
        return frame

    def sides(self, column: str, first: str, second: str) -> Groups:
        """Return the subset's rows with either value in `column`, as groups 0 and 1."""
        if first == second:
            raise GrayzoneError(f"Choose two different values of {column} to compare, not {first!r} twice.")
        groups = self.groups(column)
        for value in (first, second):
            if value not in groups.names:
                named = ", ".join(map(repr, groups.names[:_MOST_VALUES_NAMED]))
                more = ", …" if len(groups.names) > _MOST_VALUES_NAMED else "."
                where = "" if self.subset.is_all else " in the subset"
                raise GrayzoneError(
                    f"No row{where} has {value!r} for {column}. The values are: {named}{more}"
                )
        is_first, is_second = (groups.codes == groups.names.index(value) for value in (first, second))
        either = is_first | is_second
        return Groups(groups.rows[either], is_second[either].astype(np.int64), [(first,), (second,)])

    def remarks(self, groups: Groups) -> list[str]:
        """Return which rows the figures cover, and what they rest on."""
        return list(filter(None, [str(self.subset), self.caveat(groups)]))

    def caveat(self, groups: Groups | None = None) -> str:
        """Return what a reader of the figures must know."""
        if groups is None or len(groups.values) < 2:
            return str(self.basis)
        own = self.foremost
        known = own.known[groups.rows]
        drawn = np.bincount(groups.codes, own.weights.drawn[groups.rows] & known)
        is_guess = ~own.corrected(groups)
        is_thin = is_guess | ((drawn < FEWEST_DRAWN) & (np.bincount(groups.codes, ~known) > 0))
        thin = tuple(compress(groups.names, is_thin))
        return str(replace(self.basis, thin_groups=thin, has_uncorrected_group=bool(is_guess.any())))


def group_columns(groups: Groups, repeats: int) -> dict[str, Any]:
    """Return `group_1` and `group_2` for groups that two columns make, with each value repeated."""
    values = np.array(groups.values, dtype=object).repeat(repeats, axis=0).T
    return {f"group_{at}": own for at, own in enumerate(values, 1) if len(values) > 1}
