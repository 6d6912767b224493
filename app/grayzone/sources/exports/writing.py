"""Writing labeled rows to a file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grayzone.atomic import atomic_path
from grayzone.display import displayed
from grayzone.errors import GrayzoneError
from grayzone.sources.exports.citation_columns import CITATIONS, CITED_TEXT, CITED_TURN
from grayzone.sources.exports.csv_writing import count_risky, write_csv
from grayzone.sources.exports.exported_question import QUESTION_COLUMN
from grayzone.sources.exports.formula_guard import MARK_COLUMN
from grayzone.sources.exports.labeler_columns import (
    DISPUTE_COLUMN,
    GIVEN_COLUMN,
    LABEL_PREFIX,
    NOTE_PREFIX,
    ORIGIN_COLUMN,
    OUTDATED_COLUMN,
)
from grayzone.sources.exports.several_questions import OF_ONE_QUESTION
from grayzone.sources.roles import ROLES_COLUMN
from grayzone.sources.table import Table
from grayzone.store.llm_notes import LLM_PREFIX, TAKER_PREFIX
from grayzone.store.responses import FILE_COLUMN
from grayzone.store.scores import PARTS_PREFIX, REASONING_PREFIX, SCORE_PREFIX, VERDICT_PREFIX
from grayzone.strings import counted, taken_on_trust

if TYPE_CHECKING:
    from grayzone.sources.exports.labeled_table import LabeledTable

AUDIT_COLUMNS = ("gz_audit", "gz_audit_chance", "gz_audit_weight")
HELD_OUT_PREFIX = "gz_held_out_"
_OWN_PREFIXES = (
    "gz_p_",
    HELD_OUT_PREFIX,
    SCORE_PREFIX,
    VERDICT_PREFIX,
    REASONING_PREFIX,
    PARTS_PREFIX,
    LABEL_PREFIX,
    NOTE_PREFIX,
    LLM_PREFIX + TAKER_PREFIX,
)
_OWN_COLUMNS = {
    "gz_row", FILE_COLUMN, "gz_label", "gz_source", "gz_labeler", "gz_note", "gz_confidence", "gz_x", "gz_y",
    "gz_value", "gz_debate", "gz_unfamiliar", ROLES_COLUMN, MARK_COLUMN, CITED_TURN, CITED_TEXT,
    *AUDIT_COLUMNS, DISPUTE_COLUMN, ORIGIN_COLUMN, OUTDATED_COLUMN, QUESTION_COLUMN, CITATIONS,
    GIVEN_COLUMN,
}  # fmt: skip
KINDS = {".csv": "CSV", ".xlsx": "Excel workbook", ".jsonl": "JSON Lines", ".parquet": "Parquet"}


@displayed
@dataclass(frozen=True)
class Exported:
    """What an export wrote. `guarded` counts the cells kept from running as formulas."""

    path: Path
    rows: int
    guarded: int
    imported: int = 0
    """How many of the labels were imported, rather than given here."""
    covers: str = ""
    """Which rows these are, unless they are all."""
    agreed: int = 0
    """How many of the imported labels two or more labelers gave."""

    def __str__(self) -> str:
        summary = f"Wrote {counted(self.rows, 'row')} to {self.path}. {self.covers}".strip()
        if self.guarded:
            summary += (
                f" Put an apostrophe before {counted(self.guarded, 'cell')} that a spreadsheet would run"
                " as a formula."
            )
        return f"{summary} {taken_on_trust(self.imported, self.agreed)}".strip()


def is_export_column(name: str) -> bool:
    return name in _OWN_COLUMNS or name.startswith(_OWN_PREFIXES) or bool(OF_ONE_QUESTION.fullmatch(name))


def has_export_columns(table: Table) -> bool:
    return any(map(is_export_column, table.columns))


def check_export_path(path: Path) -> Path:
    if path.suffix.lower() not in KINDS:
        raise GrayzoneError(f"Cannot write {path}: the name of an export must end in {', '.join(KINDS)}.")
    return path


def write_table(
    table: "LabeledTable", path: Path, *, exact: bool, bom: bool = False, covers: str = ""
) -> Exported:
    """Write `table` in the format of the path's suffix. `exact` turns off the formula guard of CSV."""
    suffix, guarded = check_export_path(path).suffix.lower(), 0
    with atomic_path(path) as scratch:
        if suffix == ".csv":
            guarded = _write_csv(table, scratch, exact, bom)
        elif suffix == ".xlsx":
            from grayzone.sources.exports.xlsx_writing import write_xlsx

            write_xlsx(scratch, table)
        elif suffix == ".jsonl":
            _write_jsonl(table, scratch)
        else:
            _write_parquet(table, scratch)
    imported = sum(int(each.imported[table.rows].sum()) for each in table.answers)
    agreed = sum(int(each.agreed[table.rows].sum()) for each in table.answers)
    return Exported(path, len(table.rows), guarded, imported, covers, agreed)


def _write_csv(table: "LabeledTable", path: Path, exact: bool, bom: bool) -> int:
    is_guarded = not exact and count_risky(table.columns) > 0

    def until_risky() -> Iterator[tuple[Any, ...]]:
        nonlocal is_guarded
        for record in table.records():
            if is_guarded := is_guarded or (not exact and count_risky(record) > 0):
                return
            yield record

    # Looking for a risky cell beforehand would read every row twice.
    write_csv(path, table.columns, until_risky(), guarded=False, bom=bom)
    return write_csv(path, table.columns, table.records(), guarded=True, bom=bom) if is_guarded else 0


def _write_jsonl(table: "LabeledTable", path: Path) -> None:
    columns = table.columns
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for record in table.records():
            file.write(json.dumps(dict(zip(columns, record, strict=True)), ensure_ascii=False) + "\n")


def _write_parquet(table: "LabeledTable", path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    frames = table.frames()
    first = next(frames)
    schema = pa.Schema.from_pandas(first, preserve_index=False)
    # Where pandas looks for a frame's `attrs`.
    schema = schema.with_metadata(schema.metadata | {b"PANDAS_ATTRS": json.dumps(table.question.to_attrs())})
    with path.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
        for frame in chain([first], frames):
            writer.write_table(pa.Table.from_pandas(frame, schema, preserve_index=False, nthreads=1))
