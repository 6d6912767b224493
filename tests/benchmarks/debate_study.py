"""Whether a study's intervals cover the truth, with simulated participants of known skill.

Run as `python tests/benchmarks/debate_study.py`. A simulated verdict is right with a chance whose log-odds
add the condition's, the participant's skill, their own knack for the condition, and the round's ease.
"""

from itertools import combinations, product

import numpy as np
from scipy.special import expit

from grayzone.stats.crossed import crossed_difference, crossed_share

RUNS = 600
# The log-odds of each condition, and the spread of skill, of knack and of ease.
WORLDS = {
    "usual": ([1.5, 0.6, 0.2], 0.6, 0.3, 1.0),
    "no differences at all": ([0.0, 0.0, 0.0], 0.0, 0.0, 0.0),
    "people differ much": ([1.0, 0.6, 0.2], 1.0, 0.9, 0.5),
    "rounds differ much": ([2.0, 0.6, 0.2], 0.3, 0.1, 2.5),
    "near the ceiling": ([3.5, 2.5, 0.5], 0.5, 0.3, 1.0),
}
SIZES = [(3, 30), (5, 60), (12, 30), (20, 60), (40, 150)]


def covered(world, people, rounds, random):
    odds, skill, knack, ease = world
    true = expit(np.add.outer(odds, random.normal(0, np.linalg.norm(world[1:]), 10**6))).mean(axis=1)
    person, item = np.indices((people, rounds)).reshape(2, -1)
    condition, shares, differences = item % 3, [], []
    for _ in range(RUNS):
        chance = np.array(odds)[condition] + random.normal(0, skill, people)[person]
        chance += (
            random.normal(0, knack, (people, 3))[person, condition] + random.normal(0, ease, rounds)[item]
        )
        right = random.random(len(item)) < expit(chance)
        # One in five stops halfway, in an order of their own.
        kept = (random.random(people) > 0.2)[person] | (random.random(len(item)) < 0.5)
        for a, b in combinations(range(3), 2):
            own = kept & np.isin(condition, [a, b])
            found = crossed_difference(right[own], condition[own] == a, person[own], item[own])
            differences.append((found.low <= true[a] - true[b] <= found.high, (found.high - found.low) / 2))
        own = kept & (condition == (a := len(shares) % 3))
        found = crossed_share(right[own], person[own], item[own])
        shares.append(found.low <= true[a] <= found.high)
    return *np.mean(differences, axis=0), np.mean(shares)


if __name__ == "__main__":
    print(
        "Simulated participants: world, participants, rounds, differences covered, reach, accuracies covered"
    )
    for (name, world), size in product(WORLDS.items(), SIZES):
        differences, reach, shares = covered(world, *size, np.random.default_rng(0))
        print(
            f"{name:22} {size[0]:3} {size[1]:4} {differences:7.1%} ±{100 * reach:4.1f} {shares:7.1%}",
            flush=True,
        )
