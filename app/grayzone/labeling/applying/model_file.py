"""The file of a saved model: NumPy's zip of arrays, one of which is a header in JSON. It holds no pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count, islice, takewhile
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grayzone.atomic import atomic_path
from grayzone.errors import GrayzoneError, file_errors
from grayzone.labeling.applying.checksums import checksum
from grayzone.labeling.model.base_rates import Shifts
from grayzone.labeling.model.blend import Blend
from grayzone.labeling.model.ensemble import Members
from grayzone.labeling.model.linear import Linear
from grayzone.labeling.model.links import link_of
from grayzone.labeling.model.portable import PortableAids, PortableModel, PortableTags, Reader
from grayzone.labeling.model.portable_values import PortableValues
from grayzone.labeling.model.scales import Scale
from grayzone.labeling.model.telling import Telling
from grayzone.labeling.model.trust import Trust
from grayzone.labeling.model.value_prediction import ValueModel
from grayzone.maps.behavior import BehaviorSpace, ConductSpace
from grayzone.maps.phrase_table import Phrases
from grayzone.maps.vocabulary import Vocabulary
from grayzone.sources.limits import open_zip
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.roles import Roles
from grayzone.stats.intervals import Estimate
from grayzone.store.kinds import kind_named
from grayzone.store.points import Transcript
from grayzone.store.project_format import is_project
from grayzone.store.source_files import PairColumns

# Raised whenever the arrays, or how a view reads a text, change so that an older Grayzone would misread them.
MODEL_FORMAT = 3
_KIND = "Grayzone model"
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, EOFError, ValueError, TypeError, LookupError, AttributeError,
    SyntaxError, TokenError, NotImplementedError, MemoryError, RecursionError,
)  # fmt: skip

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class ModelRecord:
    """All that is saved of a model."""

    portable: PortableModel | PortableValues | PortableTags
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
    pair: PairColumns | None = None
    """Where the project's files had response B and the models, if its rows were pairs."""
    pointers: tuple[Pointer, ...] = ()
    """The paths that the project's files were read by."""
    models: tuple[str, ...] = ()
    """The LLMs that enough of the project's conversations came from."""

    def was_labeled(self, text: str) -> bool:
        """Say whether the project labeled this response, rare words aside. Older files masked none."""
        return not self.labeled_texts.isdisjoint(
            map(checksum, (self.portable.reader.vocabulary.masked(text), text))
        )


def write_model(path: Path, record: ModelRecord) -> None:
    model, reader = record.portable, record.portable.reader
    header: dict[str, Any] = {
        "kind": _KIND,
        "format": MODEL_FORMAT,
        "question": record.question,
        "question_kind": str(model.kind),
        "classes": record.classes,
        "pair": record.pair,
        "columns": asdict(record.columns),
        "pointers": [each.paths for each in record.pointers],
        "models": record.models,
        "accuracy": record.accuracy and asdict(record.accuracy),
        "accuracy_basis": record.accuracy_basis,
        "unaided_accuracy": record.unaided_accuracy and asdict(record.unaided_accuracy),
        "scales": list(map(asdict, model.scales)),
        "phrases": reader.vocabulary.phrases.texts,
        "prompt_phrases": reader.prompt_vocabulary.phrases.texts,
        "passage_phrases": reader.passage_vocabulary and reader.passage_vocabulary.phrases.texts,
        "views": reader.view_names,
        "farthest": reader.farthest,
        "fewest_known": reader.fewest_known,
    }
    arrays: dict[str, Any] = {
        "labeled_texts": np.array(sorted(record.labeled_texts), dtype=np.int64),
        "rarity": reader.vocabulary.phrases.rarity,
        "prompt_rarity": reader.prompt_vocabulary.phrases.rarity,
        **_numbered("kept", reader.space.kept),
        **_numbered("directions", reader.space.directions),
        "landmarks": reader.landmarks,
    }
    if reader.passage_vocabulary:
        arrays["passage_rarity"] = reader.passage_vocabulary.phrases.rarity
    if reader.conduct:
        arrays |= _numbered("conduct", reader.conduct.directions)
    if isinstance(model, PortableValues):
        header |= {"model_names": model.model_names, "ratings": len(model.smoothers)}
        arrays |= _arrays_of_values(model)
    elif isinstance(model, PortableTags):
        header["tags"] = {}
        for at, (tag, part) in enumerate(model.parts.items()):
            if isinstance(part, PortableModel):
                header["tags"][tag] = {"trust": part.blend.trust, "scales": len(part.scales)}
                arrays |= {f"tag {at} {name}": each for name, each in _arrays_of_classes(part).items()}
            else:
                header["tags"][tag] = {"chance": part}
    else:
        header["trust"] = model.blend.trust
        arrays |= _arrays_of_classes(model)
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _numbered(name: str, arrays: Iterable[NDArray[Any]]) -> Arrays:
    return {f"{name} {at}": each for at, each in enumerate(arrays)}


def _series(arrays: Arrays, name: str) -> list[NDArray[Any]]:
    return [arrays[key] for key in takewhile(arrays.__contains__, (f"{name} {at}" for at in count()))]


def _arrays_of_linears(name: str, linears: Sequence[Linear | None]) -> Arrays:
    arrays: Arrays = {}
    for at, linear in enumerate(linears):
        if linear is not None:
            arrays |= {f"{name} {at}": linear.intercept, **_numbered(f"{name} {at}", linear.coefficients)}
    return arrays


def _linears(arrays: Arrays, name: str, length: int) -> list[Linear | None]:
    keys = (f"{name} {at}" for at in range(length))
    return [Linear(_series(arrays, key), arrays[key]) if key in arrays else None for key in keys]


def _arrays_of_values(model: PortableValues) -> Arrays:
    arrays = _arrays_of_linears("smoother", model.smoothers)
    for name, own in ("by text", model.by_text), ("aided", model.aided):
        if own:
            arrays |= {f"link {name}": own.link.weights, **_arrays_of_linears(name, own.linears)}
    return arrays


def _arrays_of_classes(model: PortableModel) -> Arrays:
    return {
        **_numbered("linear", model.members.linear.coefficients),
        "intercept": model.members.linear.intercept,
        "bayes": model.members.bayes,
        "class_masses": model.members.class_masses,
        "strengths": model.blend.strengths,
        "arrived": model.arrived,
        **_numbered("telling", model.members.telling or ()),
        **_numbered("shifts", model.shifts or ()),
        **(_arrays_of_aids(model.aids) if model.aids else {}),
    }


def _arrays_of_aids(aids: PortableAids) -> Arrays:
    trust = aids.trust
    arrays = {
        "text_classes": aids.text_classes,
        "table": trust.table,
        "text": trust.text,
        "masses": trust.masses,
        "text_say": np.array(trust.text_say),
    }
    return arrays | _numbered("named", trust.named) | _arrays_of_linears("smoother", aids.smoothers)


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


def _reader(header: dict[str, Any], arrays: Arrays) -> Reader:
    phrases, conduct = header.get("passage_phrases"), _series(arrays, "conduct")
    return Reader(
        Vocabulary(Phrases(header["phrases"], arrays["rarity"])),
        Vocabulary(Phrases(header["prompt_phrases"], arrays["prompt_rarity"])),
        BehaviorSpace(_series(arrays, "kept"), _series(arrays, "directions")),
        header["views"],
        arrays["landmarks"],
        header["farthest"],
        header["fewest_known"],
        Vocabulary(Phrases(phrases, arrays["passage_rarity"])) if phrases else None,
        ConductSpace(conduct) if conduct else None,
    )


def _model_of_tags(
    header: dict[str, Any], arrays: Arrays, scales: list[Scale], reader: Reader
) -> PortableTags:
    parts: dict[str, PortableModel | float] = {}
    left = iter(scales)
    for at, (tag, said) in enumerate(header["tags"].items()):
        prefix = f"tag {at} "
        own = {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}
        parts[tag] = (
            _model_of_classes(said, own, list(islice(left, said["scales"])), reader)
            if own
            else float(said["chance"])
        )
    return PortableTags(reader, parts)


def _model_of_classes(
    header: dict[str, Any], arrays: Arrays, scales: list[Scale], reader: Reader
) -> PortableModel:
    aids, shifts = None, _series(arrays, "shifts")
    if scales:
        lessons = arrays["table"], arrays["text"], arrays["masses"]
        trust = Trust(scales, _series(arrays, "named"), *lessons, float(arrays.get("text_say", 1)))
        aids = PortableAids(trust, _linears(arrays, "smoother", len(scales)), arrays["text_classes"])
    linear = Linear(_series(arrays, "linear"), arrays["intercept"])
    telling = Telling(*_series(arrays, "telling")) if reader.passage_vocabulary else None
    members = Members(linear, arrays["bayes"], arrays["class_masses"], telling)
    blend = Blend(arrays["strengths"], header["trust"])
    return PortableModel(reader, members, blend, arrays["arrived"], aids, Shifts(*shifts) if shifts else None)


def _model_of_values(
    header: dict[str, Any], arrays: Arrays, scales: list[Scale], reader: Reader
) -> PortableValues:
    kind = kind_named(header["question_kind"])
    if kind.names != list(header["classes"]):
        raise ValueError(kind)

    def model(name: str) -> ValueModel:
        linears = filter(None, _linears(arrays, name, len(_series(arrays, name))))
        return ValueModel(list(linears), replace(link_of(kind), weights=arrays[f"link {name}"]))

    smoothers, aided = _linears(arrays, "smoother", header["ratings"]), model("aided") if scales else None
    return PortableValues(
        reader, kind, model("by text"), aided, scales, smoothers, list(header["model_names"])
    )


def _record(header: dict[str, Any], arrays: Arrays) -> ModelRecord:
    kind = header.get("question_kind")
    model_of = _model_of_tags if kind == "tags" else _model_of_values if kind else _model_of_classes
    portable = model_of(
        header, arrays, [Scale(**fields) for fields in header["scales"]], _reader(header, arrays)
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
        PairColumns(*header["pair"]) if header.get("pair") else None,
        tuple(Pointer(**paths) for paths in header.get("pointers", ())),
        tuple(header.get("models", ())),
    )
