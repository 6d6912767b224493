"""The record of what a random sample of a log stands for. Its rows carry it, through exports too."""

import re

import numpy as np

from grayzone.arrays import Bools, Floats, Ints
from grayzone.store.columns import read_column
from grayzone.store.responses import Responses
from grayzone.strings import counted

SAMPLE_COLUMN, SAMPLED_FROM_COLUMN = "gz_sample", "gz_sampled_from"

_CELL = re.compile(r"([1-9]\d{0,17}) of ([1-9]\d{0,17}) rows of (.*)", re.DOTALL)
# How much of a sample may be missing, and how far the shares of two may differ for them to count as one.
_TOLERANCE = 0.01


def sample_cell(size: int, rows: int, log: str) -> str:
    return f"{size} of {rows} rows of {log}"


def sampled_shares(responses: Responses, rows: Ints, groups: Ints) -> Floats:
    """Return the share of its log that each group is a random sample of, or 1 where it is no such sample."""
    if SAMPLE_COLUMN not in responses.columns:
        return np.ones(groups.max(initial=0) + 1)
    shares = _share_of_row(responses)[rows]
    least, most = np.ones(groups.max(initial=0) + 1), np.zeros(groups.max(initial=0) + 1)
    np.minimum.at(least, groups, shares)
    np.maximum.at(most, groups, shares)
    return np.where(most <= least * (1 + _TOLERANCE), least, 1)


def sample_in_words(responses: Responses, among: Bools) -> str:
    """Return what sampled rows among these stand for."""
    if SAMPLE_COLUMN not in responses.columns:
        return ""
    column, rows = read_column(responses, SAMPLE_COLUMN), np.flatnonzero(among)
    found = [x for at in np.unique(column.text_of_row[rows]) if (x := _CELL.fullmatch(column.texts[at]))]
    if not (found := [each for each in found if int(each[1]) < int(each[2])]):
        return ""
    logs = f"the {counted(sum(int(each[2]) for each in found), 'row')} of "
    logs += found[0][3] if len(found) == 1 else f"{len(found)} logs"
    if sampled_shares(responses, rows, np.zeros_like(rows))[0] < 1:
        return f"These rows are from a random sample of {logs}, and the intervals allow for that sampling."
    if (_share_of_row(responses)[rows] == 1).all():
        return f"The sample of {logs} is not whole, so it stands for no log. Add it again, keeping repeats."
    return (
        f"Some rows are a random sample of {logs}. Only a group within one sample stands for its log, with "
        f"an interval that allows for the sampling, so group by {SAMPLE_COLUMN} or choose those rows."
    )


def _share_of_row(responses: Responses) -> Floats:
    column = read_column(responses, SAMPLE_COLUMN)
    present, shares = np.bincount(column.text_of_row), np.ones(len(column.texts))
    for at, found in enumerate(map(_CELL.fullmatch, column.texts)):
        if found and present[at] >= (1 - _TOLERANCE) * int(found[1]):
            shares[at] = min(int(found[1]) / int(found[2]), 1)
    return shares[column.text_of_row]
