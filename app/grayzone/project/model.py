"""`project.model`: keeping the model, and labeling other responses with it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from grayzone.arguments import checked
from grayzone.labeling.bare_prediction import BarePrediction
from grayzone.labeling.row_labels import RowLabels
from grayzone.progress import Progress, no_progress
from grayzone.project.call_group import AnyPath, CallGroup
from grayzone.project.predictions import Predictions
from grayzone.sources.choices import Remembered
from grayzone.sources.pointing.pointer import Paths, Pointer
from grayzone.sources.roles import Roles
from grayzone.stats.intervals import Estimate
from grayzone.store.source_files import SourceFile

if TYPE_CHECKING:
    from grayzone.labeling.applying.applied import Applied
    from grayzone.labeling.applying.input_columns import InputColumns
    from grayzone.labeling.applying.model_file import ModelRecord
    from grayzone.labeling.applying.saved_model import SavedModel


class Model(CallGroup):
    @checked
    def save(self, path: AnyPath) -> "SavedModel":
        """Write a file for `grayzone.load_model` and `grayzone apply`. It holds only widely shared words."""
        from grayzone.labeling.applying.model_file import write_model
        from grayzone.labeling.applying.saved_model import SavedModel

        target = self._contents.check_output(Path(path))
        write_model(target, record := self._record())
        return SavedModel(record)

    @checked
    def apply(
        self,
        input: AnyPath,
        output: AnyPath,
        *,
        response: str | Sequence[str] | None = None,
        prompt: str | None = None,
        scheduler: str | None = None,
        by: str | None = None,
        sample: int | None = None,
        sample_output: AnyPath | None = None,
        seed: int = 0,
        bom: bool = False,
        progress: Progress = no_progress,
        **paths: Unpack[Paths],
    ) -> "Applied":
        """Label a file, or a folder of Parquet, JSONL and CSV files, exactly as the saved model would."""
        from grayzone.labeling.applying.parts import Sampling
        from grayzone.labeling.applying.run import apply_model

        def train() -> "ModelRecord":
            progress("Training", 0, 0)
            return self._record()

        target = self._contents.check_output(Path(output))
        sampling = Sampling.of(sample, Path(sample_output) if sample_output else None, seed, target)
        if sampling:
            self._contents.check_output(sampling.path)
        columns = self._input_columns(response, prompt, paths)
        return apply_model(
            train, columns, Path(input), target, scheduler, progress, by=by, sampling=sampling, bom=bom
        )

    @checked
    def groupings(self, input: AnyPath) -> list[str]:
        """Return what `apply` can count this log's labels by."""
        from grayzone.labeling.applying.run import groupings_in

        return groupings_in(self._input_columns(None, None, {}), Path(input))

    def _input_columns(
        self, response: str | Sequence[str] | None, prompt: str | None, paths: Paths
    ) -> "InputColumns":
        from grayzone.labeling.applying.input_columns import InputColumns

        return InputColumns.of(
            self._columns(), self._source.pair, self._pointers(), response, prompt, **paths
        )

    @property
    def _source(self) -> SourceFile:
        return next(iter(self._contents.responses.files.values()))

    def _columns(self) -> Roles:
        file = self._source
        return Roles(
            file.response_column, file.prompt_column, system=file.system_column, history=file.history_column
        )

    def _pointers(self) -> tuple[Pointer, ...]:
        return Remembered.of(self._contents.database).pointers

    def _record(self) -> "ModelRecord":
        from grayzone.estimating.accuracy import Accuracy
        from grayzone.estimating.estimates import Estimator
        from grayzone.labeling.applying.checksums import checksums_of_labeled
        from grayzone.labeling.applying.model_file import ModelRecord
        from grayzone.labeling.shared_text import conversation_of_row, shared_models

        responses = self._contents.responses
        answers, predictions = self._question.history.answers(), self._group(Predictions)
        fitted, portable = self._contents.predictor.portable(
            answers, predictions.aids(), predictions.search_log()
        )

        def accuracy_of(prediction: BarePrediction) -> tuple[Estimate | None, str]:
            """Return the accuracy and what it rests on. Of tags, it is the least accurate one's."""
            whole = Estimator.of(RowLabels(answers, prediction), self._question, responses)
            questions = self._question.parts
            each = {tag: Accuracy(own, questions[tag]).on_new_rows() for tag, own in whole.parts.items()}
            tag = min(each, key=lambda tag: getattr(each[tag][0], "estimate", 0))
            accuracy, basis = each[tag]
            if tag and accuracy:
                basis = f"It is that of its least accurate tag, “{tag}”. {basis}"
            elif not accuracy and any(measured for measured, _ in each.values()):
                basis = f"This predictor's accuracy is not measured, since no audit holds for “{tag}”."
            return accuracy, basis

        classes = (answers.classes[at] for at in fitted.class_ids)
        return ModelRecord(
            portable,
            self._question.title,
            {each.name: each.definition for each in classes},
            self._columns(),
            checksums_of_labeled(responses, answers, portable.reader.vocabulary),
            *accuracy_of(fitted),
            accuracy_of(fitted.unaided())[0] if fitted.aided else None,
            self._source.pair,
            self._pointers(),
            tuple(filter(None, shared_models(responses, conversation_of_row(responses)))),
        )
