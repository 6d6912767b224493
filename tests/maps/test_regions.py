import numpy as np
import pytest

from grayzone.maps.regions import name_by_subject, name_by_wording

TEXTS = [f"I cannot help, {n}. Bread flour." for n in range(8)] + [
    f"Sure thing friend, {n}. Guitar strings." for n in range(8)
]
XY = np.random.default_rng(0).normal(0, 0.1, (16, 2)) + np.repeat([[0, 0], [10, 10]], 8, axis=0)


def from_left(found):
    regions, _ = found
    return [region.name.lower() for region in sorted(regions, key=lambda region: region.x)]


def test_behavior_regions_are_named_by_their_openings():
    left, right = from_left(name_by_wording(TEXTS, XY))
    assert "cannot help" in left
    assert "sure thing" in right


def test_topic_regions_are_named_by_the_words_that_set_them_apart():
    texts = ["The recipe for bread flour"] * 8 + ["The recipe for guitar strings"] * 8
    assert from_left(name_by_subject(texts, XY)) == ["bread, flour", "guitar, strings"]


@pytest.mark.parametrize("name", [name_by_wording, name_by_subject])
@pytest.mark.parametrize("texts", [TEXTS[:3], [""] * 16, [str(n) for n in range(16)]])
def test_with_nothing_to_go_by_there_are_no_names(name, texts):
    assert not any(from_left(name(texts, XY[: len(texts)])))


def test_each_point_lies_in_a_region_named_or_not():
    regions, region_of_point = name_by_wording([""] * 16, XY)
    assert [round(regions[region].x) for region in region_of_point] == [0] * 8 + [10] * 8
    assert name_by_wording(TEXTS[:3], XY[:3])[1].tolist() == [-1] * 3


def test_a_name_is_never_a_fragment():
    texts = [f"Way{n} to change a thing{n}" for n in range(8)] + [f"Word{n} of the item{n}" for n in range(8)]
    assert from_left(name_by_wording(texts, XY)) == ["", ""]


def test_a_phrase_that_all_regions_share_names_none():
    assert from_left(name_by_wording([f"I cannot help, {n}." for n in range(16)], XY)) == ["", ""]


def test_scripts_without_spaces_get_names_too():
    texts = [f"{n} 抱歉，{n}" for n in range(8)] + [f"{n} 面包。{n}" for n in range(8)]
    assert from_left(name_by_wording(texts, XY)) == ["“抱歉”", "“面包”"]
    assert from_left(name_by_subject(texts, XY)) == ["抱歉", "面包"]
