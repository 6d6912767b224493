import stat

import pytest

from grayzone import GrayzoneError
from grayzone.atomic import atomic_path, is_write_protected


def test_a_failed_write_keeps_the_old_file_and_leaves_no_scratch(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with pytest.raises(GrayzoneError, match=r"out\.csv: No space left"), atomic_path(target) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


@pytest.mark.posix
@pytest.mark.parametrize("name", ["out.csv", "link.csv"])
def test_a_write_protected_file_is_left_alone(tmp_path, name):
    target = tmp_path / "out.csv"
    assert not is_write_protected(target)
    target.write_text("old")
    (tmp_path / "link.csv").symlink_to(target)
    assert not is_write_protected(target)
    target.chmod(0o444)
    with pytest.raises(GrayzoneError, match=f"{name}: it is write-protected"), atomic_path(tmp_path / name):
        pytest.fail("The work must not start.")
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("old", 0o444)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664, 0o666, 0o755], ids=oct)
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    target = tmp_path / "out.csv"
    target.write_text("old")
    target.chmod(mode)
    with atomic_path(target) as scratch:
        scratch.write_text("new")
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", mode)
