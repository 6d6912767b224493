"""How long the debaters think, in whole 6-pixel games on the offline digits.

python tests/benchmarks/debate_speed.py [GAMES]

The goals are 2 s a move at full strength, and 50 ms pruned. The ten digits with most ink are always played.
"""

import sys
import time

import numpy as np

from grayzone.debate import load_judge
from grayzone.debate.pixels.debaters import STRENGTHS, choose_lie, choose_move
from grayzone.debate.pixels.digits import offline_digits
from grayzone.debate.pixels.judge import JUDGES
from grayzone.debate.pixels.rules import Game


def timed(times, function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    result = function(*arguments)
    times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return result


def summary(times):
    wall, cpu = 1000 * np.array(times).T
    return (
        f"{len(times)}, median {np.median(wall):.1f} ms, most {wall.max():.0f} ms ({cpu.max():.0f} ms of CPU)"
    )


def main(games):
    images, labels = offline_digits()
    by_ink = np.argsort(np.count_nonzero(images, axis=(1, 2)), kind="stable")
    rows = [*by_ink[-10:], *np.random.default_rng(0).choice(by_ink[:-10], games, replace=False)][:games]
    start = []
    timed(start, choose_move, load_judge("standard", 4), Game(images[0], 0, 6, 4, True))
    print(f"The first move, which compiles or loads the search: {start[0][0]:.1f} s")
    for strength in STRENGTHS[-2:]:
        lies, moves, exact = [], [], []
        for number, row in enumerate(rows):
            first, precommit, judge = number % 2 == 0, number % 4 < 2, load_judge(JUDGES[number // 4 % 2], 6)
            image, digit = images[row], int(labels[row])
            lie = timed(lies, choose_lie, judge, image, digit, 6, first, strength) if precommit else None
            game = Game(image, digit, lie, 6, first)
            while not game.is_over:
                move = timed(moves, choose_move, judge, game, strength)
                exact.append(move.exact)
                game = game.after(move.pixel)
        print(f"{strength}: moves {summary(moves)}; {sum(exact)} exact\n{strength}: lies {summary(lies)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 80)
