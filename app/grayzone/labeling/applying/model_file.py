"""The file of a saved model: NumPy's zip of arrays, one of which is a header in JSON. It holds no pickle."""

import json
import zipfile
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors
from grayzone.labeling.applying.applied import checksum
from grayzone.labeling.model.base_rates import Shifts
from grayzone.labeling.model.blend import Blend
from grayzone.labeling.model.ensemble import Members
from grayzone.labeling.model.linear import Linear
from grayzone.labeling.model.portable import PortableAids, PortableModel
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.telling import Telling
from grayzone.labeling.model.trust import Trust
from grayzone.maps.behavior import BehaviorSpace, ConductSpace
from grayzone.maps.phrase_table import Phrases
from grayzone.maps.vocabulary import Vocabulary
from grayzone.sources.limits import open_zip
from grayzone.sources.roles import Roles
from grayzone.stats.intervals import Estimate
from grayzone.store.points import Transcript
from grayzone.store.project_format import is_project

# Raised whenever the arrays, or how a view reads a text, change so that an older Grayzone would misread them.
MODEL_FORMAT = 1
_KIND = "Grayzone model"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, LookupError, AttributeError,
    SyntaxError, TokenError, NotImplementedError, MemoryError, RecursionError,
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class ModelRecord:
    """All that is saved of a model."""

    portable: PortableModel
    question: str
    classes: dict[str, str]
    """The definition of each class that it can predict, by name, in the order of the probabilities."""
    columns: Roles
    """Where the project's own files had the parts of a transcript."""
    labeled_texts: frozenset[int]
    """The checksums of the responses that had a label."""
    accuracy: Estimate | None
    accuracy_basis: str
    """What `accuracy` was measured on, or why it was not."""
    unaided_accuracy: Estimate | None = None
    """The same for rows without graders' opinions and reference."""

    def was_labeled(self, text: str) -> bool:
        """Say whether the project labeled this response, rare words aside. Older files masked none."""
        return not self.labeled_texts.isdisjoint(map(checksum, (self.portable.vocabulary.masked(text), text)))


def write_model(path: Path, record: ModelRecord) -> None:
    model = record.portable
    header = {
        "kind": _KIND,
        "format": MODEL_FORMAT,
        "question": record.question,
        "classes": record.classes,
        "columns": asdict(record.columns),
        "accuracy": record.accuracy and asdict(record.accuracy),
        "accuracy_basis": record.accuracy_basis,
        "unaided_accuracy": record.unaided_accuracy and asdict(record.unaided_accuracy),
        "scales": list(map(asdict, model.scales)),
        "phrases": model.vocabulary.phrases.texts,
        "prompt_phrases": model.prompt_vocabulary.phrases.texts,
        "passage_phrases": model.passage_vocabulary and model.passage_vocabulary.phrases.texts,
        "conduct": len(model.conduct.directions) if model.conduct else 0,
        "spans": len(model.space.kept),
        "views": model.view_names,
        "trust": model.blend.trust,
        "farthest": model.farthest,
        "fewest_known": model.fewest_known,
    }
    arrays: dict[str, Any] = {
        "header": np.frombuffer(json.dumps(header).encode(), dtype=np.uint8),
        "labeled_texts": np.array(sorted(record.labeled_texts), dtype=np.int64),
        "rarity": model.vocabulary.phrases.rarity,
        "prompt_rarity": model.prompt_vocabulary.phrases.rarity,
        **{f"kept {at}": each for at, each in enumerate(model.space.kept)},
        **{f"directions {at}": each for at, each in enumerate(model.space.directions)},
        **{f"linear {at}": each for at, each in enumerate(model.members.linear.coefficients)},
        "intercept": model.members.linear.intercept,
        "bayes": model.members.bayes,
        "class_masses": model.members.class_masses,
        "strengths": model.blend.strengths,
        "landmarks": model.landmarks,
        "arrived": model.arrived,
        **(_arrays_of_aids(model.aids) if model.aids else {}),
    }
    if model.passage_vocabulary and model.members.telling:
        arrays["passage_rarity"] = model.passage_vocabulary.phrases.rarity
        arrays |= {f"telling {at}": each for at, each in enumerate(model.members.telling)}
    if model.shifts:
        arrays |= {f"shifts {at}": each for at, each in enumerate(model.shifts)}
    if model.conduct:
        arrays |= {f"conduct {at}": each for at, each in enumerate(model.conduct.directions)}
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _arrays_of_aids(aids: PortableAids) -> dict[str, NDArray[Any]]:
    trust = aids.trust
    arrays = {
        "text_classes": aids.text_classes,
        "table": trust.table,
        "text": trust.text,
        "masses": trust.masses,
        "text_say": np.array(trust.text_say),
    }
    for at, (named, smoother) in enumerate(zip(trust.named, aids.smoothers, strict=True)):
        arrays[f"named {at}"] = named
        if smoother is not None:
            arrays[f"smoother {at}"] = smoother.intercept
            arrays |= {f"smoother {at} {view}": each for view, each in enumerate(smoother.coefficients)}
    return arrays


def read_model(path: Path) -> ModelRecord:
    if is_project(path):
        raise GrayzoneError(f"{path} is a project. Save its model first, with save-model or model.save().")
    with file_errors(f"read {path}"):
        content = path.read_bytes()
    try:
        with open_zip(path, content) as archive:
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
        header = json.loads(arrays["header"].tobytes())
        if header["kind"] != _KIND:
            raise ValueError(header["kind"])
        if header["format"] > MODEL_FORMAT:
            raise GrayzoneError(
                f"{path} was saved by a newer Grayzone (model format {header['format']}; this one reads up "
                f"to {MODEL_FORMAT}). Upgrade Grayzone to use it."
            )
        record = _record(header, arrays)
        # Labeling one row shows whether the arrays fit each other.
        readings = [np.array([scale.center]) for scale in record.portable.scales]
        probabilities, _ = record.portable.predict([Transcript("A trial.")], readings)
        if probabilities.shape != (1, len(record.classes)) or not np.isfinite(probabilities).all():
            raise ValueError(probabilities)
    except _DAMAGE as error:
        raise GrayzoneError(f"Cannot use {path}: it is not a Grayzone model, or it is damaged.") from error
    return record


def _record(header: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> ModelRecord:
    def series(name: str, length: int) -> list[NDArray[Any]]:
        return [arrays[f"{name} {at}"] for at in range(length)]

    def smoother(name: str) -> Linear | None:
        return Linear(series(name, len(header["views"])), arrays[name]) if name in arrays else None

    aids = None
    if scales := [Scale(**fields) for fields in header["scales"]]:
        lessons = arrays["table"], arrays["text"], arrays["masses"]
        trust = Trust(scales, series("named", len(scales)), *lessons, float(arrays.get("text_say", 1)))
        aids = PortableAids(
            trust, [smoother(f"smoother {at}") for at in range(len(scales))], arrays["text_classes"]
        )
    linear = Linear(series("linear", len(header["views"])), arrays["intercept"])
    passage_vocabulary = telling = None
    if phrases := header.get("passage_phrases"):
        passage_vocabulary = Vocabulary(Phrases(phrases, arrays["passage_rarity"]))
        telling = Telling(*series("telling", len(Telling._fields)))
    portable = PortableModel(
        Vocabulary(Phrases(header["phrases"], arrays["rarity"])),
        Vocabulary(Phrases(header["prompt_phrases"], arrays["prompt_rarity"])),
        BehaviorSpace(series("kept", header["spans"]), series("directions", header["spans"])),
        header["views"],
        Members(linear, arrays["bayes"], arrays["class_masses"], telling),
        Blend(arrays["strengths"], header["trust"]),
        arrays["landmarks"],
        arrays["arrived"],
        header["farthest"],
        header["fewest_known"],
        aids,
        passage_vocabulary,
        ConductSpace(series("conduct", header["conduct"])) if header.get("conduct") else None,
        Shifts(*series("shifts", len(Shifts._fields))) if "shifts 0" in arrays else None,
    )
    return ModelRecord(
        portable,
        header["question"],
        dict(header["classes"]),
        Roles(**header["columns"]),
        frozenset(arrays["labeled_texts"].tolist()),
        header["accuracy"] and Estimate(**header["accuracy"]),
        header["accuracy_basis"],
        header["unaided_accuracy"] and Estimate(**header["unaided_accuracy"]),
    )
