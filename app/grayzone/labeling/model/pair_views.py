"""The views of pairs. Swapping a pair's sides negates its differences, and leaves all else as it is."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints
from grayzone.labeling.model.evidence import Evidence
from grayzone.labeling.model.views import View, prompt_views, response_views, same_prompt_view
from grayzone.maps.half_vectors import taken
from grayzone.maps.phrase_table import PhraseTable
from grayzone.maps.sides import Sides

_LIKENESS_BANDS = np.linspace(0, 1, 6)


def pair_evidence(sides: Sides, prompts: tuple[PhraseTable, Ints]) -> Evidence:
    """Return evidence whose `differences` tell which side wins, and whose `views` tell whether one does."""
    prompt_phrases, prompt_of_row = prompts
    first_rows, point_of_row = np.unique(_first_identical(sides, prompt_of_row), return_inverse=True)
    behavior = taken(sides.behavior, first_rows)
    views = {
        "behavior": View(behavior, point_of_row, 0.1, is_explored=True),
        "likeness": View(_likeness(sides, first_rows), point_of_row, 0.5),
        **prompt_views(prompt_phrases, prompt_of_row),
        **same_prompt_view(prompt_phrases, prompt_of_row),
    }
    of_texts = response_views(sides.table, np.arange(len(sides.table)), sides.vectors)
    differences = {name: _a_less_b(view, sides.texts) for name, view in of_texts.items()}
    log_lengths = np.log1p(sides.table.lengths, dtype=np.float32)[:, None]
    differences["longer"] = View(log_lengths, sides.texts[0], 0.1, less_item_of_row=sides.texts[1])
    is_named = np.arange(len(sides.names)) > 0
    models = sparse.csr_matrix(sparse.diags(is_named.astype(np.float32)))
    differences["models"] = View(models, sides.models[0], 0.5, less_item_of_row=sides.models[1])
    no_graph = sparse.csr_matrix((len(behavior), len(behavior)))
    return Evidence(
        point_of_row, behavior, sides.table, prompt_phrases, no_graph, views, differences=differences
    )


def _first_identical(sides: Sides, prompt_of_row: Ints) -> Ints:
    """Return, for each pair, the first with its prompt, texts and models, whichever sides those are on."""
    # Bare votes have no text, and are not identical for that.
    codes = np.where(sides.table.lengths[sides.texts].any(axis=0), 0, 1 + np.arange(len(prompt_of_row)))
    for key in (prompt_of_row, *np.sort(sides.texts, axis=0), *np.sort(sides.models, axis=0)):
        _, firsts, codes = np.unique(codes * (key.max() + 1) + key, return_index=True, return_inverse=True)
    return np.asarray(firsts[codes])


def _a_less_b(view: View, texts: Ints) -> View:
    a, b = view.item_of_row[texts]
    return replace(view, item_of_row=a, less_item_of_row=b)


def _likeness(sides: Sides, rows: Ints) -> Floats:
    """Return bands of the cosine between each pair's texts, and last whether they are one text."""
    a, b = sides.texts[:, rows]
    bands = np.exp(-(((sides.cosines[rows] - _LIKENESS_BANDS) * 5) ** 2)) / 2
    return np.column_stack([bands, (a == b) & (sides.table.lengths[a] > 0)]).astype(np.float32)
