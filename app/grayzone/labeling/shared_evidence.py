"""The evidence that a saved model is fitted to. It has only the phrases that many conversations share."""

from grayzone.arrays import Ints, fixed_sample
from grayzone.errors import GrayzoneError
from grayzone.labeling.model.evidence import Evidence, build_evidence, read_prompts
from grayzone.labeling.model.pair_views import pair_evidence
from grayzone.labeling.model.portable import Reader, landmarks_of
from grayzone.labeling.shared_text import FEWEST_CONVERSATIONS, shared_phrases
from grayzone.maps.behavior import BehaviorSpace, ConductSpace
from grayzone.maps.sides import Sides
from grayzone.maps.vocabulary import Vocabulary
from grayzone.store.responses import Responses

_PAIRS_SAMPLED = 2000


def shared_evidence(whole: Evidence, rows: Responses, conversations: Ints) -> tuple[Evidence, Reader]:
    """Make portable evidence from the project's `whole`, and a reader of new rows with its directions."""
    known = (
        text
        for each in (whole.phrases, whole.prompt_phrases, whole.passages)
        if each is not None
        for text in each.phrases.texts
    )
    shared = shared_phrases(rows, conversations, known)
    if not shared:
        raise GrayzoneError(
            f"A saved predictor holds only words that {FEWEST_CONVERSATIONS} or more "
            "conversations share, and this project has none. Add more conversations to it."
        )
    table, passages = whole.phrases.only(shared), whole.passages and whole.passages.only(shared)
    space, conduct = BehaviorSpace.learn(table), None
    behavior = space.place(table)
    if passages and rows.has_turns:
        conduct = ConductSpace.learn(passages, rows.first_rows)
        behavior = conduct.place(behavior, passages, rows.first_rows)
    for_prompts = Vocabulary(whole.prompt_phrases.phrases.only(shared)[0])
    evidence = build_evidence(
        table, rows.point_of_row, read_prompts(rows.prompts, for_prompts), behavior, whole.graph, passages
    ).portable()
    sample = [rows.texts[at] for at in landmarks_of(evidence).tolist()]
    return evidence, Reader.of(evidence, space, conduct, sample)


def shared_pairs(
    whole: Evidence, texts: Ints, rows: Responses, conversations: Ints, model_names: list[str]
) -> tuple[Evidence, Reader]:
    """Make portable evidence on pairs, whose `texts` are as in `Sides`. Bare votes need no words."""
    known = whole.phrases.phrases, whole.prompt_phrases.phrases
    shared = shared_phrases(rows, conversations, (text for each in known for text in each.texts))
    table, for_prompts = whole.phrases.only(shared), Vocabulary(known[1].only(shared)[0])
    space = BehaviorSpace.learn(table)
    sides = Sides.of(table, texts, rows.models, space, model_names)
    evidence = pair_evidence(sides, read_prompts(rows.prompts, for_prompts)).portable()
    sampled = rows.at(fixed_sample(len(rows), _PAIRS_SAMPLED))
    sample = [text for row in sampled for text in (row.text, row.rival or "")]
    return evidence, Reader.of(evidence, space, None, sample)
