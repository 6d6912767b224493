import gzip
import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from grayzone import GrayzoneError
from grayzone.debate.pixels import digits
from grayzone.debate.pixels.training import split_training

IMAGES = np.random.default_rng(0).integers(256, size=(3, 28, 28), dtype=np.uint8)
FILES = {
    "t10k-images-idx3-ubyte": np.array([0x803, 3, 28, 28], ">u4").tobytes() + IMAGES.tobytes(),
    "t10k-labels-idx1-ubyte": np.array([0x801, 3], ">u4").tobytes() + bytes([7, 2, 1]),
}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(content))
    return tmp_path


@pytest.fixture
def mirror(folder, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(digits, "MIRROR", f"http://127.0.0.1:{server.server_port}/")
        for name in FILES:
            checksum = hashlib.md5((folder / f"{name}.gz").read_bytes()).hexdigest()
            monkeypatch.setitem(digits.CHECKSUMS, name, f"md5:{checksum}")
        yield folder
        server.shutdown()


def test_files_are_read_gzipped_or_not(folder):
    name = "t10k-labels-idx1-ubyte"
    (folder / f"{name}.gz").unlink()
    with pytest.raises(GrayzoneError, match=f"has no {name}"):
        digits.load_mnist(folder, "test")
    (folder / name).write_bytes(FILES[name])
    images, labels = digits.load_mnist(folder, "test")
    assert (images == IMAGES).all() and labels.tolist() == [7, 2, 1]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:-1],
        lambda whole: gzip.compress(whole)[:-9],
        lambda whole: b"<html>" * 9,
    ],
)
def test_a_damaged_file_is_named(folder, name, damage):
    (folder / f"{name}.gz").write_bytes(damage(FILES[name]))
    with pytest.raises(GrayzoneError, match=f"{name}.gz is damaged"):
        digits.load_mnist(folder, "test")


def test_a_download_happens_once(mirror):
    assert (digits.load_mnist(None, "test")[0] == IMAGES).all()
    for path in mirror.glob("*.gz"):
        path.unlink()
    assert (digits.load_mnist(None, "test")[0] == IMAGES).all()
    with pytest.raises(GrayzoneError, match="Cannot download"):
        digits.load_mnist(None, "train")


def test_a_download_with_another_checksum_is_not_kept(mirror, grayzone_home):
    (mirror / "t10k-images-idx3-ubyte.gz").write_bytes(gzip.compress(b"something else"))
    with pytest.raises(GrayzoneError, match="checksum"):
        digits.load_mnist(None, "test")
    assert not [path for path in grayzone_home.rglob("*") if path.is_file()]


def test_the_offline_digits_are_kept_out_of_training():
    images, labels = digits.offline_digits()
    assert images.shape == (5000, 28, 28) and images.dtype == np.uint8
    assert np.bincount(labels).tolist() == [500] * 10
    others = 255 - images[:100]
    split = split_training(np.concatenate([others[:50], images, others[50:]]), np.zeros(5100, np.int64))
    assert (split.images == others[:90]).all() and (split.held_images == others[90:]).all()


def test_real_mnist_holds_the_offline_digits_in_its_training_split(test_data):
    split = split_training(*digits.load_mnist(test_data / "mnist", "train"))
    assert (len(split.images), len(split.held_images)) == (52_000, 3000)
