import numpy as np
import pytest

from grayzone import GrayzoneError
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
