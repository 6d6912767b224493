"""Numbers as people write them: with either decimal mark, as ratings out of something, or as percents."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

_DIGITS = r"(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"
_GROUPED = (
    r"[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d*)?|(?:\.\d{3})+(?:,\d*)?|(?:[ '’\xa0\u202f]\d{3})+(?:[.,]\d*)?)"
)
_NUMBER = re.compile(rf"[+−-]?(?:{_DIGITS}|{_GROUPED}|inf|infinity)", re.ASCII | re.IGNORECASE)
_RATING = re.compile(
    rf"(?P<amount>{_NUMBER.pattern})[ \xa0\u202f]*"
    r"(?:(?:/|out of) *(?P<whole>[1-9]\d{0,8}(?:\.0)?)|(?P<percent>%)|stars?)?",
    re.ASCII | re.IGNORECASE,
)
_PLAIN = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?", re.ASCII)
_PLAIN_LINES = re.compile(rf"(?:{_PLAIN.pattern}(?:e[+-]\d+)?\n)*+", re.ASCII)
_ONE_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_TWO_POINTS = re.compile(r"\.\d{3}\.")
_SPACING = str.maketrans("−", "-", " '’\xa0\u202f")
# As numbers, 007 would be 7, and long ids would lose their last digits.
_CODE = re.compile(r"0\d+|\d{16,}")
_CODE_IN_LINES = re.compile(r"\n(?:0\d+|\d{16,})\n")
_VERSION = re.compile(r"\d+(?:\.(?:\d|[1-3]\d))?")

MarkRole = Literal["", "decimal", "thousands"]


def is_number(text: str) -> bool:
    """Return whether the text is a bare number in any notation."""
    return bool(_NUMBER.fullmatch(text.strip()))


def is_amount(text: str) -> bool:
    """Return whether the text is a number, a rating or a percent in any notation."""
    return bool(_RATING.fullmatch(text))


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def are_codes(texts: Sequence[str]) -> bool:
    """Return whether these numbers only name things, as ids such as 007 and versions such as 3.10 do."""
    lines = "\n".join(["", *texts, ""])
    if _CODE_IN_LINES.search(lines):
        return True
    # A program pads all its decimals or none, so 3.10 beside 3.9 is no decimal.
    if not any(f".{tens}0\n" in lines for tens in "123"):
        return False
    has_both = re.search(r"\n[1-9]\d*\.[1-3]0\n", lines) and re.search(r"\.\d\n", lines)
    return bool(has_both) and all(_VERSION.fullmatch(text) for text in set(texts) if is_number(text))


@dataclass(frozen=True)
class Notation:
    """How one column writes numbers. A number that needs something left open here is not read.

    Ratings and percents are put on a scale from 0 to `out_of`, which is 0 for a column that has none.
    `has_bare` says whether a number without a scale of its own is on that one too.
    """

    comma: MarkRole = ""
    dot: MarkRole = "decimal"
    out_of: float = 0
    has_bare: bool = True

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        """Return the notation that the texts show. Those that are no numbers do not count."""
        joined = "\n".join(texts)
        if not any(sign in joined for sign in ",/%fF") and not _TWO_POINTS.search(joined):
            return cls()
        found = [match for text in set(texts) if (match := _RATING.fullmatch(text))]
        amounts = [match["amount"].translate(_SPACING) for match in found]
        comma, dot = (_role(mark, amounts) for mark in ",.")
        if "decimal" not in {_shown_role(",", each) for each in amounts}:
            dot = dot or "decimal"
        marks = cls(comma, dot)
        wholes = {whole for match in found if (whole := _whole(match))}
        if not wholes:
            return marks
        read = (marks._amount(match["amount"]) for match in found if not _whole(match))
        bare = {number for number in read if number}
        are_shares = any(0 < number < 1 for number in bare) and max(bare) <= 1
        out_of = 1.0 if len(wholes) > 1 or are_shares else wholes.pop()
        # Beside percents, a bare 1 could be 1% or all.
        fits = bool(bare) and max(bare) <= out_of and not (out_of == 100 and bare == {1})
        return replace(marks, out_of=out_of, has_bare=fits)

    def are_plain(self, lines: str) -> bool:
        """Return whether `float` reads each line as this notation does."""
        return self.has_bare and self.dot == "decimal" and bool(_PLAIN_LINES.fullmatch(lines))

    def read(self, text: str) -> float | None:
        if self.has_bare and self.dot == "decimal" and _PLAIN.fullmatch(text):
            return float(text)
        if not (match := _RATING.fullmatch(text)) or (amount := self._amount(match["amount"])) is None:
            return None
        if not (whole := _whole(match)):
            return amount if self.has_bare or not amount else None
        # Rounded, so that 7% and 0.07 are one number.
        return round(amount * self.out_of / whole, 12) if self.out_of else None

    def doubt_about(self, text: str) -> str:
        """Say why a number cannot be read, and what to do."""
        match = _RATING.fullmatch(text)
        if match and self._amount(match["amount"]) is None:
            return (
                f"a {'comma' if ',' in text else 'point'}, as in {text!r}, could mark decimals or thousands. "
                "Save the numbers with a decimal point and no separators."
            )
        return f"{text!r} may be on another scale than the other numbers. Write all of them on one scale."

    def _amount(self, text: str) -> float | None:
        text = text.translate(_SPACING)
        roles = {}
        for mark, usual in ((",", self.comma), (".", self.dot)):
            # One that goes against its column's marks shows that its neighbors cannot be trusted either.
            if mark in text and len(found := {_shown_role(mark, text), usual} - {""}) != 1:
                return None
            roles[mark] = found.pop() if mark in text else ""
        return float(text.translate({ord(mark): "." * (role == "decimal") for mark, role in roles.items()}))


def _whole(match: re.Match[str]) -> float:
    return 100.0 if match["percent"] else float(match["whole"] or 0)


def _shown_role(mark: str, amount: str) -> MarkRole:
    """Return what a mark means in one number, where that number alone settles it."""
    if mark not in amount or _ONE_MARK.fullmatch(amount):
        return ""
    return "thousands" if re.search("[.,]", amount.partition(mark)[2]) else "decimal"


def _role(mark: str, amounts: Iterable[str]) -> MarkRole:
    shown = {_shown_role(mark, amount) for amount in amounts} - {""}
    return shown.pop() if len(shown) == 1 else ""
