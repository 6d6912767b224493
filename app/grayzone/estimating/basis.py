"""What a rate rests on, in counts and in words."""

from dataclasses import dataclass

from grayzone.labeling.row_labels import UNKNOWN
from grayzone.strings import counted, taken_on_trust
from grayzone.team.overview import disputes_in_words

ROWS, PROMPTS = OVER = ("rows", "prompts")

_NEARLY_ALL = 0.95
_FEWEST_TO_TRUST = 30
_MOST_GROUPS_NAMED = 3


@dataclass(frozen=True)
class Basis:
    """Counts within a subset. As text, it is what a reader of the figures must know."""

    rows: int
    unread: int
    unknown: int
    imported: int
    audited: int
    audited_by_colleagues: int
    """These are among both `audited` and `imported`."""
    skipped: int
    """Audit rows that were passed over, or are `tied_in_audit`."""
    tied_in_audit: int
    beyond: int
    """Unread rows that no audit could draw."""
    outdated_answers: int
    outdated_others: int
    late_classes: tuple[str, ...]
    is_reworded: bool
    uses_labels: bool
    has_conversations: bool
    prompts: int | None
    """None unless the intervals are over prompts."""
    disputes: int
    ties: int
    thin_groups: tuple[str, ...] = ()

    @property
    def is_audited(self) -> bool:
        """Whether audit answers correct the figures for at least some of the rows."""
        return bool(self.audited and self.unread) and not (self.outdated_answers or self.uses_labels)

    @property
    def corrected(self) -> bool:
        if self.uses_labels and self.prompts is not None:
            return False
        return not self.unread or (self.is_audited and 2 * self.beyond < self.unread)

    @property
    def is_guesswork(self) -> bool:
        """Whether no audit has begun, though the model's errors could move a rate by over ten points."""
        return not (self.audited or self.uses_labels) and 10 * self.unread > self.rows

    @property
    def is_sound(self) -> bool:
        """Whether the figures need no warning. An audit that colleagues answered needs none."""
        unasked = self.imported - self.audited_by_colleagues
        return self.corrected and not (
            unasked or self.skipped or self.beyond or self.outdated or self.disputes
        )

    @property
    def has_intervals(self) -> bool:
        """With every row read, the rates of these very rows are counts."""
        return self.is_audited or (self.corrected and self.prompts is not None)

    @property
    def is_mostly_imported(self) -> bool:
        """So much so that a figure for the other rows would say nothing of the export."""
        return self.imported > _NEARLY_ALL * self.rows

    @property
    def measures_accuracy(self) -> bool:
        """Only an audit can, unless every row was read by hand. Imported labels are no measurement."""
        if not self.unread:
            return not self.imported
        return self.is_audited and not self.is_mostly_imported

    @property
    def outdated(self) -> str:
        """A sentence on the labels that are older than the rubric, or nothing."""
        names = " and ".join(f"“{name}”" for name in self.late_classes)
        change = "the rubric changed" if self.is_reworded else f"{names} could be chosen"
        remedy = "Read them again, or confirm that they still hold."
        if self.outdated_answers:
            return f"The audit has {counted(self.outdated_answers, 'answer')} from before {change}. {remedy}"
        if self.outdated_others:
            rows = counted(self.outdated_others, "row")
            if self.is_audited:
                return f"The intervals allow for any answer on {rows} labeled before {change}. {remedy}"
            return f"{rows} had a label before {change}. {remedy}"
        return ""

    def __str__(self) -> str:
        said = [self._main(), self.outdated, disputes_in_words(self.disputes, self.ties)]
        if self.is_audited:
            said += self._limits_of_the_audit()
        if self.has_intervals and self.prompts is not None:
            said.append(
                f"The intervals take the {counted(self.prompts, 'prompt')} as a sample of those that could "
                "have been asked, with the rows of one prompt as one draw."
            )
        if self.imported:
            said.append(taken_on_trust(self.imported))
            if self.audited_by_colleagues:
                said.append(f"Colleagues gave {self.audited_by_colleagues:,} of them for the audit.")
            if self.has_intervals:
                said.append("The intervals leave out their errors.")
            if self.measures_accuracy:
                said.append(
                    f"The accuracy covers only the {counted(self.rows - self.imported, 'other row')}."
                )
        return " ".join(filter(None, said))

    def _main(self) -> str:
        if self.uses_labels and not self.corrected:
            return (
                "Uncorrected, and with no interval: this question’s own labels or predictions chose these "
                "rows, so no sample speaks for them."
            )
        if not self.unread:
            done = "has a label" if self.imported else "has been read"
            return f"Every response {done}, so these are counts rather than estimates."
        if self.is_audited:
            how = "Corrected" if self.corrected else "Only partly corrected"
            return (
                f"{how} for prediction errors by {counted(self.audited, 'audit label')}, with 95% intervals."
            )
        if self.outdated_answers or self.outdated_others == self.unread:
            return "Uncorrected: nobody has checked these labels by today’s rubric, so they can be far off."
        missing = f" {self.unknown:,} responses are still {UNKNOWN}." if self.unknown else ""
        return (
            f"Uncorrected: these count predicted labels, and can be far off until an audit is done.{missing}"
        )

    def _limits_of_the_audit(self) -> list[str]:
        said = []
        if self.audited < _FEWEST_TO_TRUST:
            said.append("That is too few to rely on.")
        if self.tied_in_audit:
            said.append(
                f"Ties leave the audit {counted(self.tied_in_audit, 'row')} short. Until they are settled, "
                "the rates may be off, and only the intervals allow for that."
            )
        if passed_over := self.skipped - self.tied_in_audit:
            said.append(
                f"The audit skipped {counted(passed_over, 'row')}. If those were hard cases, the rates are "
                "off, and only the intervals allow for that. Go on with the audit to label them."
            )
        if self.has_conversations:
            said.append("A conversation's rows count as one draw.")
        if self.beyond:
            said.append(f"No audit could draw {counted(self.beyond, 'unread row')}, so audit again.")
        if thin := self.thin_groups:
            named = ", ".join(name or "(empty)" for name in thin)
            which = counted(len(thin), "group") if len(thin) > _MOST_GROUPS_NAMED else named
            said.append(f"Too few audit labels fell in {which} to narrow an interval there.")
        return said
