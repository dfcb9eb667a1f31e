"""A run over files, from its options to its summary."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from .. import _core
from ..document import Sentence
from ..engine import default_engine
from ..errors import ArgumentError, Error
from ..files import PathLike, path_of
from ..formats import BINARY_FORMATS, TABLE_FORMATS, check_ending, compression_of
from ..loaded_model import LoadedModel
from ..options import Options, Route, WriteOptions
from ..reports import Observer, Stats, Summary
from ..targets import FileTarget, Target, open_output, open_target
from ..views import View
from .inputs import Input, find_inputs
from .output import Output, refuse_misplaced_options, refuse_output_among_inputs, refuse_overwriting
from .plan import Plan

Paths = PathLike | Iterable[PathLike]


def spelled(value: object) -> str | None:
    """A value that was counted by, as text."""
    return value if isinstance(value, str | None) else json.dumps(value)


class Enough(Exception):
    """Raise this in a callback of `each_row` or `each_sentence` to stop reading."""


@dataclass(frozen=True)
class FileJob(Plan):
    paths: Sequence[str]
    #: The files that the options were read from.
    other_paths: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        view: View | None,
        inputs: Paths,
        /,
        *,
        parser: LoadedModel | None = None,
        threads: int | None = None,
        on_skip: Callable[[Error], None] | None = None,
        on_progress: Callable[[float], None] | None = None,
        **keywords: Any,
    ) -> FileJob:
        """The job for the arguments of a function in `deprs.batch`."""
        if not isinstance(parser, LoadedModel | None):
            raise ArgumentError(f"expected a parser from deprs.load(), found {type(parser).__name__}")
        engine = parser._engine if parser else default_engine()
        is_one = isinstance(inputs, str | bytes | os.PathLike) or not isinstance(inputs, Iterable)
        if not (paths := list(map(path_of, [inputs] if is_one else inputs))):  # type: ignore[arg-type]
            raise ArgumentError("the list of inputs is empty")
        lists = (keywords.get(name) for name in ("abbreviations", "names"))
        return cls(
            engine if threads is None else replace(engine, threads=threads),
            view,
            Options.of(Route.FILES, keywords),
            Observer(on_skip, on_progress),
            paths,
            [path_of(listed) for listed in lists if isinstance(listed, str | os.PathLike)],
        )

    def write(self, path: PathLike | None) -> Summary:
        """Write the results to a file, a folder or standard output."""
        path = None if path is None or path == "-" else path_of(path)
        inputs = self._inputs()
        output = Output.choose(path, inputs, self.options, self.view)
        refuse_misplaced_options(self.options, inputs, output.format, self.view)
        refuse_output_among_inputs(path, self.paths, is_folder=output.is_folder)
        with ExitStack() as stack:
            if output.is_folder:
                # Importing this takes a moment, which most jobs need not wait.
                from .folder import write_folder

                return self._summary(write_folder(self, inputs, output, stack))
            holds_inputs = (
                self.view is None and not self.options.write.explode and self.options.write.keep is None
            )
            refuse_overwriting(path, inputs, self._other_files(), output.format if holds_inputs else None)
            job = self.engine.job(self.options, self.view)
            target = stack.enter_context(open_target(path))
            return self._summary(
                self._write_file(job, self.with_schema(job, inputs, output, stack), output, target)
            )

    def each_row(self, take: Callable[[dict[str, Any]], object]) -> Summary:
        """Call `take` with each row of the view, in order, but not with rows that failed."""

        def take_rows(carried: list[tuple[str, str]], rows: list[dict[str, Any]]) -> None:
            columns = {name: json.loads(value) for name, value in carried}
            for row in rows:
                take(columns | row)

        return self._call_back("jsonl", lambda job, inputs: job.each_row(inputs, take_rows, self.observer))

    def each_sentence(self, take: Callable[[Sentence], None]) -> Summary:
        """Call `take` with each sentence, or each in which the view finds anything."""

        def take_numbered(sentence: Sentence, number: int | None) -> None:
            if number is not None:
                sentence.extra_lines = [(0, f"# sent_id = {number}"), *sentence.extra_lines]
            if len(sentence):
                take(sentence)

        return self._call_back(
            "conllu", lambda job, inputs: job.each_sentence(inputs, take_numbered, self.observer)
        )

    def count(self) -> tuple[Counter[tuple[Any, ...]], Summary]:
        """The rows of a view of keys, counted by their values."""
        assert self.view is not None
        keys, columns = self.view.keys, self.view.columns
        of_matches = [key for key in keys if key not in columns]
        counts: Counter[tuple[Any, ...]] = Counter()

        def value_of(row: dict[str, Any], key: str) -> object:
            if key not in columns:
                return row[f"key{of_matches.index(key)}"]
            names = list(row)
            found = _core.matching_columns(f"input_{key}", names) or _core.matching_columns(key, names)
            if not found and key == "detected_language":
                raise ArgumentError(
                    "cannot count by detected_language, since all rows have the one that was named"
                )
            value = row[names[found[-1]]] if found else None
            return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

        added = ("detected_language", self.options.write.file_column)
        job = self.with_options(keep=tuple(key for key in columns if key not in added))
        if job.options.write.keep and any(input.format not in TABLE_FORMATS for input in self._inputs()):
            cause = "a key is like V.lemma or e.label, or else the name of a table's column"
            raise ArgumentError(f"cannot count by {job.options.write.keep[0]!r}: {cause}")
        return counts, job.each_row(lambda row: counts.update([tuple(value_of(row, key) for key in keys)]))

    def write_counts(
        self, counts: Sequence[tuple[tuple[Any, ...], int]], path: str | None, format: str
    ) -> None:
        """Write what `count` has found as a table, with a column for each key."""
        keys = self.view.keys if self.view else ()
        columns = [(key, [spelled(values[index]) for values, _ in counts]) for index, key in enumerate(keys)]
        table, job = (
            _core.Inputs.of_counts(columns, [count for _, count in counts]),
            self.engine.job(
                Options(write=WriteOptions(formula_guard=self.options.write.formula_guard)), copies=False
            ),
        )
        job.infer_schema(table, self.observer)
        with open_target(path) as target:
            self._write_file(job, table, Output(path, format, compression_of(path or "")), target)

    def check_output(self, path: str | None, kind: str) -> None:
        """Refuse a place for an output that is made of the job's rows, such as a page or counts."""
        check_ending(path, kind)
        if self.options.write.resume:
            raise ArgumentError("--resume needs a folder as the output, and a format of rows")
        refuse_output_among_inputs(path, self.paths, is_folder=False)
        refuse_overwriting(
            path, find_inputs(self.paths, self.options.read, lambda _: None), self._other_files(), None
        )

    @contextmanager
    def open_output(self, path: str | None, kind: str) -> Iterator[Target]:
        self.check_output(path, kind)
        with open_output(path) as target:
            yield target

    def _inputs(self) -> list[Input]:
        return find_inputs(self.paths, self.options.read, self.observer.warn)

    def _other_files(self) -> list[str]:
        return [*self.other_paths, *filter(None, [self.engine.path])]

    def _call_back(self, format: str, run: Callable[[_core.Job, _core.Inputs], Stats]) -> Summary:
        """The options must be such as an output in `format` takes."""
        inputs = self._inputs()
        refuse_misplaced_options(self.with_options(formula_guard=True).options, inputs, format, self.view)
        try:
            return self._summary(run(self.engine.job(self.options, self.view), _core.Inputs(inputs)))
        except Enough:
            return Summary()

    def _write_file(self, job: _core.Job, inputs: _core.Inputs, output: Output, target: Target) -> Stats:
        if target.is_terminal and (output.compression or output.format in BINARY_FORMATS):
            raise ArgumentError("this output is not text, and would garble the terminal: name a file with -o")
        # The core writes a regular file without Python.
        file = target.file if isinstance(target, FileTarget) else target
        return job.write_file(inputs, file, target.name, (output.format, output.compression), self.observer)

    def _summary(self, stats: Stats) -> Summary:
        self.observer.warn_of_unparsed(stats["unparsed"], self.view)
        return Summary(**stats)
