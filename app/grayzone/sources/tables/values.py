"""The typed values of XLSX, Parquet and pandas, spelled as a person would have written them."""

import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

import numpy as np

from grayzone.sources.tables.documents import Number


def as_document(value: Any) -> Any:
    """The value as the JSON reader would have given it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return Number(value)
    if isinstance(value, float | np.floating):
        if math.isnan(value):
            return None
        # Whole numbers become floats beside a missing value, and long ids would get an exponent.
        whole = value.is_integer() and abs(float(value)) < 1e21
        return Number(int(Decimal(str(value))) if whole else str(value))
    if isinstance(value, Decimal):
        return Number(f"{value:f}")
    if isinstance(value, Mapping):
        return {str(key): as_document(item) for key, item in value.items()}
    if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
        return [as_document(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "backslashreplace")
    return str(value)
