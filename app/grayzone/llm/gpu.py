"""What a GPU's failures mean to a user."""

from collections.abc import Iterator
from contextlib import contextmanager

from grayzone.errors import GrayzoneError, first_line


@contextmanager
def gpu_failures_named(model: str, device_type: str) -> Iterator[None]:
    """Report a GPU's `RuntimeError`, such as full memory or too old a card, as a `GrayzoneError`."""
    try:
        yield
    except RuntimeError as error:
        if device_type == "cpu":
            raise
        advice = " To use the CPU, set CUDA_VISIBLE_DEVICES to -1." if device_type == "cuda" else ""
        # The first sentence has the cause, and the rest is a table of memory pools.
        cause = first_line(error).partition(". ")[0].rstrip(".")
        raise GrayzoneError(f"{model} failed on the GPU: {cause}.{advice}") from error
