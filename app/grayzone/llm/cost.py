"""Telling the user what would be sent, and where."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from grayzone.llm.address import describe_destination, find_key, is_loopback
from grayzone.llm.messages import Message, rough_tokens
from grayzone.llm.prices import price_of
from grayzone.llm.settings import Llm
from grayzone.strings import counted

_STAYS_HERE = " No text leaves it."


class Size(NamedTuple):
    """The size of some requests: their number, their input tokens in all, and those of the longest."""

    requests: int
    tokens: int
    longest: int

    @classmethod
    def of(cls, messages: Sequence[Message]) -> "Size":
        tokens = rough_tokens(messages)
        return cls(1, tokens, tokens)

    @classmethod
    def together(cls, sizes: Iterable["Size"]) -> "Size":
        requests, tokens, longest = zip(cls(0, 0, 0), *sizes, strict=True)
        return cls(sum(requests), sum(tokens), max(longest))


class Usage(NamedTuple):
    """What one LLM is sent, and about how many tokens it writes."""

    llm: Llm
    size: Size
    written: int

    def times(self, scale: float) -> "Usage":
        requests, tokens, longest = self.size
        size = Size(round(requests * scale), round(tokens * scale), longest)
        return Usage(self.llm, size, round(self.written * scale))


def describe_places(usages: Sequence[Usage]) -> str:
    """Say how much text goes to each server, and to this machine."""
    places = {url: [each for each in usages if each.llm.url == url] for url in {u.llm.url: 0 for u in usages}}
    said = []
    for url, own in places.items():
        work = describe_work(url, Size.together(each.size for each in own))
        if len(places) > 1:
            names = " and ".join(dict.fromkeys(each.llm.model for each in own))
            work = f"For {names}: {work.replace(_STAYS_HERE, '')}"
        said.append(work)
    return "\n".join(said)


def describe_cost(usages: Sequence[Usage], *, batch: bool = False) -> str:
    """Say what all servers cost together. One on this machine is free, unless a model of it has a price."""
    prices = {each.llm.model: price_of(each.llm.model) for each in usages if each.llm.url}
    urls = {url for (model, url), *_ in usages if url and (not is_loopback(url) or prices[model])}
    if not (billed := [(each, prices[each.llm.model]) for each in usages if each.llm.url in urls]):
        return ""
    if unknown := dict.fromkeys(each.llm.model for each, price in billed if price is None):
        return f"For the cost in money, give the price of {', '.join(unknown)}."
    dollars = sum(x.size.tokens * price.input + x.written * price.output for x, price in billed if price)
    dollars = dollars / 1e6 / (2 if batch else 1)
    amount = f"about ${dollars:,.2f}" if dollars >= 0.005 else "less than a cent"
    return f"At {'half ' if batch else ''}your price it costs {amount}, and more if the model thinks first."


def describe_work(url: str | None, size: Size, *, unit: str = "request", with_trial: bool = True) -> str:
    work = f"{counted(size.requests, unit)} of about {size.tokens:,} input tokens in all"
    if size.requests > 1:
        work += f" (the longest about {size.longest:,})"
    if url is None:
        return f"{work}, to a model on this machine.{_STAYS_HERE} The model is downloaded if need be."
    trial = ", and one trial for each model," if with_trial else ""
    found_in = find_key(url)[1]
    key = f" The key in {found_in} goes with them." if found_in else ""
    return f"{work}{trial} will go to {describe_destination(url)}.{key}"
