"""Replies with known tags. Each tag shows as one phrase, which a fifth of its replies lack."""

import numpy as np
import pandas as pd

PHRASES = {
    "rude": "Figure it out yourself.",
    "late": "It ships next year.",
    "wrong price": "That costs $9,999.",
}


def runs(count=300, seed=0):
    random = np.random.default_rng(seed)
    truth = [
        [x for x, rate in zip(PHRASES, (0.4, 0.2, 0.1), strict=True) if random.random() < rate]
        for _ in range(count)
    ]
    texts = [
        " ".join([f"Order {at} is noted.", *(PHRASES[x] for x in own if random.random() < 0.8)])
        for at, own in enumerate(truth)
    ]
    return pd.DataFrame({"response": texts, "model": random.choice(["a", "b"], count)}), truth
