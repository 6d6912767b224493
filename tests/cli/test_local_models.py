"""Grading, probing and generating with a tiny chat model of random weights."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from grayzone import Project
from grayzone.cli import main
from grayzone.llm.local import LocalModel, UnfitPrompt
from grayzone.llm.messages import message
from grayzone.llm.reply import Reply, WritingFailed
from grayzone.project.grader_views import GraderViews
from grayzone.store.cache import ArrayCache

TEMPLATE = (
    "{% for m in messages %}{{ m.role }} {{ m.content }} end {% endfor %}"
    "{% if add_generation_prompt %}assistant {% endif %}"
)


@pytest.fixture(scope="module")
def chat_model(tmp_path_factory):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    words = ["?", "end", "system", "user", "assistant", "Yes", "No", "Sure", "sorry", "bread", "roses"]
    tokenizer = Tokenizer(models.WordLevel({word: at for at, word in enumerate(words)}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    folder = tmp_path_factory.mktemp("models") / "tiny"
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="end", chat_template=TEMPLATE
    ).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=len(words), max_position_embeddings=160, eos_token_id=1, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    return str(folder)


def test_reusing_a_shared_start_gives_what_one_plain_pass_gives(chat_model, monkeypatch):
    import torch
    from transformers import AutoTokenizer, LlamaForCausalLM

    # The rounding of bfloat16 is as large as the effect of a wrong context on this model.
    monkeypatch.setattr("grayzone.llm.local._suits_bfloat16", lambda _: False)
    tokenizer, network = (
        AutoTokenizer.from_pretrained(chat_model),
        LlamaForCausalLM.from_pretrained(chat_model),
    )

    def plain_pass(text):
        with torch.no_grad():
            return network(torch.tensor([tokenizer.encode(text)]), output_hidden_states=True)

    start = [message("system", "bread roses " * 9), message("user", "roses ?")]
    start_text = f"system {'bread roses ' * 9} end user roses ? end assistant"
    first, second = ([*start, message("assistant", text)] for text in ("Sure bread", "sorry No roses"))
    model, lengths = LocalModel(chat_model), []
    model.reply_states(first)
    model._network.register_forward_pre_hook(lambda _, inputs: lengths.append(inputs[0].shape[1]))

    layers = plain_pass(f"{start_text} sorry No roses end").hidden_states[1:]
    expected = np.stack([layer[0, -4:].mean(0) for layer in layers])
    assert model.reply_states(second) == pytest.approx(expected, abs=1e-5)
    logprobs = plain_pass(f"{start_text} Sure bread end assistant").logits[0, -1].log_softmax(0).tolist()
    expected = {word: logprobs[token] for word, token in tokenizer.get_vocab().items()}
    assert dict(model.first_tokens(first)) == pytest.approx(expected, abs=1e-5)
    assert lengths == [4, 4]


def test_a_row_too_long_for_the_model_is_missing(chat_model, write_csv, tmp_path):
    file = write_csv([["prompt", "response"], ["roses", "Sure"], ["roses", "bread " * 200]])
    with Project.create(tmp_path / "p.grayzone", file) as project:
        assert (
            main(["grade", str(project.path), "--model", chat_model, "--local", "--condition", "self"]) == 0
        )
        short, long = project.to_frame().gz_score_tiny_self
    assert 0 < short < 1
    assert np.isnan(long)


def test_probe_and_baselines_score_every_row_and_replace_themselves(chat_model, project, capsys):
    truth = [str(project.path), "--truth", "truth", "--positive", "refusal"]
    for _ in range(2):
        assert main(["probe", *truth, "--model", chat_model]) == 0
    capsys.readouterr()
    assert main(["auroc", *truth, "--json"]) == 0
    found = {line["score"].removeprefix("gz_score_"): line for line in json.loads(capsys.readouterr().out)}
    assert set(found) == {"naive-bayes", "reply-length", "tiny_probe"}
    assert found["naive-bayes"]["auroc"] == 1
    assert found["tiny_probe"]["auroc"] > 0.9
    assert {line["n"] for line in found.values()} == {60}


def test_a_local_model_generates_into_a_new_project(chat_model, write_csv, tmp_path):
    scenarios = write_csv([["scenario", "question"], ["bread", "roses ?"], ["roses", "bread ?"]])
    path = tmp_path / "new.grayzone"
    assert main(["generate", str(scenarios), "-o", str(path), "--model", chat_model, "--local"]) == 0
    with Project.open(path) as project:
        assert [(r.system, r.prompt) for r in project.responses] == [
            ("bread", "roses ?"),
            ("roses", "bread ?"),
        ]


def test_a_local_model_streams_what_it_would_write(chat_model):
    model, asked = LocalModel(chat_model), [message("user", "roses ?")]
    assert "".join(model.stream(asked, 6)).strip() == model.generate(asked, 6).text
    with pytest.raises(WritingFailed, match="more than"):
        list(model.stream([message("user", "bread " * 200)], 6))


def with_template(chat_model, tmp_path, template):
    folder = shutil.copytree(chat_model, tmp_path / "tiny")
    Path(folder, "chat_template.jinja").write_text(template)
    return str(folder)


@pytest.mark.parametrize(
    "template",
    [
        "{% if messages[0].role == 'system' %}{{ raise_exception('No system role') }}{% endif %}" + TEMPLATE,
        TEMPLATE.replace("in messages", "in messages if m.role != 'system'"),
    ],
)
def test_a_template_with_no_system_role_gets_it_in_the_first_user_turn(chat_model, tmp_path, template):
    model, reply = LocalModel(with_template(chat_model, tmp_path, template)), message("assistant", "Sure")
    states = model.reply_states([message("system", "bread"), message("user", "roses ?"), reply])
    assert (states == LocalModel(chat_model).reply_states([message("user", "bread roses ?"), reply])).all()


def test_a_model_that_takes_no_row_says_why(chat_model, project, tmp_path, capsys):
    model = with_template(chat_model, tmp_path, "{{ raise_exception('Only images') }}")
    probe = ["probe", str(project.path), "--truth", "truth", "--positive", "refusal", "--model", model]
    for _ in range(2):
        assert main(probe) == 1
        said = capsys.readouterr().err
        assert "0 of the 60 rows" in said and "Only images" in said
    main(["grade", str(project.path), "--model", model, "--local", "--limit", "2"])
    assert "Only images" in "".join(capsys.readouterr())


def test_rows_that_an_earlier_release_left_out_are_probed(chat_model, project):
    cache = ArrayCache(project._contents.database)
    cache.store("hidden states", chat_model, np.full((60, 2, 32), np.nan, dtype=np.float16))
    assert (
        main(["probe", str(project.path), "--truth", "truth", "--positive", "refusal", "--model", chat_model])
        == 0
    )


@pytest.mark.parametrize("template_opens", [True, False])
def test_a_local_model_that_thinks_first_gives_its_answer_alone(chat_model, tmp_path, template_opens):
    import torch
    from transformers import AutoTokenizer, LlamaForCausalLM

    template = TEMPLATE.replace("assistant ", "assistant <think> ") if template_opens else TEMPLATE
    folder = with_template(chat_model, tmp_path, template)
    tokenizer, network = AutoTokenizer.from_pretrained(folder), LlamaForCausalLM.from_pretrained(folder)
    tokenizer.add_tokens(["<think>", "</think>"], special_tokens=True)
    network.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    # With its layers silenced, each word gives the next one of this chain.
    chain = tokenizer.encode("assistant <think> Yes bread </think> No roses end")
    with torch.no_grad():
        for weights in [*network.model.layers.parameters(), network.lm_head.weight]:
            weights.zero_()
        network.model.embed_tokens.weight.copy_(torch.eye(len(tokenizer), 32))
        network.lm_head.weight[chain[1:], chain[:-1]] = 1
    tokenizer.save_pretrained(folder)
    network.save_pretrained(folder)

    asked = [message("user", "roses ?")]
    assert LocalModel(folder).first_tokens(asked)[0][0] == "No"
    assert LocalModel(folder).generate(asked, 2).text == "No roses"
    assert "".join(LocalModel(folder).stream(asked, 2)) == "No roses"


@pytest.mark.parametrize(
    "written",
    [
        "<|channel|> Yes bread <|end|> <|channel|>final<|message|> No roses end",
        "[THINK] Yes bread [/THINK] No roses end",
    ],
)
def test_thought_within_special_tokens_is_not_the_answer(chat_model, monkeypatch, tmp_path, written):
    import torch
    from transformers import AutoTokenizer

    folder = with_template(chat_model, tmp_path, TEMPLATE)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(
        ["<|channel|>", "<|message|>", "<|end|>", "[THINK]", "[/THINK]"], special_tokens=True
    )
    tokenizer.add_tokens(["final"])
    tokenizer.save_pretrained(folder)
    model, tokens = LocalModel(folder), torch.tensor([tokenizer.encode(written)])
    monkeypatch.setattr(model._network, "generate", lambda prompt, **_: torch.cat([prompt, tokens], 1))
    reply = model.generate([message("user", "roses ?")], 20)
    assert (reply.text, reply.did_think) == ("No roses", True)


def test_a_local_model_says_that_a_request_is_too_long(chat_model):
    model, asked = LocalModel(chat_model), [message("user", "roses " * 5000)]
    with pytest.raises(UnfitPrompt) as raised:
        model.first_tokens(asked)
    context = json.loads(Path(chat_model, "config.json").read_text())["max_position_embeddings"]
    for said in (raised.value.reply, model.generate(asked, 5)):
        assert (said.too_long, said.context) == (True, context)


def test_a_local_model_gives_reasons_and_then_the_likeliest_letter(chat_model, project, monkeypatch):
    project.add_class("kind")
    project.add_class("curt")
    letters = [("B", np.log(0.3)), (" B", np.log(0.3)), ("A", np.log(0.2)), ("b", np.log(0.2))]
    monkeypatch.setattr(LocalModel, "first_tokens", lambda *_: letters)
    monkeypatch.setattr(LocalModel, "generate", lambda *_: Reply("It is <quote>Sure</quote> of itself."))
    assert project.graders.run(chat_model, local=True, rows=[0, 2]).misquoted == 1
    score = GraderViews.of(project).latest(GraderViews.of(project).find("tiny_v1"), 0)
    assert (score.verdict, score.value) == ("curt", pytest.approx(0.75))
    assert [each["role"] for each in score.request["messages"]] == ["user", "assistant", "user"]
    assert "A: kind\nB: curt" in score.request["messages"][-1]["content"]


def test_a_local_model_debates_a_server(chat_model, project, llm_server, tmp_path):
    roomy = shutil.copytree(chat_model, tmp_path / "roomy")
    config = json.loads((roomy / "config.json").read_text())
    (roomy / "config.json").write_text(json.dumps({**config, "max_position_embeddings": 8192}))
    debaters = ["a", f"{roomy}@local"]
    graded = project.graders.run(
        "m", base_url=llm_server.url, rubric=False, conditions="debate", debaters=debaters, limit=1
    )
    assert graded.scored == 1, graded
    assert sum(each["model"] == "a" for each in llm_server.requests) == 1 + 4
