"""What a rate rests on, in counts and in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from grayzone.labeling.row_labels import UNKNOWN
from grayzone.strings import NO_VALUE, counted, taken_on_trust
from grayzone.team.overview import disputes_in_words

ROWS, PROMPTS = OVER = ("rows", "prompts")

_NEARLY_ALL = 0.95
_FEWEST_TO_TRUST = 30
_MOST_GROUPS_NAMED = 3
_READ_AGAIN, _GO_ON, _AUDIT_AGAIN, _TAKE_BACK = _ADVICE = (
    " Read them again, or confirm that they still hold.",
    " Go on with the audit to label them.",
    ", so audit again",
    " If it was handed out, take the labels back. If not, audit more.",
)


def without_advice(caveat: str) -> str:
    """Return a caveat without what it asks of the analyst, for readers who cannot act on that."""
    for advice in _ADVICE:
        caveat = caveat.replace(advice, "")
    return caveat


def _tags(names: Sequence[str]) -> str:
    if len(names) > _MOST_GROUPS_NAMED:
        return counted(len(names), "tag")
    return " and ".join(f"“{name}”" for name in names)


@dataclass(frozen=True)
class Basis:
    """Counts within a subset. As text, it is what a reader of the figures must know."""

    rows: int
    unread: int
    unknown: int
    imported: int
    agreed: int
    """Imported labels that two or more labelers gave."""
    unvouched: int
    """Imported labels that one source alone gave, and that no audit asked for."""
    audited: int
    audited_by_colleagues: int
    """Audit labels that are also among the `imported`."""
    skipped: int
    """Audit rows that were passed over, or are `tied_in_audit`."""
    tied_in_audit: int
    beyond: int
    """Unread rows that no audit could draw."""
    awaited: int
    """The rows among `beyond` that an unfinished audit has drawn, such as one that was handed out."""
    outdated_answers: int
    outdated_others: int
    late_classes: tuple[str, ...]
    is_reworded: bool
    uses_labels: bool
    has_conversations: bool
    prompts: int | None
    """How many prompts there are, if the intervals are over prompts."""
    disputes: int
    ties: int
    averages_raters: bool
    sample: str = ""
    """What the rows that were sampled from a log stand for, if there are any."""
    thin_groups: tuple[str, ...] = ()
    has_uncorrected_group: bool = False
    late_tags: tuple[tuple[str, int], ...] = ()
    """Tags that are newer than the labels counted here, each with the audit labels that it has."""
    reworded_tags: tuple[str, ...] = ()
    noun: str = "response"

    @property
    def has_lagging_tags(self) -> bool:
        return bool(self.late_tags or self.reworded_tags)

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
        """Whether the figures need no warning. Colleagues' audit answers and agreed labels need none."""
        return self.corrected and not (
            self.unvouched or self.skipped or self.beyond or self.outdated or self.disputes or self.late_tags
        )

    @property
    def has_intervals(self) -> bool:
        """Whether the rates have intervals. With every row read, those of these very rows are counts."""
        return self.is_audited or (self.corrected and (self.prompts is not None or bool(self.sample)))

    @property
    def is_mostly_imported(self) -> bool:
        """Whether so many labels are imported that the other rows say nothing of the export."""
        return self.imported > _NEARLY_ALL * self.rows

    @property
    def measures_accuracy(self) -> bool:
        """Whether the accuracy is measured, which takes an audit or a hand label on every row."""
        if self.has_lagging_tags:
            return False
        if not self.unread:
            return not self.imported
        return self.is_audited and not self.is_mostly_imported

    @property
    def outdated(self) -> str:
        """A sentence on the labels that are older than the rubric, or nothing."""
        names = " and ".join(f"“{name}”" for name in self.late_classes)
        change = "the rubric changed" if self.is_reworded else f"{names} could be chosen"
        if self.outdated_answers:
            answers = counted(self.outdated_answers, "answer")
            return f"The audit has {answers} from before {change}.{_READ_AGAIN}"
        if self.outdated_others:
            rows = counted(self.outdated_others, "row")
            if self.is_audited:
                return f"The intervals allow for any answer on {rows} labeled before {change}.{_READ_AGAIN}"
            return f"{rows} had a label before {change}.{_READ_AGAIN}"
        if self.reworded_tags:
            return f"The labels of {_tags(self.reworded_tags)} are older than the definition.{_READ_AGAIN}"
        return ""

    @property
    def lateness(self) -> str:
        """A sentence on the tags that are newer than the labels, or nothing."""
        unmeasured = [name for name, audited in self.late_tags if not audited]
        begun = {name: audited for name, audited in self.late_tags if audited}
        said = []
        if unmeasured:
            labels = "the audit" if self.audited else "the labels"
            said.append(f"Not measured, being newer than {labels}: {_tags(unmeasured)}.")
        if begun:
            rows = f"{'at most ' * (len(set(begun.values())) > 1)}{max(begun.values()):,}"
            said.append(f"Only {rows} of the audit’s rows were read for {_tags(list(begun))}.")
        return " ".join(said)

    @property
    def trust(self) -> str:
        """What a reader must know of the imported labels, if there are any."""
        return taken_on_trust(self.imported, self.agreed)

    def __str__(self) -> str:
        disputed = disputes_in_words(self.disputes, self.ties, averaged=self.averages_raters)
        too_few = "That is too few to rely on." * (self.is_audited and self.audited < _FEWEST_TO_TRUST)
        said = [self._main(), too_few, self.outdated, self.lateness, disputed]
        if self.is_audited:
            said += self._limits_of_the_audit()
        if self.has_intervals and self.prompts is not None:
            said.append(
                f"The intervals take the {counted(self.prompts, 'prompt')} as a sample of those that could "
                "have been asked, with the rows of one prompt as one draw."
            )
        if self.has_intervals:
            said.append(self.sample)
        if self.imported:
            said.append(self.trust)
            if self.audited_by_colleagues:
                which = "the imported labels" if 0 < self.agreed < self.imported else "them"
                said.append(f"Colleagues gave {self.audited_by_colleagues:,} of {which} for the audit.")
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
            if self.sample:
                return f"Every {self.noun} {done}."
            return f"Every {self.noun} {done}, so these are counts rather than estimates."
        if self.is_audited:
            how = (
                "Corrected" if self.corrected and not self.has_uncorrected_group else "Only partly corrected"
            )
            return (
                f"{how} for prediction errors by {counted(self.audited, 'audit label')}, with 95% intervals."
            )
        if self.outdated_answers or self.outdated_others == self.unread:
            return "Uncorrected: nobody has checked these labels by today’s rubric, so they can be far off."
        missing = f" {self.unknown:,} {self.noun}s are still {UNKNOWN}." if self.unknown else ""
        return (
            f"Uncorrected: these count predicted labels, and can be far off until an audit is done.{missing}"
        )

    def _limits_of_the_audit(self) -> list[str]:
        said = []
        if self.tied_in_audit:
            said.append(
                f"Ties leave the audit {counted(self.tied_in_audit, 'row')} short. Until they are settled, "
                "the rates may be off, and only the intervals allow for that."
            )
        if passed_over := self.skipped - self.tied_in_audit:
            said.append(
                f"The audit skipped {counted(passed_over, 'row')}. If those were hard cases, the rates are "
                f"off, and only the intervals allow for that.{_GO_ON}"
            )
        if self.has_conversations:
            said.append("A conversation's rows count as one draw.")
        if self.awaited:
            said.append(
                f"No audit covers {counted(self.beyond, 'unread row')} yet. An unfinished one waits for "
                f"labels on {self.awaited:,} of them.{_TAKE_BACK}"
            )
        elif self.beyond:
            said.append(f"No audit covers {counted(self.beyond, 'unread row')}{_AUDIT_AGAIN}.")
        if thin := self.thin_groups:
            named = ", ".join(name or NO_VALUE for name in thin)
            which = counted(len(thin), "group") if len(thin) > _MOST_GROUPS_NAMED else named
            said.append(f"The audit has read too little of {which} for a useful interval.")
        return said
