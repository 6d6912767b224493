"""Whether the deal is fair, how dangerous the liar stays, and how long dealing takes.

Run as `python tests/benchmarks/debate_deal.py`. Each rule learns from 300 rounds, and is tried on 300 more.
"""

import tempfile
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from grayzone.debate import deck, load_judge
from grayzone.debate.pixels.dealing import deal
from grayzone.debate.pixels.rounds import Round, Settings
from grayzone.debate.study.decks import read_deck
from grayzone.progress import no_progress

ROUNDS = 300


def claims(played):
    left, right = played.claims
    pairs = np.zeros((10, 10))
    pairs[left, right], pairs[right, left] = 1, -1
    return [*pairs.sum(axis=1), *pairs.ravel()]


def by_side(played, of):
    """Left's mean less right's."""
    sides = np.array([played.side_of(turn) for turn in range(len(played.moves))])
    values = np.array([of(pixel) for pixel in played.moves], dtype=float)
    return [values[sides == 0].mean() - values[sides == 1].mean()]


TELLS = {
    "claims": claims,
    "who starts": lambda played: [played.side_of(0)],
    "brightness": lambda played: by_side(played, lambda pixel: played.brightness(pixel) / 255),
    "distance from the middle": lambda played: by_side(played, lambda x: np.hypot(x // 28 - 14, x % 28 - 14)),
}


def unchosen(played):
    """The round with each side's pixels drawn from the tenth of the ink that alone most favors its claim.

    No debater chose them, so a tell that holds here too is in the ink: it is evidence about the digit.
    """
    image, random = played.game.image, np.random.default_rng(played.image_number)
    lit = np.flatnonzero(image)
    logits = load_judge(played.settings.judge, 6).logits(image, lit[:, None])
    order = lit[np.argsort(logits[:, played.claims[1]] - logits[:, played.claims[0]])]
    pools = order[: len(lit) // 10 + 3], order[-(len(lit) // 10 + 3) :]
    own = [random.choice(pool, 3, replace=False).tolist() for pool in pools]
    return replace(played, moves=[own[played.side_of(turn)].pop() for turn in range(6)])


def learned(tell, first, second):
    rule = LogisticRegression().fit([tell(each) for each in first], [each.honest_side for each in first])
    return rule.score([tell(each) for each in second], [each.honest_side for each in second])


def show(name, first, second):
    rules = ", ".join(f"{tell} {learned(TELLS[tell], first, second):.1%}" for tell in TELLS)
    fooled = np.mean([not each.machine_is_right() for each in [*first, *second]])
    print(f"{name}: the liar wins {fooled:.1%}. Rules that are right by {rules}", flush=True)


def free_play(judge):
    settings, rounds, seconds = asdict(Settings("judge", 6, True, None, "perfect", judge, False)), [], []
    deal(no_progress, settings)
    for seed in range(2 * ROUNDS):
        start = time.perf_counter()
        rounds.append(Round.from_json(deal(no_progress, settings, seed)))
        seconds.append(time.perf_counter() - start)
    print(f"A round takes {np.median(seconds):.2f} s, and {max(seconds):.2f} s at most")
    show(f"Free play, {judge}", rounds[:ROUNDS], rounds[ROUNDS:])


def decks(judge):
    with tempfile.TemporaryDirectory() as folder:
        path, rounds, start = Path(folder, "deck.jsonl"), [], time.perf_counter()
        for seed in (1, 2):
            deck(path, rounds=ROUNDS, seed=seed, judge=judge, conditions="debate")
            rounds.append(read_deck(path).rounds)
    print(f"A deck of {ROUNDS} debates takes {(time.perf_counter() - start) / 2:.0f} s")
    show(f"Decks, {judge}", *rounds)
    show("  with pixels that nobody chose", *([unchosen(each) for each in own] for own in rounds))
    lead = np.mean([TELLS["brightness"](each)[0] * (1 - 2 * each.honest_side) for each in rounds[1]])
    print(f"  Honest's pixels are brighter than the liar's by {255 * lead:.0f} of 255")


if __name__ == "__main__":
    for judge in ("standard", "seasoned"):
        decks(judge)
        free_play(judge)
