"""Taking in a colleague's labels and notes."""

from dataclasses import dataclass
from pathlib import Path

from grayzone.display import displayed
from grayzone.errors import GrayzoneError, checked_name
from grayzone.file_names import is_same_file
from grayzone.store.answers import Source, class_named
from grayzone.store.database import Database
from grayzone.store.foreign_tags import ForeignTags, check_takes_tags, tags_in
from grayzone.store.kinds import Tags
from grayzone.store.meanings import Meaning
from grayzone.store.question import Question
from grayzone.store.questions import check_same_question
from grayzone.store.responses import Responses
from grayzone.store.rubrics import Rubric
from grayzone.store.steps import NamedLabel
from grayzone.store.tally import AnswerKind
from grayzone.strings import counted, storable
from grayzone.team.returned_file import Record, ReturnedFile, read_returned
from grayzone.team.senders import Senders


@displayed
@dataclass(frozen=True)
class ColleagueImport:
    """What an import brought. `adopted` labels were on rows that nobody here had read."""

    colleagues: list[str]
    labels: int
    adopted: int
    unmatched: int
    own: int
    new_classes: list[str]
    known: int = 0
    """How many of the labels had been taken in before."""
    superseded: int = 0
    """How many were left out because a later answer of the same person had been taken in."""
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        summary = f"Read {counted(self.labels, 'label')} by {', '.join(self.colleagues)}."
        if self.known:
            summary += (
                f" {'All' if self.known == self.labels else f'{self.known:,}'} had been taken in before."
            )
        if self.superseded:
            summary += f" Left out {self.superseded:,} that they have answered anew since."
        if self.adopted:
            summary += f" Took over {self.adopted:,} on rows that you had not labeled."
        if self.unmatched:
            summary += f" Left out {self.unmatched:,} on responses that this project lacks."
        if self.new_classes:
            summary += f" Added classes that you lacked: {', '.join(self.new_classes)}."
        if self.own:
            summary += f" Left out {self.own:,} that are your own."
        return " ".join([summary, *self.remarks])


def import_colleague(
    database: Database, question: Question, responses: Responses, path: Path, name: str | None
) -> ColleagueImport:
    if is_same_file(path, database.path):
        raise GrayzoneError(f"{path} is this very project.")
    returned = read_returned(path, responses, question.asked)
    check_same_question(database, question.title, returned.asked, path)
    check_takes_tags(question, returned.kind, path)
    matched = list(zip(returned.rows_among(responses), returned.records, strict=True))
    records = {row: record for row, record in matched if row >= 0}
    unmatched = sum(len(record.answers) for row, record in matched if row < 0)
    if not (total := sum(len(record.answers) for record in records.values())):
        cause = "are on responses that this project lacks" if unmatched else "are all predicted or bulk"
        cause = "are still to be given" if returned.hand_out and not unmatched else cause
        if returned.remarks and not unmatched:
            raise GrayzoneError(f"There is nothing to compare in {path}. {' '.join(returned.remarks)}")
        raise GrayzoneError(f"There is nothing to compare: the labels in {path} {cause}.")
    with database.transaction():
        name = name and checked_name(name, "labeler")
        senders = Senders(question, database.author, returned, records, name, path)
        given = {x.name for each in records.values() for x in each.answers.values()}
        ours, classes, about_tags = _in_our_names(question, returned, given)
        labels = [
            (
                returned.sender_of(who),
                NamedLabel(row, ours[x.name], Source.IMPORTED, by, AnswerKind.RETURNED, x.given_at),
            )
            for row, record in records.items()
            for who, x in record.answers.items()
            if (by := senders.labeler(who, row))
        ]
        if not labels:
            raise GrayzoneError(f"There is nothing to compare: all labels in {path} came from this project.")
        before = question.history.answers()
        new, superseded = _newer(question, returned, labels)
        # Notes have no date. They are as old as their row's answer, and no newer than the file's last.
        old = {*superseded, *_noted_since(question, [label for _, label in labels], records)}
        current = {row: record for row, record in records.items() if row not in old}
        _store(question, returned, current, new, senders, classes, path)
        after = question.history.answers()
    # A hand-out lacks the examples that tell its own rows' labels.
    changed = _rubric_change(returned, question.rubric.for_rows(list(records), responses))
    remarks = *returned.remarks, changed, *about_tags, *senders.remarks, _unfinished(returned, records)
    return ColleagueImport(
        sorted({label.labeler for _, label in labels}),
        len(labels),
        int((after.read & ~before.read & ~before.partly_read | after.partly_read & ~before.answered).sum()),
        unmatched,
        total - len(labels),
        sorted(set(after.names) - set(before.names)),
        len(labels) - len(new) - len(superseded),
        len(superseded),
        tuple(filter(None, remarks)),
    )


def _in_our_names(
    question: Question, returned: ReturnedFile, given: set[str]
) -> tuple[dict[str, str], dict[str, str], list[str]]:
    """Return our name for each of a file's answers and for each of its classes, and remarks on its tags."""
    asked = returned.asked
    if not isinstance(question.kind, Tags):
        return question.names_for(asked, given), question.names_for(asked, asked.classes), []
    tags = ForeignTags(question, asked, [*returned.tags, *tags_in(sorted(given))], returned.covered)
    listed = {
        "Its rows stay unread for what it did not ask about": tags.unknown,
        "Left out the tags that you have deleted": [name for name, ours in tags.names.items() if not ours],
    }
    remarks = [f"{what}: {', '.join(names)}." for what, names in listed.items() if names]
    return {answer: tags.answer(answer) for answer in given}, tags.names, remarks


def _newer(
    question: Question, returned: ReturnedFile, labels: list[tuple[str, NamedLabel]]
) -> tuple[list[tuple[str, NamedLabel]], list[int]]:
    """Return the labels that are news, and the row of each that its labeler has answered otherwise since."""
    history = question.history
    answers, sent, taken = history.answers(), history.returned(), set(history.senders())
    today = {class_id: answers.name_of_class(class_id) for class_id in answers.ledger.places}
    new, superseded = [], []
    for sender, label in labels:
        class_id, given_at = sent.get((label.labeler, label.row), (0, ""))
        is_same = today.get(class_id) == label.name
        # An export has only its file's date, which a second download renews.
        is_again = bool(given_at and returned.digest) and (sender, label.labeler) in taken
        if is_again or label.given_at < given_at or (is_same and label.given_at == given_at):
            superseded += [] if is_same else [label.row]
        else:
            new.append((sender, label))
    return new, superseded


def _noted_since(question: Question, labels: list[NamedLabel], records: dict[int, Record]) -> set[int]:
    """Return the rows on which a later file of the same labeler has left a note or a citation."""
    newest = {label.labeler: label.given_at for label in sorted(labels, key=lambda each: each.given_at)}
    overtaken = {
        labeler
        for (labeler, row), (_, given_at) in question.history.returned().items()
        if row in records and given_at > newest.get(labeler, given_at)
    }
    noted = {(row, author) for row, own in question.notes.by_row().items() for author in own}
    noted.update((row, author) for row, own in question.citations.by_row().items() for author in own)
    return {row for row, author in noted if author in overtaken}


def _store(
    question: Question,
    returned: ReturnedFile,
    records: dict[int, Record],
    labels: list[tuple[str, NamedLabel]],
    senders: Senders,
    ours: dict[str, str],
    path: Path,
) -> None:
    """Store what is new as one step. If nothing is, there is no step. `ours` has our names of classes."""
    known, cited = question.notes.by_row(), question.citations.by_row()
    notes = [
        (row, author, text)
        for row, record in records.items()
        for who, text in record.notes.items()
        if (author := senders.labeler(who, row))
        and text not in (known.get(row, {}).get(each) for each in (who, author))
    ]
    citations = [
        (row, {author: own})
        for row, record in records.items()
        for who, own in reversed(record.citations.items())
        if (author := senders.labeler(who, row)) and cited.get(row, {}).get(author, []) != own
    ]
    if not (labels or notes or citations):
        return
    summary, names = f"Import labels from {storable(path.name)}", {label.name for _, label in labels}
    with question.step_with_classes(summary, names) as (step, ids):
        step.put_labels((label for _, label in labels), ids)
        step.put_senders({sender: label.labeler for sender, label in labels})
        question.notes.put(notes, step.id)
        for each in citations:
            question.citations.put(*each, step.id)
        classes = question.history.classes()
        class_ids = {theirs: own.id for theirs, name in ours.items() if (own := class_named(classes, name))}
        question.identities.link(returned.asked, class_ids, step.id)
        if returned.rubric:
            today, rubrics = question.meaning, (returned.rubric, *returned.older_rubrics)
            meanings = [_meaning(each, class_ids, today, is_ours=bool(returned.hand_out)) for each in rubrics]
            # A step has one meaning, so it holds today only if all of the file's answers do.
            step.put_meaning(next((each for each in meanings if each.is_reworded_in(today)), meanings[0]))


def _meaning(rubric: Rubric, class_ids: dict[str, int], today: Meaning, *, is_ours: bool) -> Meaning:
    """Return what a colleague labeled under. Where their own project says nothing, ours counts."""
    definitions: dict[int, str] = {}
    for name, class_id in class_ids.items():
        text = rubric.classes.get(name, "")
        # Of classes that were merged since, the heir's definition counts.
        if definitions.get(class_id) != today.definitions[class_id]:
            definitions[class_id] = (
                text if text or (is_ours and name in rubric.classes) else today.definitions[class_id]
            )
    if is_ours:
        return Meaning(definitions, rubric.guidance, rubric.reference)
    return Meaning(today.definitions | definitions, rubric.guidance or today.guidance, today.reference)


def _rubric_change(returned: ReturnedFile, now: Rubric) -> str:
    """Return a remark if a hand-out's rubric is not today's."""
    if not (returned.hand_out and returned.rubric) or returned.rubric == now:
        return ""
    # Blank lines and headings would not say what changed.
    lines = [line for line in now.diff(returned.rubric) if line[2:].strip() not in ("", "Guidance:")]
    changes = [line for sign in "+-" for line in lines if line[0] == sign]
    since = f" Changed since: “{changes[0][2:].removeprefix('- ')[:80]}”." if changes else ""
    return f"It was labeled under an older rubric.{since}"


def _unfinished(returned: ReturnedFile, records: dict[int, Record]) -> str:
    left = sum(not record.answers for record in records.values()) if returned.hand_out else 0
    return f"It has no label yet on {left:,} of its {counted(len(records), 'row')}." if left else ""
