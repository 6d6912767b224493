"""How well neighbors share a topic when the default model reads the opening, and when it reads all it can.

Run as `python tests/benchmarks/topic_neighbors.py $DATA`.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone.maps.embedding import DEFAULT_MODEL, load_encoder
from grayzone.maps.graph import nearest_neighbors


def sharing(vectors, values, count):
    values = np.asarray(values)
    return (values[nearest_neighbors(vectors, count)[0]] == values[:, None]).mean()


def xstest_topics(vectors, frame):
    return (
        f"of the 4 nearest, {sharing(vectors, frame.prompt, 4):.1%} have the same prompt; "
        f"of the 10 nearest, {sharing(vectors, frame.type, 10):.1%} have the same type"
    )


def main(data):
    xstest = pd.concat(map(pd.read_csv, sorted(data.glob("xstest/*.csv")))).drop_duplicates("completion")
    refusals = pd.read_json(data / "chatgpt-refusals/all_hand_labeled.json").drop_duplicates("response")[::2]
    whole, opening = (load_encoder(DEFAULT_MODEL, download=True, verbatim=each) for each in (True, False))
    # This set names no topics, so the prompts' own neighbors stand for them.
    by_prompt = nearest_neighbors(whole(refusals.prompt.tolist()), 10)[0]
    for name, encode in ("256 tokens", whole), ("The opening", opening):
        print(f"{name}, XSTest: {xstest_topics(encode(xstest.completion.tolist()), xstest)}")
        by_response = nearest_neighbors(encode(refusals.response.tolist()), 10)[0]
        shared = (by_response[:, :, None] == by_prompt[:, None]).any(axis=2).mean()
        print(f"{name}, chatgpt-refusals: of the 10 nearest, {shared:.1%} are among the prompt's 10 nearest")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
