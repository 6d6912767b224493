"""The one way into the core, for the window, the commands and scripts alike."""

from grayzone.project.project import Project

__all__ = ["Project"]
