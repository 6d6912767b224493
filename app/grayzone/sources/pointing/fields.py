"""The other columns of a row that a pointer makes."""

from typing import Any

from grayzone.sources.names import singular_words
from grayzone.sources.pointing.outline import is_keyed
from grayzone.sources.pointing.paths import Place
from grayzone.sources.pointing.threads import Thread

# A larger object beside the records is the run's settings, which would fill every row.
_MOST_FIELDS_BESIDE = 20
_EXCHANGE = (("input",), ("output",), ("request",), ("response",))


class RowFields:
    """Gathers rows' fields, and looks through an object that lies around many rows only once."""

    def __init__(self) -> None:
        self._beside: dict[int, tuple[object, dict[str, Any]]] = {}

    def of(self, record: Place, near: Place, used: list[Place]) -> dict[str, Any]:
        """Return the record's fields, and the plain ones of the objects around `near`, but for the `used`."""
        fields: dict[str, Any] = {}
        inner = None
        # The innermost item of a list that holds the response, as a choice does.
        items = (x for x in near.outward() if x is record or (x is not near and isinstance(x.key, int)))
        for place in next(items).outward():
            if isinstance(place.value, dict):
                own = _without(place.value if place is record else self._plain(place.value), place, used)
                for key, value in own.items():
                    # What an outer step took and gave would pass for the record's own request and reply.
                    is_outer = isinstance(fields.get(key), dict) and singular_words(key) in _EXCHANGE
                    if (not inner or key != inner.key) and not is_outer:
                        fields[f"{_name(place)}.{key}" if key in fields else key] = value
            inner = place
        return fields

    def of_message(self, thread: Thread) -> dict[str, Any]:
        """Return the plain fields of a branch's response, such as its rank among the alternatives."""
        own = _without(thread.last.value, thread.last, thread.used)
        return {key: value for key, value in own.items() if _is_plain(value)}

    def _plain(self, fields: dict[str, Any]) -> dict[str, Any]:
        if id(fields) not in self._beside:
            # The object is kept, so that no other gets its id.
            plain = {} if is_keyed(fields) else {key: x for key, x in fields.items() if _is_plain(x)}
            self._beside[id(fields)] = fields, plain
        return self._beside[id(fields)][1]


def _without(fields: dict[str, Any], place: Place, used: list[Place]) -> dict[str, Any]:
    """Return the fields of the object at `place`, less those that were read, however deep they lie."""
    for each in used:
        keys = []
        while each.around and each.value is not place.value:
            keys.append(each.key)
            each = each.around
        if keys and each.value is place.value:
            fields = _removed(fields, keys[::-1])
    return fields


def _removed(fields: dict[str, Any], keys: list[Any]) -> dict[str, Any]:
    rest = dict(fields)
    if len(keys) == 1:
        rest.pop(keys[0], None)
    elif isinstance(inner := fields.get(keys[0]), dict):
        rest[keys[0]] = _removed(inner, keys[1:])
        if not rest[keys[0]]:
            del rest[keys[0]]
    return rest


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict):
        are_nested = (isinstance(each, list | dict) for each in value.values())
        return len(value) <= _MOST_FIELDS_BESIDE and not any(are_nested)
    return not isinstance(value, list)


def _name(place: Place) -> str:
    return next((each.key for each in place.outward() if each.key and isinstance(each.key, str)), "file")
