"""Taking in the labels of a colleague's export."""

from collections import defaultdict, deque
from dataclasses import dataclass, replace
from pathlib import Path

from grayzone.errors import GrayzoneError
from grayzone.sources.importing import carried_label
from grayzone.sources.read import read_table
from grayzone.sources.roles import Roles, guess_roles, require_response
from grayzone.sources.table import Table
from grayzone.store.answers import Source
from grayzone.store.question import NamedLabel, Question
from grayzone.store.responses import Responses
from grayzone.strings import counted


@dataclass(frozen=True)
class ColleagueExport:
    """Labels and notes under our row numbers, and how many labels were on responses that we lack."""

    labels: list[NamedLabel]
    notes: dict[int, str]
    unmatched: int


def read_colleague_export(path: Path, responses: Responses) -> ColleagueExport:
    """Rows match by prompt and response, and repeated ones by order of occurrence."""
    table = read_table(path)
    if "gz_label" not in table.columns:
        raise GrayzoneError(f"{path} has no column gz_label. Ask for an export from Grayzone.")
    response_columns, prompt_columns = _text_columns(table, responses)
    ours: dict[tuple[str, str], deque[int]] = defaultdict(deque)
    our_texts = list(responses.texts)
    for row, (point, prompt) in enumerate(zip(responses.point_of_row, responses.prompts, strict=True)):
        ours[_content(prompt if prompt_columns else "", our_texts[point])].append(row)
    labels, notes, unmatched = [], {}, 0
    for record in table.rows:
        cells = dict(zip(table.columns, record, strict=True))
        texts = (
            next(filter(None, map(cells.get, names)), "") for names in (prompt_columns, response_columns)
        )
        rows = ours.get(_content(*texts))
        row = rows.popleft() if rows else -1
        label = carried_label(row, cells)
        if label is None or label.source == Source.BULK:
            continue
        if row < 0:
            unmatched += 1
        else:
            labels.append(replace(label, labeler=label.labeler or path.stem))
            notes[row] = cells.get("gz_note", "")
    if not labels:
        cause = "are on responses that this project lacks" if unmatched else "are all predicted or bulk"
        raise GrayzoneError(f"There is nothing to compare: the labels in {path} {cause}.")
    return ColleagueExport(labels, notes, unmatched)


def _content(prompt: str, response: str) -> tuple[str, str]:
    # A file that has passed through another system may have other line ends.
    return prompt.replace("\r\n", "\n"), response.replace("\r\n", "\n")


def _text_columns(table: Table, responses: Responses) -> tuple[list[str], list[str]]:
    """The columns that hold responses and prompts: those of our files, or else the usual names."""
    files = responses.files.values()
    guessed = guess_roles(table, Roles())
    response = [f.response_column for f in files if f.response_column in table.columns]
    prompt = [f.prompt_column for f in files if f.prompt_column and f.prompt_column in table.columns]
    if not prompt and guessed.prompt and any(f.prompt_column for f in files):
        prompt = [guessed.prompt]
    return response or [require_response(table, guessed)], prompt


@dataclass(frozen=True)
class ColleagueImport:
    """What an import brought. `adopted` labels were on rows that nobody here had read."""

    colleagues: list[str]
    labels: int
    adopted: int
    unmatched: int
    own: int
    new_classes: list[str]

    def __str__(self) -> str:
        summary = f"Read {counted(self.labels, 'label')} by {', '.join(self.colleagues)}."
        if self.adopted:
            summary += f" Took over {self.adopted:,} on rows that you had not labeled."
        if self.unmatched:
            summary += f" Left out {self.unmatched:,} on responses that this project lacks."
        if self.new_classes:
            summary += f" Added classes that you lacked: {', '.join(self.new_classes)}."
        if self.own:
            summary += f" Left out {self.own:,} that carry your own name."
        return summary


def import_colleague(
    question: Question, responses: Responses, path: Path, name: str | None, own_name: str
) -> ColleagueImport:
    export = read_colleague_export(path, responses)
    # Skip labels under our own name: the colleague started from our export. If all are under it, we
    # merely share a login name.
    labels = [label for label in export.labels if label.labeler != own_name]
    if name or not labels:
        labels = [replace(label, labeler=name or path.stem) for label in export.labels]
    new_classes = sorted({label.name for label in labels} - {each.name for each in question.classes})
    adopted = question.put_colleague_labels(labels, export.notes, f"Import labels from {path.name}")
    names = sorted({label.labeler for label in labels})
    return ColleagueImport(
        names, len(labels), adopted, export.unmatched, len(export.labels) - len(labels), new_classes
    )
