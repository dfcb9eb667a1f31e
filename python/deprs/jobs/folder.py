"""`-o FOLDER/`: an output for each input, in the inputs' layout, which a later run can take up.

A resumed run gives the result of an unbroken one, or is refused. It touches no file that it has not written.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace

from .. import _core
from ..buckets import is_url
from ..errors import ArgumentError, FileError
from ..options import Options, ReadOptions
from ..reports import Observer, Stats
from ..targets import open_target
from .inputs import Input, absolute, find_inputs, partitions
from .journal import Entry, Journal, Key, digest
from .output import Output
from .plan import Plan
from .store import BucketStore, LocalStore, Store

#: The hidden file in which the core writes a part. It holds the start of the part's name.
_TEMPORARY = re.compile(r"(?P<folder>.*/)?\.(?P<start>[^/]+)\.[0-9A-Za-z]{8}\.tmp")
_PART_NUMBER = re.compile(r"\.part-\d{5,}$")


def write_folder(plan: Plan, inputs: Sequence[Input], output: Output, stack: ExitStack) -> Stats:
    stems = _stems(inputs)
    plan = _with_partitions_in_layout(plan, inputs)
    job = plan.engine.job(plan.options, plan.view)
    typed_inputs = plan.with_schema(job, inputs, output, stack)
    path = output.path or "."
    store: Store = BucketStore(path) if is_url(path) else LocalStore(path, stack)
    folder = _Folder(plan, store, output, has_languages=job.identifies)

    settings = _settings(plan, inputs, output, typed_inputs.columns)
    folder.journal.check(settings, resume=plan.options.write.resume)
    on_error = plan.options.read.on_error
    keys = {
        stem: Key(digest((input.name, stem)), digest(input.version), on_error)
        for input, stem in zip(inputs, stems, strict=True)
    }
    folder.refuse_other_files(keys)
    folder.journal.record(settings)
    folder.remove_temporary_files(stems)
    places = [
        (store.prefix + stem, store.prefix + key.marker_stem, folder.last_sound_part(stem, key))
        for stem, key in keys.items()
    ]
    bucket = store if isinstance(store, BucketStore) else None
    form = (output.format, output.compression)
    return job.write_folder(typed_inputs, bucket, places, form, plan.observer)


class _Folder:
    """What an earlier run, or anyone else, has left in an output folder."""

    def __init__(self, plan: Plan, store: Store, output: Output, *, has_languages: bool) -> None:
        self._plan, self._store, self._output, self._has_languages = (
            plan,
            store,
            output,
            has_languages,
        )
        self._ending = f".{output.format}{output.compression}"
        self._names = store.names()
        self.journal = Journal(store, self._names)

    def refuse_other_files(self, keys: dict[str, Key]) -> None:
        """Refuse the parts of inputs that are not this run's, and others' files where its own would go."""
        known = self.journal.entries
        entries = [(stem, entry) for stem, key in keys.items() for entry in known.get(key.name, ())]
        if len(entries) < sum(map(len, known.values())):
            raise self.journal.cannot_resume("had inputs that this one lacks, or names otherwise")
        if any((entry.key.on_error, keys[stem].on_error) == ("skip", "fail") for stem, entry in entries):
            raise self.journal.cannot_resume("differs in: on_error")
        sizes: dict[str, set[int]] = {}
        for stem, (_, part) in entries:
            # A loss of power can leave a file empty.
            sizes.setdefault(part.path(stem, self._ending), {0}).add(part.size)
        for name in sorted(name for name in self._names if name.endswith(self._ending)):
            stem = name.removesuffix(self._ending)
            if name in sizes and self._store.size(name) not in sizes[name]:
                raise FileError(
                    "it has changed since the job wrote it: remove it to have it written again",
                    self._store.prefix + name,
                )
            if name not in sizes and (stem in keys or _PART_NUMBER.sub("", stem) in keys):
                raise FileError("it would be overwritten: write to another folder", self._store.prefix + name)

    def remove_temporary_files(self, stems: Sequence[str]) -> None:
        """Remove what a run that was killed has left of its open parts."""
        for found in filter(
            None, (_TEMPORARY.fullmatch(name) for name in self._names if name.endswith(".tmp"))
        ):
            start = (found["folder"] or "") + found["start"]
            if any(
                f"{stem}{self._ending}".startswith(start) or start.startswith(f"{stem}.") for stem in stems
            ):
                self._store.remove(found[0])

    def last_sound_part(self, stem: str, key: Key) -> _core.Part | None:
        """An input's last part that is whole and up to date. Later ones are removed."""
        sound: dict[str, _core.Part] = {}
        for entry in self.journal.entries.get(key.name, ()):
            part, name, kept = entry.part, entry.part.path(stem, self._ending), None
            is_next = entry.key.version == key.version and part.number == len(sound) + 1
            if is_next and name in self._names and self._store.size(name) == part.size:
                kept = part if entry.key == key else self._with_error_column(name, part, key)
            if kept:
                sound[name] = kept
            elif name in self._names and name not in sound:
                self._store.remove(name)
                self._names.remove(name)
            if not kept or entry.key != key:
                self.journal.remove(entry)
        return next(reversed(sound.values()), None)

    def _with_error_column(self, name: str, part: _core.Part, key: Key) -> _core.Part | None:
        """Turn a part of a run that stopped at errors into one of a run that skips them.

        The result is None if its format cannot be read back as it was written.
        """
        format, path = self._output.format, self._store.prefix + name
        if format not in ("conllu", "jsonl", "parquet"):
            return None
        with ExitStack() as stack:
            copy = None if format == "conllu" else self._copy(path, stack)
            changed = part if copy is None else part.with_size(os.path.getsize(copy))
            # The new marker comes first, so that the file is known to be this job's at every moment.
            self.journal.add(Entry(key, changed))
            if copy is not None:
                with open_target(path) as target, open(copy, "rb") as file:
                    while block := file.read(1 << 20):
                        target.write(block)
                    target.commit()
        return changed

    def _copy(self, path: str, stack: ExitStack) -> str:
        """The path of a temporary copy of a part, with a column for errors."""
        import tempfile

        copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory(prefix="deprs-")), "part")
        job = self._plan.engine.job(Options(ReadOptions(on_error="skip")), copies=self._has_languages)
        inputs = self._plan.with_schema(
            job, find_inputs([path], ReadOptions(), lambda _: None), self._output, stack
        )
        job.write_file(
            inputs, _core.AtomicFile(copy), copy, (self._output.format, self._output.compression), Observer()
        )
        return copy


def _folded(name: str) -> str:
    """macOS and Windows take names that are equal in this form for the same."""
    return unicodedata.normalize("NFC", name).casefold()


def _stems(inputs: Sequence[Input]) -> list[str]:
    """Each input's name without its endings, unless that leaves two alike. Those still alike get numbers."""
    names = []
    for input in inputs:
        if input.name is None:
            raise ArgumentError("a pipe cannot be written to a folder: name an output file", input.shown_path)
        names.append(os.path.splitext(input.name[: len(input.name) - len(input.compression)])[0])
    uses = Counter(map(_folded, names))
    if len(uses) == len(names) and not any(".part-" in stem for stem in uses):
        return names
    stems = [
        stem if uses[_folded(stem)] == 1 else str(input.name)
        for input, stem in zip(inputs, names, strict=True)
    ]
    alike: Counter[str] = Counter()
    for index, stem in enumerate(stems):
        alike[_folded(stem)] += 1
        stems[index] = stem if alike[_folded(stem)] == 1 else f"{stem}~{alike[_folded(stem)]}"
    uses = Counter(map(_folded, stems))
    for input, stem in zip(inputs, map(_folded, stems), strict=True):
        # A part of another input could get this name, too.
        if uses[stem] > 1 or (
            ".part-" in stem and (whole := _PART_NUMBER.sub("", stem)) != stem and whole in uses
        ):
            raise ArgumentError("its output would have another's name", input.path)
    return stems


def _with_partitions_in_layout(plan: Plan, inputs: Sequence[Input]) -> Plan:
    """Take the columns that the output has as names of folders out of `inputs` and of those to keep."""
    in_layout, in_files = set(), set()
    for input in inputs:
        if input.constants:
            repeated = (input.name or "").split("/")[:-1]
            in_layout |= {name for name, _ in input.constants}
            input.constants = partitions([folder for folder in input.folders if folder not in repeated])
            in_files |= {name for name, _ in input.constants}
    keep = plan.options.write.keep
    return plan.with_options(keep=keep and tuple(name for name in keep if name not in in_layout - in_files))


def _settings(
    plan: Plan, inputs: Sequence[Input], output: Output, columns: object
) -> dict[str, list[object]]:
    """All that decides what an output holds, so that a resumed run can be held to it."""
    options, engine = plan.options, plan.engine
    language = engine.language if options.parse.language is None else options.parse.language
    values = replace(options, parse=replace(options.parse, language=language)).values()
    values |= {"model": engine.identity, "version": _core.VERSION, "view": plan.view, "columns": columns}
    values |= {"to": (output.format, output.compression)}
    settings = {name: [value] for name, value in values.items() if name not in ("resume", "on_error")}
    # The inputs are the same if their folder is, or if it has moved together with the output.
    root = absolute(inputs[0].path).removesuffix(inputs[0].name or "")
    settings["inputs"] = [root]
    with suppress(ValueError):
        if not is_url(root) and not is_url(output.path):
            settings["inputs"].append(os.path.relpath(root or "/", output.path))
    return settings
