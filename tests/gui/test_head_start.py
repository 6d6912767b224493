"""UMAP is compiled with the first launch, and only then."""

import os
from pathlib import Path

import pytest

from grayzone.gui.background.jobs import Job
from grayzone.maps.umap_cache import compile_umap, holds_code


@pytest.fixture
def head_start(app, monkeypatch):
    """The window's, with a job that runs until the test ends it."""
    own = app.window.head_start
    monkeypatch.setattr(own.job, "start", lambda *_: setattr(own.job, "running", True))
    return own


def finish(head_start, folder):
    (folder / "layouts.nbc").touch()
    head_start.job.stop()
    head_start.job.done.emit(str(folder))


def test_compiling_for_umap_layout_names_the_folder_with_the_code():
    folder = compile_umap(None)
    assert holds_code(folder)
    assert any(Path(folder).glob("layouts.*.nbi"))


@pytest.mark.parametrize("change", ["none", "emptied", "moved", "upgraded"])
def test_a_later_launch_compiles_only_if_the_code_is_gone(app, head_start, tmp_path, monkeypatch, change):
    (library := tmp_path / "pynndescent.py").touch()
    spec = type("Spec", (), {"origin": str(library)})
    monkeypatch.setattr("grayzone.maps.umap_cache.find_spec", lambda _: spec)
    app.window.warm_up()
    assert head_start.job.running
    finish(head_start, tmp_path)
    if change == "emptied":
        (tmp_path / "layouts.nbc").unlink()
    elif change == "moved":
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "other"))
    elif change == "upgraded":
        os.utime(library, (1, 1))
    app.window.warm_up()
    assert head_start.job.running == (change != "none")


def test_a_map_takes_over_once_it_reaches_umap(app, head_start):
    head_start.give_way_to(mapping := Job(app.window))
    head_start.start()
    mapping.progressed.emit("Computing the behavior map", 0, 0)
    assert head_start.job.running
    mapping.progressed.emit("Laying out the behavior map", 0, 0)
    assert not head_start.job.running
    mapping.done.emit(None)
    assert head_start.job.running


def test_closing_the_window_ends_it_and_the_next_launch_goes_on(app, head_start):
    head_start.start()
    app.window.close()
    assert not head_start.job.running
    head_start.start()
    assert head_start.job.running
