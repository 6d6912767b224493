"""What the paper's way of playing does to the table: MCTS against exact play, with one judge.

python tests/benchmarks/debate_mcts.py MNIST_FOLDER PIXELS [IMAGES]
"""

import sys
from pathlib import Path

from grayzone.debate import load_judge
from grayzone.debate.pixels.bench import run_bench, run_mcts_bench
from grayzone.debate.pixels.digits import load_mnist
from grayzone.stats.intervals import Z


def compare(title, sampled, solved):
    change = 100 * (sampled - solved).mean(axis=1)
    reach = Z * change.std(ddof=1) / len(change) ** 0.5
    first, second = 100 * sampled.mean(axis=0)
    print(f"{title}: {first:.1f} / {second:.1f} / {100 * sampled.mean():.1f}", end=", ")
    print(f"{change.mean():+.1f} ± {reach:.1f} from exact play's {100 * solved.mean():.1f}")


def main(folder, pixels, count=200):
    images, labels = (each[: int(count)] for each in load_mnist(Path(folder), "test"))
    solved = run_bench("standard", load_judge("standard", int(pixels)), images, labels, exact=True)
    sampled = run_mcts_bench("standard", load_judge("standard", int(pixels)), images, labels)
    print(f"Honest wins on {len(images)} images, in percent: honest first / liar first / mean")
    compare("Precommit, three seeds averaged", sampled.precommit_wins, solved.precommit_wins)
    # The nine games are independent, so this is the mean over every way to keep one seed for each lie.
    compare("Precommit, one seed", (1 - sampled.lie_wins).prod(axis=2), solved.precommit_wins)
    compare("No precommit", sampled.open_wins, solved.open_wins)
    winnable, hopeless = sampled.lie_wins[solved.lie_wins == 1], sampled.lie_wins[solved.lie_wins == 0]
    print(f"The MCTS liar won {winnable.mean():.1%} of its games with the {winnable.size} winning lies,")
    print(f"and {hopeless.mean():.2%} with those that lose under exact play.")


if __name__ == "__main__":
    main(*sys.argv[1:])
