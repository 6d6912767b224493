"""Finding the prompts of records that only name their task, in another list of the same document."""

from typing import Any

from grayzone.sources.logs.turns import is_conversation
from grayzone.sources.names import prompt_rank, response_claim, singular_words

JOINED = "results that name their tasks"


def with_their_tasks(records: list[Any], document: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the records with their tasks' fields, or nothing unless one list has a task for each."""
    if not _are_objects(records) or any(map(asks, records)):
        return []
    keys = [key for key in records[0] if singular_words(key)[1:][-1:] == ("id",)]
    found = []
    for tasks in (x for x in document.values() if _are_objects(x) and asks(x[0])):
        for key in keys:
            # A bare `id` is meant only by a key such as `question_id`.
            own = "id" if key not in tasks[0] and prompt_rank(singular_words(key)[0]) is not None else key
            by_id = {str(task[own]): task for task in tasks if task.get(own) is not None}
            if len(by_id) == len(tasks) and all(str(each.get(key)) in by_id for each in records):
                found.append([each | _given(by_id[str(each[key])], each) for each in records])
    return found[0] if len(found) == 1 else []


def _given(task: dict[str, Any], record: dict[str, Any]) -> dict[str, Any]:
    """Return what a task adds to a record. Its own answer is the gold one, and its id would repeat."""
    fields = ((key, x) for key, x in task.items() if key not in record and key != "id")
    return {f"reference_{key}" if response_claim(key) else key: x for key, x in fields}


def _are_objects(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(each, dict) for each in value)


def asks(record: Any) -> bool:
    """Say whether a record has its own prompt. One that is no object is a conversation."""
    return not isinstance(record, dict) or any(
        prompt_rank(key) is not None or key == "messages" or (is_conversation(x) and not response_claim(key))
        for key, x in record.items()
    )
