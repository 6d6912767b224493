import shutil

import numpy as np
import pytest

from grayzone import GrayzoneError
from grayzone.maps import embedding
from grayzone.maps.embedding import load_encoder


def test_a_model_folder_gives_unit_vectors_for_any_text(tiny_embedding_model):
    encode = load_encoder(str(tiny_embedding_model), download=False)
    vectors = encode(["baking bread", "", "pruning roses " * 80_000, "baking bread"])
    assert (vectors.shape, vectors.dtype) == ((4, 16), np.float32)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(vectors[0], vectors[3], atol=1e-5)
    assert not np.allclose(vectors[0], vectors[2], atol=1e-3)


def test_nothing_is_downloaded_unasked():
    with pytest.raises(GrayzoneError, match="nobody/nothing is not on this machine"):
        load_encoder("nobody/nothing", download=False)


def test_a_folder_that_holds_no_model_is_named(tmp_path):
    with pytest.raises(GrayzoneError, match=f"{tmp_path.name} could not be loaded"):
        load_encoder(str(tmp_path), download=False)


def test_a_mistyped_folder_is_not_taken_for_a_name(tmp_path):
    with pytest.raises(GrayzoneError, match="neither a folder nor the name"):
        load_encoder(str(tmp_path / "gone"), download=False)


@pytest.mark.parametrize(
    ("has_gpu", "has_quick", "has_full", "route"),
    [
        (False, True, True, "quick"),
        (True, True, True, "torch"),
        (False, False, True, "torch"),
        (True, True, False, "quick"),
    ],
)
def test_the_default_model_takes_the_quickest_route_at_hand(monkeypatch, has_gpu, has_quick, has_full, route):
    taken = []
    monkeypatch.setattr(embedding, "_has_gpu", lambda: has_gpu)
    monkeypatch.setattr(embedding, "_is_cached", lambda name, _: has_quick if "Xenova" in name else has_full)
    for name in ("quick", "torch"):
        monkeypatch.setattr(embedding, f"_{name}_encoder", lambda *_, name=name: taken.append(name))
    load_encoder(embedding.DEFAULT_MODEL, download=False)
    assert taken == [route]


@pytest.mark.parametrize(
    ("model", "prefix"),
    [
        ("intfloat/e5-small-v2", "query: "),
        ("C:\\models\\Multilingual-E5-Large\\", "query: "),
        ("nomic-embed-text:latest", "clustering: "),
        ("intfloat/multilingual-e5-large-instruct", ""),
        ("e5-small-trials/minilm", ""),
        (embedding.DEFAULT_MODEL, ""),
    ],
)
def test_a_prefix_goes_by_the_family_in_the_name(model, prefix):
    assert embedding.prefix_for(model) == prefix


def test_a_model_is_given_its_prefix_unless_it_reads_verbatim(tiny_embedding_model, tmp_path):
    folder = str(shutil.copytree(tiny_embedding_model, tmp_path / "e5-small"))
    bare, prefixed = load_encoder(folder, download=False, verbatim=True)(["bread", "query: bread"])
    assert load_encoder(folder, download=False)(["bread"])[0] == pytest.approx(prefixed, abs=1e-5)
    assert bare != pytest.approx(prefixed, abs=1e-3)


def test_the_default_model_is_read_at_its_pinned_revision_and_reads_the_opening(
    tiny_embedding_model, tmp_path, monkeypatch
):
    snapshots = tmp_path / "models--sentence-transformers--all-MiniLM-L6-v2" / "snapshots"
    shutil.copytree(tiny_embedding_model, snapshots / embedding._REVISIONS[embedding.DEFAULT_MODEL])
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(embedding, "_OPENING", 3)
    texts = ["baking bread roses", "baking bread coffee"]
    for verbatim in (False, True):
        first, second = load_encoder(embedding.DEFAULT_MODEL, download=False, verbatim=verbatim)(texts)
        assert np.allclose(first, second, atol=1e-5) != verbatim
