"""Telling the user what would be sent, and where."""

from grayzone.llm.address import describe_destination, find_key
from grayzone.strings import counted


def describe_work(
    url: str | None, count: int, tokens: int, *, unit: str = "request", with_trial: bool = True
) -> str:
    size = f"{counted(count, unit)} of about {tokens:,} input tokens in all"
    if url is None:
        return f"{size}, to a model on this machine. No text leaves it. The model is downloaded if need be."
    trial = ", and one trial for each model," if with_trial else ""
    found_in = find_key(url)[1]
    key = f" The key in {found_in} goes with them." if found_in else ""
    return f"{size}{trial} will go to {describe_destination(url)}.{key}"
