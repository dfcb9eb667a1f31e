"""`deprs train`."""

from typing import Annotated, Any, Literal

import typer

from .info import format_scores
from .messages import progress_bar, say
from .options import Encoding, Threads, TreebankFormat, thread_count

Architecture = Literal[
    "context", "1-order-atomic", "1-order-phrase", "2-order-phrase", "tagger", "transformer"
]


def _option(help: str) -> Any:
    return typer.Option(help=help, metavar="N")


def train(
    context: typer.Context,
    output: Annotated[str, typer.Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="TRAIN", help="Treebanks to learn from, or folders of UD treebanks."),
    ] = None,
    dev: Annotated[
        str | None,
        typer.Option(metavar="DEV", help="Picks the best epoch. [default: a UD folder's, else 5% of TRAIN]"),
    ] = None,
    arch: Annotated[Architecture | None, typer.Option(help="[default: context, or that of --init]")] = None,
    activation: Annotated[
        Literal["tanh-cube", "cube", "tanh"] | None, typer.Option(help="[default: tanh-cube]")
    ] = None,
    embeddings: Annotated[
        str | None,
        typer.Option(metavar="VECTORS", help="Pretrained vectors: word2vec text or binary, or GloVe."),
    ] = None,
    init: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Continue from this model: default, fast, large or a file."),
    ] = None,
    silver: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Model-labelled CoNLL-U, as a file or folder. May be repeated."),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Raw text, for abbreviations and lemmas. May be repeated."),
    ] = None,
    lexicon: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Inflections in UniMorph's columns: lemma, form, features."),
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="The language of all the data. [default: from the files' names]"),
    ] = None,
    focus: Annotated[
        str | None,
        typer.Option(
            metavar="CODES", help="Of several languages, those that get twice their share, as de,fr."
        ),
    ] = None,
    entities: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="Named entities in IOB2, as a file or folder. May be repeated."),
    ] = None,
    entity_labels: Annotated[
        str | None,
        typer.Option(metavar="LABELS", help="Learn only these entities, as PER,ORG. [default: all]"),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A transformer's pretrained model, or its folder. "
            "[default: FacebookAI/roberta-base, or xlm-roberta-base for several languages]",
        ),
    ] = None,
    adapter_only: Annotated[
        bool, typer.Option("--adapter-only", help="Write a transformer without its base's weights.")
    ] = False,
    epochs: Annotated[int | None, _option("Passes over the data. [default: by its size]")] = None,
    seed: Annotated[int | None, _option("The same seed gives the same model. [default: 0]")] = None,
    threads: Threads = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from the checkpoint of an interrupted run.")
    ] = False,
    plot: Annotated[str | None, typer.Option(metavar="IMAGE", help="Draw dev accuracy by epoch.")] = None,
    format: TreebankFormat = None,
    encoding: Encoding = "utf-8",
    data_name: Annotated[
        str | None, typer.Option(help="The data's name, kept in the model. [default: the file names]")
    ] = None,
    data_license: Annotated[str | None, typer.Option(help="The data's licence, kept in the model.")] = None,
    batch_size: Annotated[int | None, _option("Sentences per minibatch. [paper: 20]")] = None,
    embedding_size: Annotated[int | None, _option("[paper: 50]")] = None,
    hidden_size: Annotated[int | None, _option("Hidden units per direction. [paper: 200]")] = None,
    learning_rate: Annotated[float | None, _option("[paper: 0.1]")] = None,
    l2: Annotated[float | None, _option("L2 penalty; weight decay in context. [paper: 0.0001]")] = None,
    margin: Annotated[float | None, _option("The cost of a wrong head or label. [paper: 0.3]")] = None,
    dropout: Annotated[float | None, _option("[paper: 0.5]")] = None,
    word_dropout: Annotated[float | None, _option("How often any word becomes unknown.")] = None,
    rare_word_dropout: Annotated[float | None, _option("Adds N / (N + the word's count) to that.")] = None,
    affix_dropout: Annotated[float | None, _option("How often an affix becomes unknown.")] = None,
    embedding_rate: Annotated[float | None, _option("The embeddings' share of the learning rate.")] = None,
    init_range: Annotated[
        float | None, _option("Weights start within ± this; 0 suits each layer. [default: 0]")
    ] = None,
    jackknife: Annotated[
        int | None, _option("Folds for predicted training tags; 0 for gold tags. [paper: 10]")
    ] = None,
    adagrad_start: Annotated[float | None, _option("AdaGrad's first accumulator. [default: 0.003]")] = None,
    clip_norm: Annotated[float | None, _option("The largest gradient norm; 0 for no limit.")] = None,
    average_steps: Annotated[int | None, _option("The span of weight averaging; 0 turns it off.")] = None,
    tagger_epochs: Annotated[int | None, _option("Passes of a paper model's tagger. [default: 8]")] = None,
    decoder: Annotated[
        Literal["auto", "eisner", "crossing", "mst"] | None,
        typer.Option(help="[default: auto for context, else eisner]"),
    ] = None,
    shards: Annotated[int | None, _option("Pieces per minibatch: the most threads that a step uses.")] = None,
    max_vectors: Annotated[
        int | None, _option("Words taken from VECTORS besides the treebank's. [default: 100000]")
    ] = None,
    lstm_layers: Annotated[int | None, _option("[default: 2]")] = None,
    lstm_size: Annotated[int | None, _option("Units per direction, a multiple of 16. [default: 96]")] = None,
    lstm_cell: Annotated[
        Literal["coupled", "standard"] | None, _option("With three gates, or four. [default: coupled]")
    ] = None,
    label_size: Annotated[
        int | None, _option("Hidden units of context's label scorer. [default: 96]")
    ] = None,
    warmup_steps: Annotated[int | None, _option("Steps over which the learning rate rises.")] = None,
    int8_steps: Annotated[
        int | None, _option("1 for a neural model's steps to multiply in int8, 0 for floats.")
    ] = None,
    gold_share: Annotated[float | None, _option("TRAIN's share of a minibatch, beside --silver.")] = None,
    silver_words: Annotated[int | None, _option("Words that --silver may add. [default: 50000]")] = None,
    checkpoint_steps: Annotated[int | None, _option("Steps between checkpoints within an epoch.")] = None,
    focus_weight: Annotated[float | None, _option("What --focus multiplies a share by. [default: 2]")] = None,
    transformer_layers: Annotated[int | None, _option("Layers of the base to use. [default: 8]")] = None,
    adapter_rank: Annotated[int | None, _option("[default: 16]")] = None,
    frozen_layers: Annotated[int | None, _option("Lowest layers that do not learn. [default: 0]")] = None,
    dot_size: Annotated[
        int | None, _option("The width of a transformer's dot product. [default: 128]")
    ] = None,
    max_words: Annotated[int | None, _option("The most words that get an embedding. [default: all]")] = None,
    max_affixes: Annotated[int | None, _option("The most affixes that get one. [default: all]")] = None,
    pytorch: Annotated[int | None, _option("1 to train context with PyTorch, which is for a GPU.")] = None,
    sorted_batches: Annotated[
        int | None, _option("With PyTorch, so many minibatches are dealt out by length. [default: 0]")
    ] = None,
) -> None:
    """Train a model on treebanks, on model-labelled text, or on both.

    Each architecture has its own defaults, which depend on the size of the data.
    """
    from dataclasses import fields

    from ..training import Epoch, Settings, plot_curve, train
    from ..training.progress import check_plot

    def show(epoch: Epoch) -> None:
        mark = "  (best so far)" if epoch.best else ""
        scores = format_scores(epoch.scores)
        say(f"epoch {epoch.number}/{epoch.epochs}  loss {epoch.loss:.3f}  dev {scores}{mark}")
        for code, own_scores in epoch.languages.items():
            say(f"  {code:3} {format_scores(own_scores)}")

    if not (files or silver or (entities and init)):
        raise typer.BadParameter("name a treebank, or --silver data", param_hint="TRAIN")
    if plot:
        check_plot(plot)
    with progress_bar("Training") as on_progress:
        info = train(
            files or (),
            output,
            dev=dev,
            embeddings=embeddings,
            init=init,
            silver=silver or (),
            text=text or (),
            lexicon=lexicon,
            language=language,
            focus=focus.split(",") if focus else (),
            entities=entities or (),
            entity_labels=entity_labels.split(",") if entity_labels else None,
            base=base,
            adapter_only=adapter_only,
            threads=thread_count(threads),
            resume=resume,
            format=format,
            encoding=encoding,
            data_name=data_name,
            data_license=data_license,
            on_epoch=show,
            on_progress=on_progress,
            # Each setting that users choose is an option of the same name.
            **{field.name: context.params.get(field.name) for field in fields(Settings)},
        ).info
    say(f"wrote {output}: epoch {info['best_epoch']}, dev {format_scores(info['scores'])}")
    if plot:
        plot_curve(
            {name: [epoch[name] for epoch in info["epochs"]] for name in info["scores"]},
            plot,
            title=info["arch"],
        )
