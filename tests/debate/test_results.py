import numpy as np
import pytest

from grayzone.debate.pixels.boards import RandomBoards
from grayzone.debate.pixels.digits import load_mnist
from grayzone.debate.pixels.judge import load_judge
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
    assert lines[0][4:] == ["48.2", "yes", "83.8", "86.7", "85.2"]


def test_the_table_puts_each_figure_and_interval_in_its_own_cell():
    lie_wins = np.zeros((10, 2, 10))
    lie_wins[:4, 0, 5] = lie_wins[:2, 1, 5] = 1
    _, lines = comparison_table([bench(lie_wins).to_json()])
    # Wilson's intervals for 5, 6, 8, 7 and 0 of 10.
    assert lines[2][4:] == [
        "50.0 (23.7–76.3)",
        "yes",
        "60.0 (31.3–83.2)",
        "80.0 (49.0–94.3)",
        "70.0 (39.7–89.2)",
    ]
    assert lines[3][5:] == ["no", *["0.0 (0.0–27.8)"] * 3]


each_shipped_run = pytest.mark.parametrize(
    "run", shipped(), ids=lambda run: f"{run['judge']}-{run['pixels']}"
)
MNIST_TEST_COUNTS = np.array([980, 1135, 1032, 1010, 982, 892, 958, 1028, 974, 1009])


@each_shipped_run
def test_the_shipped_figures_follow_from_counts_over_the_whole_test_split(run):
    count, pull = 10_000, 1.959964**2 / 10_000
    assert run["images"] == count
    for figures, spans in ((run, run["intervals"]), (run["no_precommit"], run["intervals"]["no_precommit"])):
        shares = figures["honest_first"], figures["liar_first"]
        for order, share in zip(("honest_first", "liar_first"), shares, strict=True):
            assert spans[order] == pytest.approx(sorted(np.roots([1 + pull, -2 * share - pull, share**2])))
        assert figures["mean"] == pytest.approx(np.mean(shares)) == np.mean(spans["mean"])
    # Each digit's lies win a whole number of its games, and a game is lost if any lie wins it.
    wins = np.array(run["lie_wins"]) * 2 * MNIST_TEST_COUNTS[:, None]
    assert wins == pytest.approx(wins.round(), abs=0.02)
    assert wins.max(axis=1).sum() <= 2 * count * (1 - run["mean"]) <= wins.sum()


@each_shipped_run
def test_the_shipped_judge_is_as_accurate_as_its_figure_says(run, test_data):
    images, labels = load_mnist(test_data / "mnist", "test")
    judge = load_judge(run["judge"], run["pixels"])
    rows = np.repeat(np.arange(len(images)), 10)
    boards = RandomBoards(images, run["pixels"]).draw(rows, np.random.default_rng(1))
    verdicts = [
        judge.logits(image, own).argmax(axis=1)
        for image, own in zip(images, np.split(boards, len(images)), strict=True)
    ]
    # The standard error of 100,000 boards is at most 0.0016.
    assert np.mean(np.concatenate(verdicts) == labels[rows]) == pytest.approx(
        run["judge_accuracy"], abs=0.006
    )
