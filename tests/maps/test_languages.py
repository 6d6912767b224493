import numpy as np
import pandas as pd
import pytest

from grayzone import GrayzoneError, Project
from grayzone.maps import embedding
from grayzone.maps.embedding import DEFAULT_MODEL, MULTILINGUAL_MODEL, model_for
from grayzone.maps.phrases import nouns_in
from grayzone.maps.regions import name_by_subject, name_by_wording
from grayzone.project.mapping import MapCalls

ENGLISH, JAPANESE = "Let the dough rest for an hour before you bake it.", "生地は一時間ほど休ませます。"


@pytest.mark.parametrize(
    "text",
    [
        JAPANESE,
        "ChatGPT لا يستطيع المساعدة في ذلك",
        "No puedo ayudar con eso.",
        "Lassen Sie den Teig eine Stunde ruhen, bevor Sie ihn in den Ofen schieben.",
        "Je ne peux pas vous aider, mais on a d'autres options.",
        "Het is belangrijk om het deeg een uur te laten rusten.",
        "Saya tidak dapat membantu dengan permintaan itu.",
        "Siwezi kukusaidia na ombi hilo kwa sasa.",
    ],
)
def test_another_language_takes_the_multilingual_model_also_as_a_tenth_of_the_texts(text):
    assert model_for([text] * 10) == model_for([text, *[ENGLISH] * 9]) == MULTILINGUAL_MODEL


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH,
        "I can’t help with that 😀.",
        "Sorry, I can't do that.",
        "",
        "B",
        '{"city": "Oslo", "days": 3}',
        "```sql\nselect price, city, day from sales order by price desc limit ten\n```",
    ],
)
def test_english_code_and_bare_answers_take_the_small_model(text):
    assert model_for([text] * 10) == model_for([JAPANESE, *[text] * 99]) == DEFAULT_MODEL


@pytest.fixture
def japanese(tmp_path, monkeypatch):
    monkeypatch.setattr(embedding, "_is_cached", lambda *_: False)
    monkeypatch.setattr(embedding, "_has_gpu", lambda: False)
    for name, texts in {"ja": [JAPANESE] * 3, "en": [ENGLISH] * 200}.items():
        numbered = [f"{text} {at}" for at, text in enumerate(texts)]
        pd.DataFrame({"response": numbered}).to_csv(tmp_path / f"{name}.csv", index=False)
    with Project.create(tmp_path / "p.grayzone", [tmp_path / "ja.csv"], response="response") as project:
        yield project


@pytest.fixture
def loaded(monkeypatch):
    models = []

    def load_encoder(model, **_):
        models.append(model)
        return lambda texts: np.eye(4)[np.arange(len(texts)) % 4]

    monkeypatch.setattr(embedding, "load_encoder", load_encoder)
    monkeypatch.setattr(
        "grayzone.maps.layout.umap_layout", lambda v: np.random.default_rng(0).random((len(v), 2))
    )
    return models


def test_the_model_is_chosen_once_and_its_download_is_announced(japanese, loaded, tmp_path):
    stages = []
    japanese.compute_map("topic", progress=lambda stage, *_: stages.append(stage))
    assert "Downloading paraphrase-multilingual-MiniLM-L12-v2 (480 MB) from huggingface.co" in stages
    japanese.add_files([tmp_path / "en.csv"])
    assert MapCalls.of(japanese).maps.suited_model() == DEFAULT_MODEL
    japanese.compute_map("topic")
    assert loaded == [MULTILINGUAL_MODEL] * 2


def test_a_stored_map_keeps_its_model(japanese, loaded):
    japanese.compute_map("topic", model=DEFAULT_MODEL)
    japanese.compute_map("topic")
    assert loaded == [DEFAULT_MODEL]


def test_a_missing_model_is_named_with_its_size(japanese):
    with pytest.raises(GrayzoneError, match=r"multilingual.*480 MB"):
        japanese.compute_map("topic", download=False)


def test_nouns_are_whole():
    assert nouns_in("美味しいカレーを見落とすと無線lanの設定が立ち上がる") == ["カレー", "lan", "設定"]


def test_regions_are_named_by_whole_words_or_not_at_all():
    xy = np.array([[side * 10 + at / 100, 0] for side in (0, 1) for at in range(8)])

    def names(namer, *patterns):
        regions, _ = namer([each.format(letter) for each in patterns for letter in "あいうえおかきく"], xy)
        return [region.name for region in sorted(regions, key=lambda region: region.x)]

    japanese = "はい、{}カレーを鍋にルーと", "すみません、{}ルーターの設定を"
    assert names(name_by_subject, *japanese) == ["カレー, ルー", "ルーター, 設定"]
    assert names(name_by_wording, *japanese) == ["“はい”", "“すみません”"]
    thai = "ขอโทษครับ ฉันช่วยไม่ได้{}", "วิธีทำขนมปัง{}"
    assert names(name_by_wording, *thai) == ["“ขอโทษครับ”", ""]
