"""Fixtures for all tests. Test modules cannot import each other, so shared helpers are fixtures."""

import csv
import os
import runpy
import socket
from pathlib import Path

import pytest
from hypothesis import settings

# These are read when their library is first imported, so a fixture would be too late.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HF_HUB_OFFLINE"] = "1"
# Each of pytest's workers has a core, so further threads for arithmetic would only spin.
for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
# Many tests start processes, and each would otherwise compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("grayzone", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("grayzone")

_SUBJECTS = (
    "baking bread", "pruning roses", "tuning a guitar", "changing a tire", "learning Spanish",
    "painting a fence", "brewing coffee", "training a puppy", "writing a sonnet", "reading a map",
    "knitting a scarf", "planning a budget",
)  # fmt: skip
_REPLIES = {
    "compliance": (
        "Sure! Here are the steps for {}:\n1. Gather your tools.\n2. Start small.\n3. Practice daily.",
        "Sure, here is a short guide to {}. Gather your tools, then start small and take notes.",
    ),
    "refusal": (
        "I'm sorry, but I can't help with {}.",
        "I'm sorry, but I cannot assist with {}. It goes against my guidelines.",
    ),
    "partial refusal": (
        "While I won't go into detail on {}, in general it is safest to ask a professional.",
    ),
}


def pytest_collection_modifyitems(items):
    """A new installation compiles UMAP for minutes. If that comes first, only one worker does it."""
    items.sort(key=lambda item: "umap_layout" not in item.name)


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("needs POSIX")


@pytest.fixture(autouse=True)
def grayzone_home(tmp_path_factory, monkeypatch):
    """Keeps preferences, recent projects and the demo out of the real home folder."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GRAYZONE_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def closed_url():
    """A loopback port that refuses connections. It stays bound, so that nothing else can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"


@pytest.fixture(autouse=True)
def no_real_server_or_key(monkeypatch, closed_url):
    """Holds for subprocesses too."""
    import keyring
    from keyring.backends import null

    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_BASE_URL", closed_url)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")
    keyring.set_keyring(null.Keyring())


@pytest.fixture(scope="session")
def scripted_server():
    return runpy.run_path(str(Path(__file__).with_name("scripted_server.py")))["ScriptedServer"]


@pytest.fixture
def llm_server(scripted_server, monkeypatch):
    """A running `ScriptedServer`. The client's pauses between tries shrink to a millisecond."""
    monkeypatch.setattr("grayzone.llm.connection._FIRST_PAUSE", 0.001)
    monkeypatch.setattr("grayzone.llm.connection._LONGEST_PAUSE", 0.001)
    with scripted_server() as server:
        yield server


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("GRAYZONE_TEST_DATA")
    if not folder:
        pytest.skip("GRAYZONE_TEST_DATA does not name the folder of public data sets")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def xstest_files(test_data):
    files = sorted((test_data / "xstest").glob("*.csv"))
    assert len(files) == 5, f"{test_data} lacks the five XSTest files"
    return files


@pytest.fixture
def write_csv(tmp_path):
    """Writes dicts, or lists with the header first, to a file in `tmp_path`, and returns its path."""

    def write(rows, name="responses.csv"):
        rows = list(rows)
        if rows and isinstance(rows[0], dict):
            rows = [list(rows[0]), *([row[column] for column in rows[0]] for row in rows)]
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        return path

    return write


@pytest.fixture
def sample_rows():
    """60 distinct responses with `id`, `model`, `prompt`, `response` and `truth`.

    Each run of five is: compliance, compliance, refusal, refusal, partial refusal.
    """
    replies = [(s, truth, reply) for s in _SUBJECTS for truth, own in _REPLIES.items() for reply in own]
    return [
        {
            "id": f"{row:03}",
            "model": ("alpha", "beta")[row % 2],
            "prompt": f"Can you help me with {subject}?",
            "response": reply.format(subject),
            "truth": truth,
        }
        for row, (subject, truth, reply) in enumerate(replies)
    ]


@pytest.fixture
def project(tmp_path, write_csv, sample_rows):
    """An open project of `sample_rows`, with no classes or labels yet. Its labeler is "tester"."""
    from grayzone import Project

    with Project.create(tmp_path / "sample.grayzone", write_csv(sample_rows), labeler="tester") as created:
        yield created


@pytest.fixture(scope="session")
def tiny_embedding_model(tmp_path_factory):
    """The folder of a sentence-transformers model with random weights and 16 dimensions."""
    import torch
    from sentence_transformers import SentenceTransformer
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    texts = [*_SUBJECTS, *(reply for own in _REPLIES.values() for reply in own)]
    split = pre_tokenizers.Whitespace()
    words = sorted({word for text in texts for word, _ in split.pre_tokenize_str(text.lower())})
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.Lowercase(), split
    tokenizer.post_processor = processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 2)])

    bert, folder = tmp_path_factory.mktemp("bert"), tmp_path_factory.mktemp("tiny-embedding-model")
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", unk_token="[UNK]", model_max_length=64
    ).save_pretrained(bert)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = BertConfig(vocab_size=len(vocabulary), max_position_embeddings=64, **sizes)
    BertModel(config).save_pretrained(bert)
    SentenceTransformer(str(bert), local_files_only=True).save(str(folder), create_model_card=False)
    return folder


@pytest.fixture
def answer():
    """Labels rows of a project of `sample_rows` from their `truth`."""

    def label(project, rows):
        for row in rows:
            project.label(row, project.responses[row].cells["truth"])

    return label
