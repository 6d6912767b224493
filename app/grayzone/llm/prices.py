"""What each LLM costs, as the user once gave it."""

import json
import math
from contextlib import suppress
from typing import NamedTuple

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors
from grayzone.home import home


class Price(NamedTuple):
    """The price of a million tokens, in dollars."""

    input: float
    output: float


def price_of(model: str) -> Price | None:
    with suppress(LookupError, TypeError, ValueError):
        return Price(*map(float, _prices()[model]))
    return None


def remember_price(model: str, price: Price) -> None:
    if not all(0 <= each < math.inf for each in price):
        raise GrayzoneError(f"A price is a number from 0 up, but got {tuple(price)}.")
    with file_errors(f"make the folder {home()}"):
        home().mkdir(parents=True, exist_ok=True)
    with atomic_path(home() / "prices.json") as scratch:
        scratch.write_text(json.dumps({**_prices(), model: price}, indent=1), encoding="utf-8")


def _prices() -> dict[str, list[float]]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((home() / "prices.json").read_bytes()))
    return {}
