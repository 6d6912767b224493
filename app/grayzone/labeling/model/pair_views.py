"""The views of pairs. Swapping a pair's sides negates its differences, and leaves all else as it is."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from grayzone.arrays import Floats, Ints, first_alike
from grayzone.labeling.model.evidence import Evidence, read_prompts
from grayzone.labeling.model.views import View, prompt_views, response_views, same_prompt_view
from grayzone.maps.sides import Pairs, Sides
from grayzone.maps.vocabulary import Vocabulary

_ROWS_PER_PART = 10_000
_LIKENESS_BANDS = np.linspace(0, 1, 6)


def pair_evidence(pairs: Pairs, sides: Sides, prompt_vocabulary: Vocabulary | None = None) -> Evidence:
    """Return evidence whose `differences` tell which side wins, and whose `views` tell whether one does."""
    prompt_phrases, prompt_of_row = read_prompts(pairs.prompts, prompt_vocabulary)
    keys = np.column_stack([prompt_of_row, *np.sort(sides.texts, axis=0), *np.sort(sides.models, axis=0)])
    # Bare votes have no text, and are not identical for that.
    has_text = sides.table.lengths[sides.texts].sum(axis=0)
    alike = first_alike([str(key) if has else "" for key, has in zip(keys.tolist(), has_text, strict=True)])
    first_rows, point_of_row = np.unique(alike, return_inverse=True)
    behavior = sides.behavior(first_rows)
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


def _a_less_b(view: View, texts: Ints) -> View:
    a, b = view.item_of_row[texts]
    return replace(view, item_of_row=a, less_item_of_row=b)


def _likeness(sides: Sides, rows: Ints) -> Floats:
    """Return bands of the cosine between each pair's texts, and last whether they are one text."""
    phrases, (a, b) = sides.table.evenly_weighted, np.sort(sides.texts[:, rows], axis=0)
    parts = np.array_split(np.arange(len(rows)), len(rows) // _ROWS_PER_PART + 1)
    cosines = np.vstack(
        [np.asarray(phrases[a[part]].multiply(phrases[b[part]]).sum(axis=1)) for part in parts]
    )
    bands = np.exp(-(((cosines - _LIKENESS_BANDS) * 5) ** 2)) / 2
    return np.column_stack([bands, (a == b) & (sides.table.lengths[a] > 0)]).astype(np.float32)
