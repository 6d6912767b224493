import threading
from contextlib import ExitStack

import pytest

from grayzone.llm import throttle
from grayzone.llm.throttle import Throttle, as_they_finish


def test_work_runs_at_once_and_each_result_comes_once():
    together = threading.Barrier(8, timeout=60)

    def work(item):
        together.wait()
        return item * 2

    assert sorted(r for results in as_they_finish(work, range(32), 8) for r in results) == [*range(0, 64, 2)]
    assert list(as_they_finish(work, [], 8)) == []


def test_after_an_error_nothing_starts_but_work_under_way_is_kept():
    both, started, threads, kept = threading.Barrier(2, timeout=60), [], {}, []

    def work(item):
        started.append(item)
        threads[item] = threading.current_thread()
        both.wait()
        if item == 0:
            raise KeyError(item)
        threads[0].join()
        return item

    with pytest.raises(KeyError):
        for results in as_they_finish(work, range(10), 2):
            kept += results
    assert (sorted(started), kept) == ([0, 1], [1])


def test_nothing_starts_once_the_caller_has_left():
    left, started = threading.Event(), []

    def work(item):
        started.append(threading.current_thread())
        return item == 0 or left.wait(60)

    results = as_they_finish(work, range(10), 1)
    next(results)
    results.close()
    left.set()
    started[0].join()
    assert len(started) <= 2


def test_a_refused_burst_halves_the_limit_once_and_successes_win_it_back(monkeypatch):
    clock, gate = [0.0], Throttle()
    monkeypatch.setattr(throttle, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    with ExitStack() as burst:
        for _ in range(15):
            burst.enter_context(gate.turn())
        for _ in range(5):
            gate.back_off(3)
        assert (gate._limit, gate._resume_at) == (8, 3)
    assert gate._limit > 10
