"""Each tag's rate, accuracy and examples, commonest tag first."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from grayzone.arrays import Ints, first_places
from grayzone.estimating.accuracy import Accuracy
from grayzone.estimating.chart import TOGETHER_COLOR
from grayzone.estimating.estimates import Estimator
from grayzone.estimating.units import PERCENT
from grayzone.stats.intervals import Estimate
from grayzone.store.citations import Citation
from grayzone.store.notes import as_one_text
from grayzone.store.question import Question
from grayzone.store.tags import HAS

NOT_MEASURED = "not measured"
_EXAMPLES = 3
_MOST_NAMED = 3


class Example(NamedTuple):
    """A row that a person labeled. Its note and citations are on the row, whichever tags it has."""

    row: int
    note: str
    citations: list[Citation]


def remarks_by_row(question: Question) -> dict[int, Example]:
    """Return each row that has a note or a citation, with those of all labelers."""
    notes, cited = question.notes.by_row(), question.citations.by_row()
    return {
        row: Example(
            row,
            as_one_text(notes[row]) if row in notes else "",
            list(dict.fromkeys(each for own in cited.get(row, {}).values() for each in own)),
        )
        for row in notes.keys() | cited.keys()
    }


class TagRate(NamedTuple):
    """One tag, or several that count together.

    `rows` have it: first the `read` ones, best example first, and then the others, surest first.
    """

    name: str
    definition: str
    color: str
    figure: Estimate
    is_measured: bool
    accuracy: Estimate | None
    rows: Ints
    read: int
    examples: list[Example]


@dataclass(frozen=True, eq=False)
class TagRates:
    """The `lines` of all tags, with those that are not measured last, and that of any counted `together`."""

    lines: list[TagRate]
    together: TagRate | None
    noun: str

    @classmethod
    def of(cls, estimator: Estimator, question: Question, rates: pd.DataFrame, together: list[str]) -> Self:
        """Describe the tags whose overall `rates` these are."""
        size, remarks = len(estimator.known), remarks_by_row(question)
        has_note, has_citation = np.zeros((2, size), dtype=bool)
        for row, note, citations in remarks.values():
            has_note[row], has_citation[row] = bool(note), bool(citations)
        tag_counts = np.sum([x.row_labels.answers.labels == HAS for x in estimator.parts.values()], axis=0)
        chance = np.random.default_rng(0).permutation(size)

        def line(rate: dict[Any, Any], part: Estimator) -> TagRate:
            labels, answers = part.row_labels, part.row_labels.answers
            has = (labels.labels == HAS) & part.subset.mask
            is_read = has & part.known & ~answers.ledger.disputed
            read, others = np.flatnonzero(is_read), np.flatnonzero(has & ~is_read)
            # The fewer tags a row has, the likelier its citations are about this one.
            keys = chance, ~part.audits.weights.drawn, tag_counts, ~has_note, ~has_citation
            read = read[np.lexsort([each[read] for each in keys])]
            others = others[np.argsort(-labels.confidence[others], kind="stable")]
            distinct = first_places(part.responses.point_of_row[read])
            examples = [remarks.get(x, Example(x, "", [])) for x in read[distinct[:_EXAMPLES]].tolist()]
            is_one, tag = rate["label"] in estimator.parts, answers.classes[HAS]
            is_checked = part.basis.is_audited and part.basis.measures_accuracy
            return TagRate(
                rate["label"],
                tag.definition if is_one else "",
                tag.color if is_one else TOGETHER_COLOR,
                Estimate(rate["rate"], rate["low"], rate["high"]),
                rate["corrected"],
                Accuracy(part, question).overall() if is_checked and part.basis.corrected else None,
                np.concatenate([read, others]),
                len(read),
                examples,
            )

        records, count = rates.to_dict("records"), len(estimator.parts)
        lines = [line(rate, estimator.parts[rate["label"]]) for rate in records[:count]]
        lines.sort(key=lambda each: (not each.is_measured, -each.figure.estimate))
        joint = line(records[-1], estimator.of_tags(*together)) if records[count:] else None
        return cls(lines, joint, estimator.responses.noun)

    @property
    def all_lines(self) -> list[TagRate]:
        return [*self.lines, *([self.together] if self.together else [])]

    @property
    def is_measured(self) -> bool:
        """Whether any tag is. If so, the others are shown without their guesses."""
        return self.lines[0].is_measured

    @property
    def sentence(self) -> str:
        """The commonest tag, which is called so only as far as the intervals bear that out."""
        if not self.is_measured:
            return "No tag’s rate is measured yet."
        first, *others = (each for each in self.lines if each.is_measured)
        rate = f"{PERCENT.words(first.figure)} of the {self.noun}s"
        if not first.figure.estimate:
            return f"No {self.noun} was found to have any of the tags that are measured."
        if not others:
            return f"“{first.name}” is in {rate}."
        among = "" if self.lines[-1].is_measured else " that is measured"
        if not (rivals := [each for each in others if each.figure.high >= first.figure.low]):
            return f"The most common tag{among} is “{first.name}”, in {rate}."
        named = " and ".join(f"“{each.name}”" for each in rivals)
        named = named if len(rivals) < _MOST_NAMED else f"{len(rivals)} other tags"
        return f"“{first.name}” is in {rate}, and {named} may be as common."

    def words(self, figure: Estimate, is_measured: bool) -> str:
        if is_measured:
            return PERCENT.words(figure)
        return NOT_MEASURED if self.is_measured else PERCENT.guess(figure.estimate)

    def table(self) -> pd.DataFrame:
        """Return a line in words for each tag."""
        cells = [
            [
                each.name,
                self.words(each.figure, each.is_measured),
                f"{each.read:,}",
                PERCENT.words(each.accuracy) if each.accuracy else NOT_MEASURED,
                each.definition,
            ]
            for each in self.all_lines
        ]
        table = pd.DataFrame(cells, columns=["tag", "rate", "read with it", "label accuracy", "definition"])
        return table.loc[:, ~table.isin(["", NOT_MEASURED]).all()]

    def to_json(self, *, with_text: bool) -> list[dict[str, Any]]:
        def example(each: Example) -> dict[str, Any]:
            cited = [{"turn": turn, "text": text * with_text} for turn, text in each.citations]
            return {"row": each.row, "note": each.note * with_text, "citations": cited}

        return [
            {
                "tag": each.name,
                "definition": each.definition,
                "rate": each.figure.estimate,
                "low": each.figure.low,
                "high": each.figure.high,
                "corrected": each.is_measured,
                "read": each.read,
                "accuracy": each.accuracy and asdict(each.accuracy),
                "examples": list(map(example, each.examples)),
            }
            for each in self.all_lines
        ]
