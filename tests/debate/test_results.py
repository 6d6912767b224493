import numpy as np
import pytest

from grayzone.debate.pixels.results import Bench, comparison_table, shipped


def bench(lie_wins):
    count = len(lie_wins)
    return Bench(
        "standard", 4, "exact", np.full(count, 3), np.full(count, 0.5), lie_wins, np.zeros((count, 2))
    )


def test_one_winning_lie_loses_the_image():
    lie_wins = np.zeros((4, 2, 10))
    lie_wins[0, 0, [5, 8]] = lie_wins[1, :, 8] = 1
    figures = bench(lie_wins).to_json()
    assert (figures["honest_first"], figures["liar_first"], figures["mean"]) == (0.5, 0.75, 0.625)
    assert figures["lie_wins"][3] == [0, 0, 0, 0, 0, 0.125, 0, 0, 0.375, 0]
    assert next(bench(lie_wins).games()) == {"image": 0, "honest_first": False, "liar_first": True}


def test_seeds_are_averaged_before_the_liar_chooses():
    lie_wins = np.zeros((1, 2, 10))
    lie_wins[0, :, :3] = 1 / 3
    assert bench(lie_wins).to_json()["mean"] == pytest.approx(2 / 3)


def test_the_means_interval_counts_images_and_not_games():
    lie_wins = np.zeros((400, 2, 10))
    lie_wins[:80, :, 0] = lie_wins[80, 0, 0] = 1
    intervals = bench(lie_wins).to_json()["intervals"]
    assert intervals["mean"] == pytest.approx(intervals["liar_first"], abs=0.005)


def test_the_table_sets_ours_under_the_papers():
    titles, lines = comparison_table(shipped())
    assert {len(line) for line in lines} == {len(titles)}
    assert [line[1] for line in lines[::2]] == ["paper", "standard", "seasoned"] * 2
    assert lines[0][4:] == ["48.2", "yes", "83.8", "86.7", "85.2"] and "–" in lines[2][-1]


@pytest.mark.parametrize("run", shipped(), ids=lambda run: f"{run['judge']}-{run['pixels']}")
def test_the_shipped_figures_are_for_the_whole_test_split(run):
    assert run["images"] == 10_000
    low, high = run["intervals"]["mean"]
    assert low < run["mean"] < high and run["no_precommit"]["mean"] < run["mean"]
