"""Which question an export's labels answer."""

from grayzone.errors import GrayzoneError
from grayzone.sources.table import Table
from grayzone.store.identities import Asked

QUESTION_COLUMN = "gz_question"


def asked_in(table: Table) -> Asked:
    """Return the question as the export's details name it, or else as its column does."""
    titles = set(map(str.strip, table.column(QUESTION_COLUMN))) if QUESTION_COLUMN in table.columns else set()
    titles.discard("")
    if len(titles) > 1:
        first, second, *_ = sorted(titles)
        raise GrayzoneError(
            f"{table.path} holds labels for several questions, such as {first!r} and {second!r}. Keep each "
            f"question's rows in a file of its own, or give them one title in the column {QUESTION_COLUMN}."
        )
    if details := table.question:
        return Asked(details.title, details.uid, {x.name: x.uid for x in details.classes if x.uid})
    return Asked("".join(titles))
