"""Taking in a colleague's labels and notes."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.file_names import is_same_file
from grayzone.store.answers import Source
from grayzone.store.database import Database
from grayzone.store.hand_out import HandOut, project_identity
from grayzone.store.question import Question, checked_name
from grayzone.store.responses import Responses
from grayzone.store.rubrics import Rubric
from grayzone.store.steps import NamedLabel
from grayzone.store.tally import Kind
from grayzone.strings import counted, storable
from grayzone.team.returned_file import Record, read_returned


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
    remarks: tuple[str, ...] = ()

    def __str__(self) -> str:
        summary = f"Read {counted(self.labels, 'label')} by {', '.join(self.colleagues)}."
        if self.known:
            summary += (
                f" {'All' if self.known == self.labels else f'{self.known:,}'} had been taken in before."
            )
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
    returned = read_returned(path, responses, question.title)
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
        # A hand-out lacks the examples that tell its own rows' labels.
        now = question.rubric.for_rows(list(records), responses)
        class_names, seen, remarks = _under_its_rubric(database, question, now, returned.hand_out, path)
        name = name and checked_name(name, "labeler")
        naming, remark = _naming(database, question, records, name, storable(path.stem), returned.hand_out)
        labels = {
            (labeler, row): NamedLabel(
                row, class_names.get(given, given), Source.IMPORTED, labeler, Kind.RETURNED, seen
            )
            for row, record in records.items()
            for who, (given, _) in record.answers.items()
            if (labeler := naming(who, row))
        }
        if not labels:
            raise GrayzoneError(f"There is nothing to compare: all labels in {path} came from this project.")
        before, sent = question.history.answers(), question.history.returned()
        today = {class_id: before.names[at] for class_id, at in before.ledger.places.items()}
        new = [label for key, label in labels.items() if today.get(sent.get(key, 0)) != label.name]
        _store(question, records, new, naming, path, always=returned.hand_out is None)
        adopted = int((question.history.answers().read & ~before.read).sum())
    return ColleagueImport(
        sorted({labeler for labeler, _ in labels}),
        len(labels),
        adopted,
        unmatched,
        total - len(labels),
        sorted({label.name for label in new} - set(before.names)),
        len(labels) - len(new),
        tuple(filter(None, [*returned.remarks, *remarks, remark, _unfinished(returned.hand_out, records)])),
    )


def _store(
    question: Question,
    records: dict[int, Record],
    labels: list[NamedLabel],
    naming: Callable[[str, int], str],
    path: Path,
    *,
    always: bool,
) -> None:
    """With `always`, there is a step to undo even if nothing is new, as scripts expect of an export."""
    known, cited = question.notes.by_row(), question.citations.by_author()
    notes = [
        (row, author, text)
        for row, record in records.items()
        for who, text in record.notes.items()
        if (author := naming(who, row))
        and text not in (known.get(row, {}).get(each) for each in (who, author))
    ]
    citations = [
        (row, citation, author)
        for row, record in records.items()
        for who, citation in record.citations.items()
        if (author := naming(who, row)) and cited.get((row, author)) != citation
    ]
    if labels or notes or citations or always:
        summary = f"Import labels from {storable(path.name)}"
        with question.step_with_classes(summary, {label.name for label in labels}) as (step, ids):
            step.put_labels(labels, ids)
            question.notes.put(notes, step.id)
            for each in citations:
                question.citations.put(*each, step.id)


def _naming(
    database: Database,
    question: Question,
    records: dict[int, Record],
    name: str | None,
    file_name: str,
    hand_out: HandOut | None,
) -> tuple[Callable[[str, int], str], str]:
    """Whom a name on a row stands for, and a remark. It is nobody where our own label has come back."""
    given = [(who, row, source) for row, each in records.items() for who, (_, source) in each.answers.items()]
    here, everyone = question.history.given_here(), {who for who, _, _ in given}
    own = {database.author, *([hand_out.sender] if hand_out else [])}
    if hand_out:
        # It went out with no labels, so those under a name of ours are by someone with the same login.
        own |= {who for who, _ in here} - {hand_out.recipient}
        stand_in = hand_out.recipient or file_name
        return lambda who, _: name or (stand_in if who in own else who), ""
    has_ours = any(who in own or (who, row) in here for who, row, _ in given)
    if len(everyone) == 1 and has_ours and (name or everyone == own):
        remark = (
            f"All bear the name {''.join(everyone)}, as labels here do. If any came from an export of this "
            "project, the agreement is too high: undo the import, and use a hand-out."
        )
        return lambda *_: name or file_name, remark
    fresh = [(who, source) for who, row, source in given if who not in own and (who, row) not in here]
    # An export may also pass on what a third person had sent.
    senders = {who for who, source in fresh if source == Source.HAND} or {who for who, _ in fresh}

    def naming(who: str, row: int) -> str:
        if who in own or (who, row) in here:
            return ""
        if not who:
            return name or (min(senders) if len(senders) == 1 else "") or file_name
        return name if name and who in senders else who

    return naming, ""


def _under_its_rubric(
    database: Database, question: Question, now: Rubric, hand_out: HandOut | None, path: Path
) -> tuple[dict[str, str], int | None, list[str]]:
    """Today's names for a hand-out's classes, the step that it was made at, and remarks."""
    if hand_out is None:
        return {}, None, []
    with database.reading_content():
        then = Rubric.from_json(hand_out.rubric)
    is_ours = hand_out.project == project_identity(database)
    if is_ours and hand_out.question != question.id:
        raise GrayzoneError(f"{path} was handed out for the question {then.title!r}. Switch to that one.")
    if not is_ours and then.title != now.title:
        raise GrayzoneError(f"{path} answers the question {then.title!r}, and not {now.title!r}.")
    remarks = []
    if then != now:
        # Blank lines and headings would not say what changed.
        lines = [line for line in now.diff(then) if line[2:].strip() not in ("", "Guidance:")]
        changes = [line for sign in "+-" for line in lines if line[0] == sign]
        since = f" Changed since: “{changes[0][2:].removeprefix('- ')[:80]}”." if changes else ""
        remarks.append(f"It was labeled under an older rubric.{since}")
    if not is_ours:
        return {}, None, remarks
    return question.current_names(hand_out.class_ids), hand_out.step, remarks


def _unfinished(hand_out: HandOut | None, records: dict[int, Record]) -> str:
    left = sum(not record.answers for record in records.values()) if hand_out else 0
    return f"It has no label yet on {left:,} of its {counted(len(records), 'row')}." if left else ""
