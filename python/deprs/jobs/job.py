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
from ..engine import Engine, default_engine
from ..errors import ArgumentError, Error
from ..files import PathLike, path_of
from ..formats import TYPED_FORMATS, check_ending, compression_of
from ..loaded_model import LoadedModel
from ..options import Options, Route
from ..reports import Observer, Summary
from ..targets import CallbackTarget, FileTarget, Target, open_output, open_target
from ..views import View
from .inputs import Input, find_inputs, with_copies_of_pipes
from .output import Output, refuse_misplaced_options, refuse_overwriting

Paths = PathLike | Iterable[PathLike]


class Enough(Exception):
    """Raise this in a callback of `each_row` or `each_sentence` to stop reading."""


@dataclass(frozen=True)
class FileJob:
    engine: Engine
    view: View | None
    paths: Sequence[str]
    options: Options
    observer: Observer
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
        listed = keywords.get("abbreviations")
        return cls(
            engine if threads is None else replace(engine, threads=threads),
            view,
            paths,
            Options.of(Route.FILES, keywords),
            Observer(on_skip, on_progress),
            [path_of(listed)] if isinstance(listed, str | os.PathLike) else [],
        )

    def with_options(self, **write: Any) -> FileJob:
        """The same job with other options for writing."""
        return replace(self, options=replace(self.options, write=replace(self.options.write, **write)))

    def write(self, path: PathLike | None) -> Summary:
        """Write the results to a file, a folder or standard output."""
        path = None if path is None or path == "-" else path_of(path)
        inputs = self._inputs(path)
        output = Output.choose(path, inputs, self.options, self.view)
        refuse_misplaced_options(self.options, inputs, output.format, self.view)
        with ExitStack() as stack:
            if output.is_folder:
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

    def with_schema(
        self, job: _core.Job, inputs: Sequence[Input], output: Output, stack: ExitStack
    ) -> _core.Inputs:
        """The core's inputs, and their columns if the output needs them. `stack` holds pipes' copies."""
        if output.format not in TYPED_FORMATS:
            return _core.Inputs(inputs)
        given = _core.Inputs(with_copies_of_pipes(inputs, stack))
        job.infer_schema(given, self.observer)
        return given

    def each_row(self, take: Callable[[dict[str, Any]], object]) -> Summary:
        """Call `take` with each row of the view, in order. Rows that failed and were skipped are left out."""

        def take_lines(lines: bytes) -> None:
            for row in map(json.loads, lines.splitlines()):
                if not (self.options.read.on_error == "skip" and row.pop("error", None)):
                    take(row)

        return self._call_back("jsonl", take_lines)

    def each_sentence(self, take: Callable[[Sentence], None]) -> Summary:
        """Call `take` with each sentence, or each in which the view finds anything, in order."""

        def take_conllu(conllu: bytes) -> None:
            for sentence in filter(len, _core.Sentences.of_conllu(conllu.decode()).take()):
                take(sentence)

        return self._call_back("conllu", take_conllu)

    def count(self) -> tuple[Counter[tuple[str | None, ...]], Summary]:
        """The rows of a view of keys, counted by their values."""
        counts: Counter[tuple[str | None, ...]] = Counter()
        names = [f"key{index}" for index in range(len(self.view.keys if self.view else ()))]
        return counts, self.with_options(keep=()).each_row(
            lambda row: counts.update([tuple(map(row.get, names))])
        )

    def write_counts(
        self, counts: Sequence[tuple[tuple[str | None, ...], int]], path: str | None, format: str
    ) -> None:
        """Write what `count` has found as a table, with a column for each key."""
        keys = self.view.keys if self.view else ()
        columns = [(key, [values[index] for values, _ in counts]) for index, key in enumerate(keys)]
        table, job = (
            _core.Inputs.of_counts(columns, [count for _, count in counts]),
            self.engine.job(Options(), copies=False),
        )
        job.infer_schema(table, self.observer)
        with open_target(path) as target:
            self._write_file(job, table, Output(path, format, compression_of(path or "")), target)

    def check_output(self, path: str | None, kind: str) -> None:
        """Refuse a place for an output that is made of the job's rows, such as a page or counts."""
        check_ending(path, kind)
        if self.options.write.resume:
            raise ArgumentError("--resume needs a folder as the output, and a format of rows")
        refuse_overwriting(
            path, find_inputs(self.paths, self.options.read, path, lambda _: None), self._other_files(), None
        )

    @contextmanager
    def open_output(self, path: str | None, kind: str) -> Iterator[Target]:
        self.check_output(path, kind)
        with open_output(path) as target:
            yield target

    def _inputs(self, output: str | None) -> list[Input]:
        return find_inputs(self.paths, self.options.read, output, self.observer.warn)

    def _other_files(self) -> list[str]:
        return [*self.other_paths, *filter(None, [self.engine.path])]

    def _call_back(self, format: str, callback: Callable[[bytes], object]) -> Summary:
        inputs = self._inputs(None)
        refuse_misplaced_options(self.options, inputs, format, self.view)
        try:
            job = self.engine.job(self.options, self.view)
            return self._summary(
                self._write_file(
                    job, _core.Inputs(inputs), Output(None, format, ""), CallbackTarget(callback)
                )
            )
        except Enough:
            return Summary()

    def _write_file(
        self, job: _core.Job, inputs: _core.Inputs, output: Output, target: Target
    ) -> _core.Stats:
        if target.is_terminal and (output.compression or output.format == "parquet"):
            raise ArgumentError("this output is not text, and would garble the terminal: name a file with -o")
        # The core writes a regular file without Python.
        file = target.file if isinstance(target, FileTarget) else target
        return job.write_file(inputs, file, target.name, (output.format, output.compression), self.observer)

    def _summary(self, stats: _core.Stats) -> Summary:
        self.observer.warn_of_unparsed(stats["unparsed"], self.view)
        return Summary(**stats)
