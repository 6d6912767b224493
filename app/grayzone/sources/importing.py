"""Importing tables into a project, with the classes, labels, notes and scores of exports."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from itertools import accumulate, count
from pathlib import Path

from grayzone.errors import GrayzoneError, checked_name, file_errors
from grayzone.file_names import is_same_file
from grayzone.sources.choices import Choices, FileReading
from grayzone.sources.column_roles import add_column_grader, set_reference
from grayzone.sources.doubts import check_has_response
from grayzone.sources.duplicates import without_repeats
from grayzone.sources.each_turn import split_turns
from grayzone.sources.exports.exported_question import asked_in, has_answers, kind_in, under_our_names
from grayzone.sources.exports.labeler_columns import left_out_labels
from grayzone.sources.exports.restoring import (
    exported_questions,
    restore_aids,
    restore_citations,
    restore_classes,
    restore_llm_notes,
    restore_scores,
    restore_verdicts,
)
from grayzone.sources.exports.several_questions import tables_by_question
from grayzone.sources.exports.writing import has_export_columns, is_export_column
from grayzone.sources.imported_cells import ImportedCells, import_labels
from grayzone.sources.input_table import Input
from grayzone.sources.limits import table_bytes
from grayzone.sources.memory import check_memory, memory_errors
from grayzone.sources.revisiting import record_stamps
from grayzone.sources.roles import (
    Roles,
    guess_roles,
    is_export,
    names_a_role,
    plain_name,
    recorded_pair,
    require_response,
)
from grayzone.sources.table import Table, distinct_names
from grayzone.store.database import Database, now
from grayzone.store.foreign_tags import check_takes_tags
from grayzone.store.identities import DEFAULT_QUESTION, title_uid
from grayzone.store.imports import Import, class_ids, record_import
from grayzone.store.kinds import CLASSES, Pair, QuestionKind, Tags
from grayzone.store.new_rows import add_responses
from grayzone.store.question import Question
from grayzone.store.questions import Questions, check_same_question, question_for, question_ids
from grayzone.store.responses import FILE_COLUMN, Responses
from grayzone.store.scores import Scores
from grayzone.store.source_files import SourceFile
from grayzone.store.turns import is_split_by_turn
from grayzone.strings import counted, storable

_QUESTION_MISSING = (
    "This export does not hold its question's rubric or choice of graders. To keep them, export as .xlsx or "
    ".parquet."
)


def exported_title(inputs: Sequence[Input]) -> str | None:
    """Return the question's title in the first export among `inputs` that names one."""
    titles = (asked_in(table).title for table in first_answers(inputs))
    return next((title for title in titles if title not in ("", DEFAULT_QUESTION)), None)


def exported_kind(inputs: Sequence[Input]) -> QuestionKind:
    return next((kind_in(table)[0] for table in first_answers(inputs)), CLASSES)


def first_answers(inputs: Sequence[Input]) -> list[Table]:
    """Return the exports among the inputs. Of one with all questions, only the first is taken."""
    tables = (next(iter(tables_by_question(given.table)), given.table) for given in inputs)
    return list(filter(has_answers, tables))


def create_project_file(
    path: Path,
    inputs: Sequence[Input],
    question: str | None,
    *,
    overwrite: bool,
    graders: Sequence[str] = (),
    reference: str | None = None,
    repeats: str | None = None,
    labeler: str | None = None,
) -> None:
    """Write a new project. `question` is a title or a preset; None takes an export's, or the default."""
    if not inputs:
        raise GrayzoneError("A project needs at least one file of responses.")
    with file_errors(f"write {path}"):
        exists = path.exists()
    if exists and any(is_same_file(path, given.table.path) for given in inputs):
        raise GrayzoneError(f"{path} is one of the input files. Choose another name for the project.")
    if exists and not overwrite:
        raise GrayzoneError(f"{path} already exists. Open it, choose another name, or ask to overwrite it.")
    if exists and path.stat().st_size:
        # Only a project is ever replaced: a damaged one may yet be rescued, and any other file is not ours.
        Database.check(path)
    with Database.create(path) as database:
        database.author = checked_name(labeler or database.author, "labeler")
        questions = Questions(database, 0)
        questions.add(exported_kind(inputs).written(DEFAULT_QUESTION) if question is None else question)
        if question is None:
            # Renamed, since `add` would take a title such as "refusal" for the preset.
            questions.rename(exported_title(inputs) or DEFAULT_QUESTION)
            inputs = [_remark_on_missing_question(given) for given in inputs]
        for details in exported_questions(first_answers(inputs))[:1]:
            if details.uid and title_uid(details.title) == title_uid(questions.current.title):
                questions.current.identities.adopt(None, details.uid)
        if title := exported_title([given for given in inputs if has_answers(given.table)]):
            # A question that is named wins over the export's, so here the two are one.
            questions.current.identities.add(None, title_uid(title))
        add_inputs(database, inputs, graders=graders, reference=reference, repeats=repeats)


def add_inputs(
    database: Database,
    inputs: Sequence[Input],
    question_title: str | None = None,
    *,
    graders: Sequence[str] = (),
    reference: str | None = None,
    repeats: str | None = None,
) -> int:
    """Append rows, with the labels, notes and scores that they carry, and return how many.

    `graders` and `reference` name columns that the question is to use from now on. For `repeats`, see
    `without_repeats`.
    """
    if doubt := next((given.doubt for given in inputs if given.doubt), None):
        raise GrayzoneError(doubt)
    inputs = [replace(given, roles=guess_roles(given.table, given.roles)) for given in inputs]
    for given in inputs:
        if not is_export(given.table):
            check_has_response(given.table, given.roles, given.choices or Choices())
        _check_opinions(given, graders)
    with memory_errors(", ".join(str(given.table.path) for given in inputs)), database.transaction():
        first = database.value("SELECT count(*) FROM responses")
        question_id = _question_to_answer(database, inputs, question_title, bool(graders or reference))
        readings = {given.table.path: _reading(given, question_id, first == 0) for given in inputs}
        present = Responses(database)
        _check_pairs(inputs, present, Question(database, question_id, first).kind)
        inputs = [_by_turn(given, first, anew=repeats == "keep" and first > 0) for given in inputs]
        _check_room(inputs)
        record_stamps(database, [given.table for given in inputs])
        if not (inputs := without_repeats(inputs, present, repeats, graders)):
            return 0
        starts = list(accumulate((len(given.table.rows) for given in inputs), initial=first))
        question = Question(database, question_id, starts[-1])
        for table in (x.table for x in inputs if has_answers(x.table) and not x.label_columns):
            check_same_question(database, question.title, asked_in(table), table.path)
            check_takes_tags(question, kind_in(table)[0], table.path)
        old_classes, old_reference = class_ids(database), question.reference
        inputs = _with_classes_restored(question, inputs, fixed=first == 0)
        cells = ImportedCells(database, present, question, inputs, graders)
        inputs = cells.inputs
        taken = list(dict.fromkeys(file.name for file in present.files.values()))
        names = distinct_names([*taken, *_file_names([given.table.path for given in inputs])])[len(taken) :]
        records = (
            record for given, name in zip(inputs, names, strict=True) for record in _records(given, name)
        )
        add_responses(database, records)
        scores = Scores(database, starts[-1])
        for given, start in zip(inputs, starts, strict=False):
            restore_scores(scores, given.table, start)
            restore_verdicts(scores, question, given.table, start)
            restore_llm_notes(scores, given.table, start)
            restore_citations(question, given.table, start, database.author)
        cells.store(starts)
        if first == 0 and (exported := exported_questions([given.table for given in inputs])):
            restore_aids(Responses(database), scores, question, exported[0])
        _restore_all_questions(database, inputs, starts)
        if graders or reference:
            grown = Responses(database)
            for name in graders:
                add_column_grader(grown, scores, question, name)
            set_reference(grown, question, reference or question.reference)
        brought: dict[str, object] = {"classes": sorted(class_ids(database) - old_classes)}
        if question.reference != old_reference:
            brought["reference"] = [question.id, question.reference, old_reference]
        at = now()
        for table, name, start in zip((given.table for given in inputs), names, starts, strict=False):
            reading, own = readings[table.path], brought if start == first else {}
            how = reading.to_json() if reading else None
            record_import(database, Import(start, first, name, table.sha256, at, how, own, table.path))
    return int(starts[-1] - first)


def _with_classes_restored(question: Question, inputs: Sequence[Input], *, fixed: bool) -> list[Input]:
    """Add the classes that exports list, and return the inputs with their labels in our names."""
    tables = (under_our_names(question, given.table) for given in inputs)
    restore_classes(question, renamed := list(tables), fixed=fixed)
    if isinstance(question.kind, Tags) and len(inputs) > 1:
        # Each export is unread for the tags that only the others brought.
        renamed = [under_our_names(question, table) for table in renamed]
    return [replace(given, table=table) for given, table in zip(inputs, renamed, strict=True)]


def _restore_all_questions(database: Database, inputs: Sequence[Input], starts: Sequence[int]) -> None:
    """Give each question in an export of all its answers. Those that the project lacks are added."""
    scores = Scores(database, starts[-1])
    for given, start in zip(inputs, starts, strict=False):
        for table in tables_by_question(given.table):
            asked, kind = asked_in(table), kind_in(table)[0]
            question, is_new = question_for(database, asked, kind, starts[-1])
            check_takes_tags(question, kind, table.path)
            (own,) = _with_classes_restored(question, [Input(table, Roles())], fixed=is_new or start == 0)
            restore_verdicts(scores, question, table, start)
            restore_citations(question, table, start, database.author)
            import_labels(question, database.author, [own], [start], [{}])
            if table.question and (is_new or start == 0):
                restore_aids(Responses(database), scores, question, table.question)


def _check_opinions(given: Input, graders: Sequence[str]) -> None:
    graded = set(map(plain_name, graders))
    for column in given.label_columns:
        if plain_name(column) in graded:
            raise GrayzoneError(f"The column {column!r} cannot be both the labels and a grader.")
    for column in given.table.copied_winners:
        if column in given.label_columns or plain_name(column) in graded:
            raise GrayzoneError(
                f"The column {column!r} of {given.table.path} seems to say which of two responses won, so it "
                "cannot be the answer for both. Import the file with a question such as “pair: Which is "
                "better?”, or give each response a row and an answer of its own."
            )


def _check_pairs(inputs: Sequence[Input], present: Responses, kind: QuestionKind) -> None:
    """Refuse a mix of pairs and single replies, since no question could be asked of both."""
    wants_pairs = present.has_pairs if present else isinstance(kind, Pair) or any(x.pair for x in inputs)
    for given in inputs:
        if bool(given.pair) != wants_pairs:
            own, ours = ("pairs", "single replies") if given.pair else ("single replies", "pairs")
            raise GrayzoneError(
                f"{given.table.path} holds {own}, which cannot share a project with {ours}. Import it into a "
                "project of its own."
            )
        if given.pair and bool(given.pair.model_a) != bool(given.pair.model_b):
            raise GrayzoneError("Choose a column for both models of a pair, or for neither.")
        if given.pair and given.choices and given.choices.each_turn:
            raise GrayzoneError("A pair is judged as a whole, so it cannot have a row for each turn.")


def _question_to_answer(
    database: Database, inputs: Sequence[Input], title: str | None, is_aided: bool
) -> int:
    """Return the id of the question that the inputs speak of. Remembered labels stay with their own."""
    questions = Questions(database, 0)
    questions.switch(title or questions.current.title, remember=False)
    current = questions.current.id
    wanted = {
        given.question or current
        for given in inputs
        if given.label_columns or has_export_columns(given.table)
    }
    wanted |= {current} if is_aided else set()
    if len(wanted) > 1:
        titles = [repr(title) for title, each in question_ids(database).items() if each in wanted]
        raise GrayzoneError(
            f"These files would answer several questions: {', '.join(titles)}. Add them one by one, or name "
            "their labels with --labels, or labels= in Python, which may be '' for none."
        )
    return wanted.pop() if wanted else current


def _reading(given: Input, question: int, is_first: bool) -> FileReading | None:
    """Return what later files are to go by. An export counts only where it starts the project."""
    if given.choices is None:
        return None
    choices = given.choices
    if has_export_columns(given.table):
        if not is_first:
            return None
        # Its rows may be turns, and then the files that follow it are conversations.
        choices = replace(choices, each_turn=is_split_by_turn(given.table.columns))
    columns = tuple(name for name in given.table.columns if not is_export_column(name))
    return FileReading(choices, given.roles, columns, given.question or question, given.table.is_split)


def _by_turn(given: Input, first: int, *, anew: bool) -> Input:
    if not (given.choices and given.choices.each_turn):
        return given
    table, roles = split_turns(given.table, given.roles, first, anew=anew and not given.in_folder)
    return replace(given, table=table, roles=roles)


def _check_room(inputs: Sequence[Input]) -> None:
    """Refuse tables that were read but cannot be stored: a cell that rows share is then copied for each."""
    needed = 0
    for given in inputs:
        table = given.table
        # Responses are stored once for each distinct text, without a copy.
        copied = (table.column(name) for name in table.columns if name != given.roles.response)
        needed += table_bytes(len(table.rows), len(table.columns)) + sum(
            sum(map(len, cells)) for cells in copied
        )
        check_memory(table.path, needed)


def _remark_on_missing_question(given: Input) -> Input:
    table = given.table
    if table.question or not first_answers([given]):
        return given
    return given.with_remarks([_QUESTION_MISSING])


def _records(given: Input, name: str) -> Iterator[tuple[SourceFile, list[str]]]:
    table, roles = given.table, given.roles
    response = require_response(table, roles)
    if taken := [c for c in (response, roles.prompt, roles.id, roles.system) if c and is_export_column(c)]:
        raise GrayzoneError(f"{taken[0]!r} is a column that Grayzone writes. Choose one of your own.")
    kept = [at for at, column in enumerate(table.columns) if not is_export_column(column)]
    # An export may join several files, and names the one that each row came from.
    origin = table.columns.index(FILE_COLUMN) if FILE_COLUMN in table.columns else None
    origins = [name if origin is None else cells[origin] or name for cells in table.rows]
    parts: dict[str, list[list[str]]] = {}
    for file, cells in zip(origins, table.rows, strict=True):
        parts.setdefault(file, []).append(cells)
    files, is_bare = {}, bool(given.pair) and not any(table.column(response))
    for file, own in parts.items():
        part = replace(table, rows=own)
        # The files in an export of pairs each record their own columns.
        recorded, pair = recorded_pair(part) if parts.keys() - {file} else (roles, None)
        used = replace(roles, response=recorded.response, prompt=recorded.prompt) if pair else roles
        source = _source_file(
            file, part, used, kept, is_part=len(parts) > 1 and not given.pair, is_bare=is_bare
        )
        files[file] = replace(source, pair=pair or given.pair)
    keeps_all = len(kept) == len(table.columns)
    rows = table.rows if keeps_all else ([cells[at] for at in kept] for cells in table.rows)
    return zip(map(files.__getitem__, origins), rows, strict=True)


def _source_file(
    name: str, table: Table, roles: Roles, kept: list[int], *, is_part: bool, is_bare: bool
) -> SourceFile:
    if is_part:
        # The files in an export need not have named their columns alike.
        filled = [table.columns[at] for at in kept if any(cells[at] for cells in table.rows)]
        still_there = Roles(*(column if column in filled else None for column in astuple(roles)))
        own = guess_roles(replace(table, columns=filled), still_there)
        roles = Roles(*(mine or usual for mine, usual in zip(astuple(own), astuple(roles), strict=True)))
    response, remarks = require_response(table, roles), tuple(table.remarks)
    position = table.columns.index(response)
    if len(table.columns) == 1 and not names_a_role(response, Roles()):
        remarks += (f"Took the first line, {response[:40]!r}, for the header.",)
    if not roles.labels:
        for each in (table, *tables_by_question(table)):
            remarks += left_out_labels(each, with_predictions=True)
    if (empty := sum(not cells[position].strip() for cells in table.rows)) and not is_bare:
        remarks += (f"Kept {counted(empty, 'row')} with an empty response.",)
    columns = tuple(table.columns[at] for at in kept)
    parts = roles.prompt, roles.id, roles.system, roles.history
    return SourceFile(name, table.path.resolve(), columns, response, *parts, remarks)


def _file_names(paths: Sequence[Path]) -> list[str]:
    """File names, with as many folders in front as it takes to tell them apart."""
    parts = [path.resolve().parts for path in paths]
    if len(set(parts)) < len(parts):
        repeated = next(path for path, own in zip(paths, parts, strict=True) if parts.count(own) > 1)
        raise GrayzoneError(f"{repeated} is given twice.")
    depth = next(depth for depth in count(1) if len({own[-depth:] for own in parts}) == len(parts))
    return [storable("/".join(own[-depth:])) for own in parts]
