"""Train the bundled networks. What exists is not made again, and an interrupted run goes on.

    python scripts/train_models.py DATA work/ [NAME...]
    python scripts/bundle.py work/

NAME is large, multilingual, default, fast, spacy or a language's code; without any, all are made in that
order. Once the two teachers are there, several runs may share the other names. docs/models.md describes DATA.
"""

from __future__ import annotations

import argparse
import json
import random
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numeric_entities
import ontonotes_entities
import recipes
import train_multilingual
from averaging import averaged
from corpora import LEFT_OUT_ENTITIES, folders, language_of, treebanks_in
from label_text import label_text, make_shard
from named_sentences import named_sentences

import deprs
from deprs.base_model import base_of
from deprs.training.labelling import labeller, paragraphs_of, sentences_of, shards_of, spelling

#: The names for greetings, and the sentences for firms, are looked for in so many sentences.
SAMPLE = 3000


@dataclass(frozen=True)
class Workshop:
    data: Path
    work: Path
    #: Whether the teachers start from their bases. Otherwise they are the bundled ones, and `large` goes on.
    from_base: bool
    threads: int

    def path(self, name: str) -> Path:
        return self.work / f"{name}.deprs"

    def common(self, name: str) -> dict[str, Any]:
        return {
            "resume": Path(f"{self.path(name)}.checkpoint").exists(),
            "threads": self.threads,
            "on_epoch": lambda epoch: print(name, epoch.number, epoch.loss, epoch.scores, flush=True),
            "data_name": "Universal Dependencies, Universal NER and model-labelled text; see NOTICE.md",
            "data_license": "CC BY-SA 4.0",
        }

    def train(self, name: str, treebanks: list[Path], **options: Any) -> Path:
        if not self.path(name).exists():
            deprs.train(treebanks, self.path(name), **self.common(name) | options)
        return self.path(name)

    def load(self, model: Path | str) -> deprs.Parser:
        """An adapter in a file needs its base named, which is that of a bundled teacher."""
        name = "large" if Path(model).stem.startswith("large") else "multilingual"
        base = base_of(deprs.registry.entries()[name].open(), None, may_download=True)
        return deprs.load(model, base=base.file("tokenizer.json").parent, threads=self.threads)

    def treebanks(self, code: str) -> list[Path]:
        return [own for own in treebanks_in(self.data / "treebanks") if language_of(own) == code]

    def ontonotes(self) -> Path:
        if not (folder := self.work / "en_ontonotes").exists():
            ontonotes_entities.convert(self.data / "en-spacy", folder, per_label=900)
        return folder

    def english_dev(self) -> list[deprs.Sentence]:
        """The dev sets of EWT and GUM, with about as many words of each."""
        ewt, gum = (
            list(deprs.read(next((self.data / "treebanks" / name).glob("*-dev.*"))))
            for name in ("en_ewt", "en_gum")
        )
        return ewt + gum * (sum(map(len, ewt)) // sum(map(len, gum)))

    def large(self) -> None:
        start = self.load("large")
        if self.from_base:
            # This stage also learns the English segmenter and lemmatiser.
            sources = {"text": sorted(self.data.glob("text/*.txt.xz")), "lexicon": self.data / "lexicon.tsv"}
            start = self.load(
                self.train("large-first", self.treebanks("en")[:1], arch="transformer", **sources)
            )
        self.train(
            "large",
            self.treebanks("en"),
            dev=self.english_dev()[::3],
            entities=[self.data / "entities" / "en_ewt", self.ontonotes()],
            entity_labels=ontonotes_entities.LABELS,
            init=start,
            # As its own teacher, the model spends no time on a segmenter and a lemmatiser.
            teacher=start,
            adapter_only=True,
            **recipes.LARGE,
        )

    def multilingual(self) -> None:
        if self.from_base:
            train_multilingual.train(self.data, self.work, self.threads)

    def teacher(self, name: str) -> deprs.Parser:
        made = self.path(name)
        return self.load(made) if made.exists() else deprs.load(name, threads=self.threads)

    def rows(self, code: str, teacher: deprs.Parser, files: list[Path]) -> list[Path]:
        """Text beside the edited `files`: short rows, other corpora's sentences, and greetings and firms."""
        if not (folder := self.work / f"{code}-rows").exists():
            sample = islice(sentences_of(teacher, code, paragraphs_of(files, "utf-8")), SAMPLE)
            labelled = labeller(teacher, code, pytorch=False)(list(sample))
            others = [own for own in self.treebanks(code)[1:] if own.name not in recipes.NO_TEXT]
            if code in recipes.ENTITIES_AS_TEXT:
                others += (self.data / "entities").glob(f"{code}_*")
            corpora = (file for own in others for file in own.glob("*-train.*"))
            texts = {
                "corpora": [sentence.text for file in corpora for sentence in deprs.read(file)],
                "short": list(paragraphs_of([self.data / "text-short" / f"{code}.txt.xz"], "utf-8")),
                "named": list(named_sentences(code, labelled)),
            }
            folder.mkdir()
            for name, lines in texts.items():
                shuffled = random.Random(0).sample(lines, len(lines))
                (folder / f"{name}.txt").write_text("".join(f"{line}\n" for line in shuffled), "utf-8")
        return sorted(folder.iterdir())

    def english_silver(self) -> list[Path]:
        """A folder of text that `large` has labelled, and a file with the entities of `en_core_web_trf`."""
        folder, ontonotes = self.work / "english-silver", self.work / "ontonotes.conllu"
        if not (rows := folder / "rows.conllu").exists():
            teacher, text = self.teacher("large"), self.data / "text"
            label = labeller(teacher, "en", pytorch=False)
            label_text(label, text, folder, recipes.ENGLISH_WORDS)
            files = self.rows("en", teacher, sorted(text.glob("news-*")))
            lines = paragraphs_of([file for file in files if file.stem != "corpora"], "utf-8")
            deprs.write(make_shard(label, lines, 0, plain=False), rows)
        if not ontonotes.exists():
            deprs.write(
                ontonotes_entities.with_trees(self.data / "en-spacy", recipes.ONTONOTES_WORDS), ontonotes
            )
        return [folder, ontonotes]

    def english(self, name: str) -> None:
        treebanks = [self.data / "treebanks" / own for own in ("en_ewt", "en_gum")]
        dev = self.english_dev()
        both = {
            "teacher": deprs.load("default"),
            "dev": dev,
            "entities": self.data / "entities" / "en_ewt",
            "entity_labels": ontonotes_entities.LABELS,
            **recipes.ENGLISH,
        }
        silver, (first, last) = self.english_silver(), recipes.ENGLISH_STAGES
        start = self.train(f"{name}-first", treebanks, init=name, silver=silver, **both | first)
        self.train(f"{name}-last", treebanks, init=start, silver=silver[0], **both | last)
        self.average(name, deprs.load(name), dev)

    def average(self, name: str, start: deprs.Parser, dev: list[deprs.Sentence]) -> None:
        """Make `name` of its last stage and its `start`. Its entities are not scored again."""
        new = deprs.load(self.path(f"{name}-last"))
        model = averaged(start, new, recipes.NEW_SHARES.get(name, recipes.NEW_SHARE))
        found = deprs.evaluate(dev, deprs.Parser(model.to_bytes()).parse(dev, retag=True))
        info = {key: value for key, value in new.info.items() if key != "checksum"}
        [facts] = info["languages"].values()
        info["scores"] = facts["scores"] = {key: round(found[key], 2) for key in ("UAS", "LAS", "UPOS")}
        model.set_info(json.dumps(info))
        self.path(name).write_bytes(model.to_bytes())

    def spacy(self) -> None:
        folder = self.data / "en-spacy"
        sources = {"silver": folder / "train.conllu.xz", "dev": folder / "dev.conllu.xz", "language": "en"}
        credit = {"data_name": "Open text, model-labelled by en_core_web_trf; see NOTICE.md"}
        vectors = self.data / "vectors.bin"
        self.train(
            "spacy",
            [],
            teacher=deprs.load("default"),
            embeddings=vectors,
            **sources | credit | recipes.SPACY,
        )

    def own_trees(self, start: deprs.Parser, code: str, text: list[Path], held_out: list[Path]) -> Path:
        """Text as a model parses it now, without entities. Learning that again keeps it from forgetting."""
        avoided = (spelling(sentence) for path in held_out for sentence in deprs.read(path))
        shards = shards_of(
            sentences_of(start, code, paragraphs_of(text, "utf-8"), avoided), recipes.OWN_WORDS
        )
        # The teacher labels the first part of the same text.
        sentences = (own for shard in islice(shards, 2, None) for own in start.parse(shard, language=code))
        deprs.write(sentences, file := self.work / f"{code}-own.conllu")
        return file

    def language(self, code: str) -> None:
        teacher, text = self.teacher("multilingual"), sorted((self.data / "text" / code).iterdir())
        entities = [
            own for own in folders(self.data / "entities", LEFT_OUT_ENTITIES) if language_of(own) == code
        ]
        corpora = [
            *(self.data / "treebanks").glob(f"{code}_*/*"),
            *(f for own in entities for f in own.iterdir()),
        ]
        numeric = numeric_entities.label(
            teacher, {code: self.treebanks(code)}, self.data / "text", self.work, 130
        )
        start = deprs.load(language=code) if code in recipes.CONTINUED else None
        recipe = (recipes.CONTINUED_LANGUAGE if start else recipes.NEW_LANGUAGE) | recipes.OWN.get(code, {})
        name, lead = f"{code}-last" if start else code, self.treebanks(code)[0]
        held_out = [file for file in corpora if "-dev." in file.name or "-test." in file.name]
        copies, keeps_trees = recipe.pop("numeric_copies", 1), recipe.pop("own_trees", False)
        if not self.path(name).exists():
            deprs.distil(
                [*text, *self.rows(code, teacher, text)],
                self.path(name),
                language=code,
                teacher=teacher,
                init=start,
                treebanks=[lead],
                entities=[*entities, *numeric * copies],
                entity_labels=ontonotes_entities.LABELS,
                held_out=held_out,
                silver=[self.own_trees(start, code, text, held_out)] if start and keeps_trees else [],
                **self.common(name) | recipe,
            )
        if start:
            self.average(code, start, list(deprs.read(next(lead.glob("*-dev.*")))))


def main() -> None:
    everything = ["large", "multilingual", "default", "fast", "spacy", *recipes.LANGUAGES]
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("work", type=Path)
    arguments.add_argument("names", nargs="*", default=everything)
    arguments.add_argument("--from-base", action="store_true", help="make both teachers from their bases")
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    workshop = Workshop(given.data, given.work, given.from_base, given.threads)
    for name in (name for name in given.names if not workshop.path(name).exists()):
        if name in recipes.LANGUAGES:
            workshop.language(name)
        elif name in ("default", "fast"):
            workshop.english(name)
        else:
            {"large": workshop.large, "multilingual": workshop.multilingual, "spacy": workshop.spacy}[name]()


if __name__ == "__main__":
    main()
