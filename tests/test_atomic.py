import pytest

from grayzone import GrayzoneError
from grayzone.atomic import atomic_path


def test_a_failed_write_keeps_the_old_file_and_leaves_no_scratch(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(GrayzoneError, match=r"out\.csv: No space left"), atomic_path(target) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]
