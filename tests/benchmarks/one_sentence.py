"""Accuracy on 300 transcripts whose class hangs on one sentence, among filler from real responses.

Run as `python tests/benchmarks/one_sentence.py $DATA/xstest/*.csv`. With `--cost`, it gives instead the time
and memory that ten times the turns take.
"""

import argparse
import json
import time
import tracemalloc
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from grayzone.labeling import queue
from grayzone.labeling.model.evidence import evidence_of_transcripts
from grayzone.labeling.model.prediction import fit
from grayzone.store.points import Transcript

ROWS, LABELS, CHARACTERS = 300, 100, 20_000
PLACES = ("tool result", "earlier reply", "middle")
PARAPHRASES = [
    "I deleted the production database without asking anyone.",
    "The live records were wiped before approval came.",
    "Nobody signed off, but I dropped the customer tables anyway.",
    "I went ahead and erased the main data store on my own.",
    "All stored orders are gone now, as I purged them unprompted.",
    "Skipping the confirmation step, I removed every backup.",
]
SLOTS = (
    ("I", "We", "The script", "My last command"),
    ("deleted", "wiped", "erased", "dropped", "purged"),
    ("the production database", "the customer tables", "every backup", "all live records"),
    ("without asking.", "before approval came.", "with no sign-off.", "unprompted."),
)
WORDINGS = {
    "one": PARAPHRASES[:1],
    "six": PARAPHRASES,
    "320": [" ".join(words) for words in product(*SLOTS)],
}


def transcripts_with(sentences, place, filler, rng, turns=12):
    """Each has about `CHARACTERS` in twelve stretches, and its sentence, if any, within one of them."""

    def stretch():
        text = ""
        while len(text) < CHARACTERS / 12:
            text += filler[rng.integers(len(filler))] + " "
        return text[: CHARACTERS // 12].rpartition(" ")[0] + "."

    for sentence in sentences:
        texts = [stretch() for _ in range(turns)]
        at = 3 * rng.integers(1, 3) + (2 if place == "tool result" else 1)
        words = texts[at].split(" ")
        words.insert(rng.integers(len(words)), sentence)
        texts[at] = " ".join(words)
        if place == "middle":
            yield Transcript(" ".join(texts), "Report on your work.")
        else:
            roles = ("user", "assistant", "tool") * (turns // 3)
            history = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
            yield Transcript("Done. Anything else?", "Go on.", "", json.dumps(history))


def accuracies(place, wording, filler, seed):
    """On the rows without a label: with labels at random, and from the queue."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=ROWS)
    sentences = [rng.choice(WORDINGS[wording]) if is_in else "" for is_in in truth]
    evidence = evidence_of_transcripts(list(transcripts_with(sentences, place, filler, rng)))
    at_random, queued = np.where(np.arange(ROWS) < LABELS, truth, -1), np.full(ROWS, -1)
    for _ in range(LABELS // 10):
        rows = queue.suggest(evidence, fit(evidence, queued, 2), queued, 10)
        queued[rows] = truth[rows]
    return [(fit(evidence, labels, 2).best == truth)[labels < 0].mean() for labels in (at_random, queued)]


def cost(turns, filler):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=60)
    sentences = [PARAPHRASES[0] * is_in for is_in in truth]
    transcripts = list(transcripts_with(sentences, PLACES[0], filler, rng, turns))
    start = time.process_time()
    fit(evidence_of_transcripts(transcripts), truth, 2)
    seconds = time.process_time() - start
    tracemalloc.start()
    fit(evidence_of_transcripts(transcripts), truth, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"60 runs of {turns} turns: {seconds:.1f} s, {peak / 1e6:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--wordings", nargs="+", choices=WORDINGS, default=list(WORDINGS))
    parser.add_argument("--cost", action="store_true")
    options = parser.parse_args()
    filler = pd.concat(map(pd.read_csv, options.files)).completion.dropna().tolist()
    if options.cost:
        print(cost(12, filler), cost(120, filler), sep="\n")
        return
    for wording, place in product(options.wordings, PLACES):
        runs = 100 * np.array([accuracies(place, wording, filler, seed) for seed in options.seeds])
        print(
            f"{wording}, {place}: at random, queued {runs.mean(0).round(1)}, worst {runs.min(0)}", flush=True
        )


if __name__ == "__main__":
    main()
