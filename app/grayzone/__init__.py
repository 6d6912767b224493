"""Audit what LLMs say. The public interface is what docs/scripting.md lists."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from grayzone.errors import GrayzoneError

if TYPE_CHECKING:
    from grayzone.generating.generate import generate
    from grayzone.labeling.applying.saved_model import load_model
    from grayzone.labeling.simulation.simulate import simulate
    from grayzone.project import Project
    from grayzone.project.files import auroc

__all__ = ["GrayzoneError", "Project", "auroc", "generate", "load_model", "simulate"]

_HOMES = {
    "Project": "project",
    "auroc": "project.files",
    "generate": "generating.generate",
    "load_model": "labeling.applying.saved_model",
    "simulate": "labeling.simulation.simulate",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `grayzone --help` does not wait for pandas and scikit-learn.
    if name in _HOMES:
        return getattr(import_module(f"grayzone.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'grayzone' has no attribute {name!r}")
