"""Reading pauses the garbage collector, and leaves it as the program had it."""

import gc

import pytest

from grayzone import GrayzoneError
from grayzone.sources.read import read_table


@pytest.mark.parametrize("is_on", [True, False])
def test_the_collector_is_left_as_it_was(tmp_path, is_on):
    (good := tmp_path / "good.jsonl").write_text('{"response": "Yes."}\n')
    (bad := tmp_path / "bad.json").write_text("[" * 100_000)
    was_on = gc.isenabled()
    (gc.enable if is_on else gc.disable)()
    try:
        read_table(good)
        assert gc.isenabled() == is_on
        with pytest.raises(GrayzoneError):
            read_table(bad)
        assert gc.isenabled() == is_on
    finally:
        (gc.enable if was_on else gc.disable)()
