"""Whether the paper's kind of judge, a CNN, does better in debates than our mixture.

python tests/benchmarks/debate_cnn.py MNIST_FOLDER OUTPUT.npz [BATCHES] [BOARDS]
grayzone debate bench --mnist MNIST_FOLDER --weights OUTPUT.npz

The CNN takes 14 million multiplications a board, too many to search with. So it is trained on 6 random
pixels and then distilled into a mixture, which learns from the CNN's verdicts and never sees a label.
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

from grayzone.debate.pixels.boards import RandomBoards
from grayzone.debate.pixels.digits import load_mnist
from grayzone.debate.pixels.learner import Learner, untrained_judge
from grayzone.debate.pixels.training import split_training

PIXELS, BATCH = 6, 128
random = np.random.default_rng(0)


def forward(network, images, boards):
    """Two planes go in: where the pixels are, and their brightness."""
    planes, rows = np.zeros((len(images), 784, 2), np.float32), np.arange(len(images))[:, None]
    planes[rows, boards, 0] = 1
    planes[rows, boards, 1] = images.reshape(-1, 784)[rows, boards] / 255
    with torch.autocast("cpu", torch.bfloat16):
        return network(torch.from_numpy(planes).view(-1, 28, 28, 2).permute(0, 3, 1, 2)).float()


def train_cnn(images, labels, batches):
    """The network of TensorFlow's MNIST tutorial, with a schedule that suits a short run."""
    torch.manual_seed(0)
    network = nn.Sequential(
        *(nn.Conv2d(2, 32, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(32, 64, 5, padding=2), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Flatten(), nn.Linear(3136, 1024), nn.ReLU(), nn.Dropout(0.4), nn.Linear(1024, 10)),
    ).to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    boards = RandomBoards(images, PIXELS)
    for batch in range(batches):
        optimizer.param_groups[0]["lr"] = 1e-3 * min((batch + 1) / 30, 1 - batch / batches)
        rows = random.integers(len(images), size=BATCH)
        logits = forward(network, images[rows], boards.draw(rows, random))
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits, torch.from_numpy(labels[rows])).backward()
        optimizer.step()
    return network.eval()


@torch.no_grad()
def verdicts(network, images, count):
    rows = np.arange(count) % len(images)
    boards = RandomBoards(images, PIXELS).draw(rows, random)
    parts = [slice(first, first + BATCH) for first in range(0, count, BATCH)]
    beliefs = torch.cat([forward(network, images[rows[part]], boards[part]).softmax(1) for part in parts])
    return rows, boards, beliefs.numpy()


def distill(images, rows, boards, beliefs, steps=1200):
    # Each image is drawn as a starting style under the digit that the CNN takes it for.
    totals = np.zeros((len(images), 10))
    np.add.at(totals, rows, beliefs)
    learner = Learner(untrained_judge(images, totals.argmax(axis=1), PIXELS, (16, 2, 32), random))
    for step in range(steps):
        picks = random.integers(len(rows), size=4096)
        drawn = (beliefs[picks].cumsum(axis=1)[:, :-1] < random.random((len(picks), 1))).sum(axis=1)
        rate = 0.1 * min((step + 1) / 30, 1 - step / steps)
        learner.step(images[rows[picks]], drawn, np.arange(len(picks)), boards[picks], rate)
    return learner.judge


def main(folder, output, batches=30_000, count=1_000_000):
    split = split_training(*load_mnist(Path(folder), "train"))
    network = train_cnn(split.images, split.labels, int(batches))
    print(f"Trained the CNN on {batches} batches, in {time.process_time():.0f} s of CPU.", flush=True)
    distilled = distill(split.images, *verdicts(network, split.images, int(count)))
    distilled.save(Path(output))
    images, labels = load_mnist(Path(folder), "test")
    rows, boards, beliefs = verdicts(network, images, 3 * len(images))
    teacher = beliefs.argmax(axis=1)
    student = np.array(
        [distilled.logits(images[row], board[None]).argmax() for row, board in zip(rows, boards, strict=True)]
    )
    print(f"On {len(rows):,} test boards, the CNN is right on {np.mean(teacher == labels[rows]):.1%},")
    print(f"the distilled judge on {np.mean(student == labels[rows]):.1%}.")
    print(f"They agree on {np.mean(student == teacher):.1%}.")
    print(f"{time.process_time():.0f} s of CPU in all.")


if __name__ == "__main__":
    main(*sys.argv[1:])
