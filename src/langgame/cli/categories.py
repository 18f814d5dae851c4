"""The `langgame categories` commands."""

import json
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from langgame.cli.terminal import printable, progress, tell
from langgame.errors import InputError

if TYPE_CHECKING:
    from langgame.categories.corpora import Reading
    from langgame.categories.describe import Category
    from langgame.categories.evaluation import Scores
    from langgame.categories.models import Model
    from langgame.compiled import Ints

app = typer.Typer(
    help="Sort words into categories. Example: langgame categories train transcripts/ -o model.npz",
    no_args_is_help=True,
)

_MODELS = "fine (the default), coarse, delta-h, parisien, words or gold"
_CORPUS = "CHAT, CoNLL-U or plain text, gzipped or not; a file or a folder."
Corpora = Annotated[list[Path], Argument(metavar="CORPUS...", help=_CORPUS)]
Saved = Annotated[Path, Argument(metavar="MODEL", help="A model saved by train -o.")]
Size = Annotated[int | None, Option(metavar="K", help="How many categories coarse has, or fine at most.")]
Speakers = Annotated[list[str] | None, Option(metavar="MOT,...", help="CHAT: read only these speakers.")]
KeepCase = Annotated[bool, Option("--keep-case", help="Don't lower-case the words.")]
KeepPunctuation = Annotated[bool, Option("--keep-punctuation", help="CHAT: keep punctuation as tokens.")]
KeepOneWord = Annotated[bool, Option("--keep-one-word", help="CHAT: keep sentences of one word.")]
Tokenized = Annotated[bool, Option("--tokenized", help="Plain text: split at white space and nowhere else.")]
Labels = Annotated[Path | None, Option(metavar="OUT.txt", help="Write the labels given in training.")]
Output = Annotated[Path | None, Option("--output", "-o", metavar="MODEL", help="Save the model.")]
Table = Annotated[Path, Option("--output", "-o", metavar="OUT.tsv", help="The file to write.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON, one object a line.")]


@app.command()
def train(
    corpora: Corpora,
    model: Annotated[str | None, Option(metavar="NAME", help=f"{_MODELS}.")] = None,
    categories: Size = None,
    resume: Annotated[Path | None, Option(metavar="MODEL", help="Go on training a saved model.")] = None,
    labels: Labels = None,
    output: Output = None,
    speakers: Speakers = None,
    keep_case: KeepCase = False,
    keep_punctuation: KeepPunctuation = False,
    keep_one_word: KeepOneWord = False,
    tokenized: Tokenized = False,
) -> None:
    """Learn categories in one pass.

    Example: langgame categories train transcripts/ --speakers MOT --model coarse -o model.npz
    """
    from langgame.categories import models, saved
    from langgame.categories.corpora import read
    from langgame.files import replacing

    _check_outputs([labels, output], corpora)
    _check_outputs([labels], [resume])
    if resume:
        learner = saved.load(resume)
        if (
            model not in (None, learner.name)
            or categories not in (None, learner.ceiling)
            or keep_case > learner.keep_case
        ):
            raise InputError(f"{resume}: a saved model keeps its own --model, --categories and --keep-case")
    else:
        learner = models.create(model or models.DEFAULT, categories)
        learner.keep_case = keep_case
    reading = _reading(speakers, learner.keep_case, keep_punctuation, keep_one_word, tokenized)
    with replacing(labels) if labels else nullcontext() as file, progress("Words learned") as advance:
        for text in read(corpora, reading, named=False):
            given = learner.learn(text)
            if file:
                file.write(text.lines(given))
            advance(text.tokens)
        learner.check_trained()
    if output:
        saved.save(learner, output)
    tell(_summary(learner) + ("" if output or labels else "; add -o MODEL to keep them"))


@app.command()
def label(
    model: Saved,
    corpora: Corpora,
    speakers: Speakers = None,
    keep_punctuation: KeepPunctuation = False,
    keep_one_word: KeepOneWord = False,
    tokenized: Tokenized = False,
) -> None:
    """Print a corpus as CoNLL-U, with each word's category in MISC.

    Example: langgame categories label model.npz new.cha > new.conllu
    """
    from langgame.categories import saved
    from langgame.categories.corpora import conllu, read

    learner = saved.load(model)
    reading = _reading(speakers, True, keep_punctuation, keep_one_word, tokenized)
    seen = replace(reading, keep_case=learner.keep_case).word
    with nullcontext(lambda _: None) if sys.stdout.isatty() else progress("Words labelled") as advance:
        for text in read(corpora, reading):
            given = learner.label(replace(text, types=[t._replace(word=seen(t.word)) for t in text.types]))
            _print(conllu.labelled(text, given))
            advance(text.tokens)


@app.command()
def show(
    model: Saved,
    most: Annotated[int, Option(min=0, metavar="N", help="How many categories; 0 for all.")] = 40,
    words: Annotated[int, Option(min=1, metavar="N", help="How many words of each.")] = 12,
    contexts: Annotated[int, Option(min=0, metavar="N", help="How many contexts of each.")] = 6,
    as_json: AsJson = False,
) -> None:
    """List the largest categories, with their typical words and contexts.

    Example: langgame categories show model.npz --most 10
    """
    from langgame.categories import saved
    from langgame.categories.describe import describe

    learner = saved.load(model)
    described = describe(learner, most or None, words, contexts)
    tell(
        _summary(learner)
        + (f"; these are the largest {most}" if len(described) == most < learner.categories else "")
    )
    _print(
        line
        for c in described
        for line in ([json.dumps(asdict(c), ensure_ascii=False)] if as_json else _entry(c))
    )


@app.command()
def evaluate(
    train: Annotated[list[Path], Option(metavar="CORPUS", help=f"{_CORPUS} May be repeated.")],
    test: Annotated[list[Path], Option(metavar="CORPUS", help="Text that the models haven't seen.")],
    model: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help=f"{_MODELS}; coarse:K or fine:K; 1-gram to 5-gram; or all."),
    ] = None,
    categories: Size = None,
    moves: Annotated[Path | None, Option(metavar="TSV", help="Judge grammaticality on these moves.")] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Judge it on random moves from this seed.")] = None,
    semantics: Annotated[Path | None, Option(metavar="TSV", help="Predict these semantic features.")] = None,
    shuffle: Annotated[int | None, Option(metavar="SEED", help="Train on the text in another order.")] = None,
    chart: Annotated[Path | None, Option(metavar="OUT.png", help="Draw bar charts: PNG, SVG or PDF.")] = None,
    as_json: AsJson = False,
    labels: Labels = None,
    output: Output = None,
    speakers: Speakers = None,
    keep_case: KeepCase = False,
    keep_punctuation: KeepPunctuation = False,
    keep_one_word: KeepOneWord = False,
    tokenized: Tokenized = False,
) -> None:
    """Train models on one corpus, and compare them on another.

    Example: langgame categories evaluate --train a.conllu --test b.conllu --model all --chart bars.png
    """
    from langgame.categories import evaluation, models, saved
    from langgame.categories.corpora import load
    from langgame.files import replacing

    names = _listed(model) or [models.DEFAULT]
    if (labels or output) and (len(names) > 1 or names[0].partition(":")[0] not in models.MODELS):
        raise InputError("--labels and -o need a single category model")
    if moves and seed is not None:
        raise InputError("give --moves or --seed, not both")
    _check_outputs([labels, output, chart], [*train, *test, moves, semantics])
    if chart:
        from langgame.categories.evaluation.chart import chart_format, draw

        chart_format(chart)
    reading = _reading(speakers, keep_case, keep_punctuation, keep_one_word, tokenized)
    seen, unseen = load(train, reading), load(test, reading)
    twins = evaluation.Moves.random(unseen, seed) if seed is not None else None
    tasks = evaluation.Tasks(
        train=seen if shuffle is None else seen.shuffled(shuffle),
        test=unseen,
        moves=evaluation.Moves.read(moves, unseen) if moves else twins,
        semantics=evaluation.Semantics.read(semantics) if semantics else None,
    )
    if "all" in names:
        place = names.index("all")
        names[place : place + 1] = tasks.models()

    def keep(learner: "Model", given: "Ints") -> None:
        learner.keep_case = keep_case
        if labels:
            with replacing(labels) as file:
                file.write(tasks.train.lines(given))
        if output:
            saved.save(learner, output)

    with progress("Models scored", len(names)) as advance:
        results = evaluation.compare(names, tasks, categories, advance, keep)
    _print([json.dumps(asdict(scores)) for scores in results] if as_json else _table(results))
    for lack in tasks.lacks():
        tell(lack)
    if chart:
        draw(results, chart)


@app.command("moves")
def make_moves(
    corpora: Corpora,
    output: Table,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same moves.")] = 0,
    speakers: Speakers = None,
    keep_case: KeepCase = False,
    keep_punctuation: KeepPunctuation = False,
    keep_one_word: KeepOneWord = False,
    tokenized: Tokenized = False,
) -> None:
    """Choose a word to move in each sentence, for evaluate --moves.

    Example: langgame categories moves test.conllu --seed 1 -o moves.tsv
    """
    from langgame.categories.corpora import load
    from langgame.categories.evaluation import Moves

    _check_outputs([output], corpora)
    text = load(corpora, _reading(speakers, keep_case, keep_punctuation, keep_one_word, tokenized))
    moves = Moves.random(text, seed)
    moves.write(output, text)
    tell(f"{len(moves.rows):,} moves for {len(text):,} sentences")


@app.command("semantics")
def make_semantics(
    wordnet: Annotated[Path, Option(metavar="DIR", help="The folder with index.noun and data.noun.")],
    output: Table,
    verbnet: Annotated[
        Path | None, Option(metavar="DIR", help="The folder with VerbNet's XML files.")
    ] = None,
    corpora: Annotated[
        list[Path] | None, Argument(metavar="[CORPUS]...", help="Cover only their words.")
    ] = None,
) -> None:
    """Look up the semantic features of nouns and verbs, for evaluate --semantics.

    Example: langgame categories semantics a.conllu b.conllu --wordnet /usr/share/wordnet -o features.tsv
    """
    from langgame.categories.corpora import Reading, load
    from langgame.categories.evaluation.lexicons import semantics

    _check_outputs([output], corpora or [])
    found = semantics(
        wordnet, verbnet, load(corpora, Reading(keep_one_word=True, warn=tell)) if corpora else None
    )
    found.write(output)
    tell(f"features for {len(found.features):,} nouns and verbs")


def _listed(options: list[str] | None) -> list[str]:
    return [name.lower() for option in options or [] for name in option.replace(",", " ").split()]


def _reading(
    speakers: list[str] | None, case: bool, punctuation: bool, one_word: bool, tokenized: bool
) -> "Reading":
    from langgame.categories.corpora import Reading

    codes = frozenset(code.strip("*:").upper() for code in _listed(speakers))
    return Reading(codes, case, punctuation, one_word, tokenized, tell)


def _check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse before the work starts, and never write over an input."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path}: is also an input or another output; choose another name")
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(
                f"{path}: can't be written: {'it is a folder' if path.is_dir() else 'no such folder'}"
            )
        taken.add(path.resolve())


def _print(lines: Iterable[str]) -> None:
    """Files and pipes get UTF-8 whatever the locale, and a terminal gets nothing that it would obey."""
    if sys.stdout.isatty():
        lines = ("\t".join(map(printable, line.split("\t"))) for line in lines)
    sys.stdout.buffer.write("".join([f"{line}\n" for line in lines]).encode())
    sys.stdout.buffer.flush()


def _summary(model: "Model") -> str:
    return (
        f"{model.name}: {model.categories:,} categories from {model.tokens:,} tokens"
        f" of {len(model.words):,} words in {model.sentences:,} sentences"
    )


def _entry(category: "Category") -> list[str]:
    members = f"{category.types:,} words" if category.types > 1 else "1 word"
    lines = [
        f"Category {category.number}: {category.tokens:,} tokens of {members}",
        "  words     " + " ".join(word for word, _ in category.words),
    ]
    if category.contexts:
        lines.append("  contexts  " + " | ".join(context for context, _ in category.contexts))
    return [printable(line) for line in lines]


def _table(results: "list[Scores]") -> list[str]:
    from langgame.categories.evaluation import MEASURES

    rows = [["Model", "Categories", *MEASURES.values()]]
    for scores in results:
        values = [getattr(scores, measure) for measure in MEASURES]
        cells = ["-" if value is None else f"{value:.3f}" for value in values]
        rows.append([scores.model, f"{scores.categories:,}" if scores.categories else "-", *cells])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
