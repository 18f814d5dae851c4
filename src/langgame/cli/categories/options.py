"""The options that the categories commands share, and what they mean."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from langgame.cli.terminal import tell
from langgame.errors import InputError

if TYPE_CHECKING:
    from langgame.categories.corpora import Reading

MODELS = "fine (the default), coarse, delta-h, parisien, words or gold"
CORPUS = "CHAT, CoNLL-U or plain text, gzipped or not; a file or a folder."
Corpora = Annotated[list[Path], Argument(metavar="CORPUS...", help=CORPUS)]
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


def listed(options: list[str] | None) -> list[str]:
    return [name.lower() for option in options or [] for name in option.replace(",", " ").split()]


def reading_of(
    speakers: list[str] | None, case: bool, punctuation: bool, one_word: bool, tokenized: bool
) -> "Reading":
    from langgame.categories.corpora import Reading

    codes = frozenset(code.strip("*:").upper() for code in listed(speakers))
    return Reading(codes, case, punctuation, one_word, tokenized, tell)


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuse before the work starts, and never write over an input."""
    from langgame.categories.corpora import files

    taken = {path.resolve() for given in inputs if given for path in files(given)}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path}: is also an input or another output; choose another name")
        if path.suffix.lower() in (".cha", ".conllu") and path.exists():  # as after `-o *.cha`
            raise InputError(f"{path}: is a corpus; choose another name for the output")
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(
                f"{path}: can't be written: {'it is a folder' if path.is_dir() else 'no such folder'}"
            )
        taken.add(path.resolve())
