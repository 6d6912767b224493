"""Audit what LLMs say. The names exported here are the public interface; submodules are not."""

from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    from grayzone.project.project import Project

__all__ = ["GrayzoneError", "Project"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `grayzone --help` does not wait for pandas and scikit-learn.
    if name == "Project":
        from grayzone.project.project import Project

        return Project
    raise AttributeError(f"module 'grayzone' has no attribute {name!r}")
