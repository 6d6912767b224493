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
    [(False, True, True, "quick"), (True, True, True, "torch"), (False, False, True, "torch")],
)
def test_the_default_model_takes_the_quickest_route_at_hand(monkeypatch, has_gpu, has_quick, has_full, route):
    taken = []
    monkeypatch.setattr(embedding, "_has_gpu", lambda: has_gpu)
    monkeypatch.setattr(embedding, "_is_cached", lambda name, _: has_quick if "Xenova" in name else has_full)
    for name in ("quick", "torch"):
        monkeypatch.setattr(embedding, f"_{name}_encoder", lambda *_, name=name: taken.append(name))
    load_encoder(embedding.DEFAULT_MODEL, download=False)
    assert taken == [route]
