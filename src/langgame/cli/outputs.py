"""Checking a command's outputs before its work starts, so that none takes the place of data."""

from collections.abc import Iterable
from pathlib import Path

from langgame.errors import InputError

# No command writes these. One becomes an output by a slip such as `-o *.cha`.
_DATA = {".cha": "a corpus", ".conllu": "a corpus", ".lisp": "a study log", ".sqlite": "a store"}


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None] = ()) -> None:
    taken = {path.resolve() for path in inputs if isinstance(path, Path)}
    for path in filter(None, outputs):
        ending = path.suffix.lower()
        if path.resolve() in taken:
            raise InputError(f"{path}: is also an input or another output; choose another name")
        if ending in _DATA and path.exists():
            raise InputError(f"{path}: is {_DATA[ending]}; choose another name for the output")
        if ending == ".gz":
            raise InputError(f"{path}: the output isn't compressed; drop the .gz")
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(
                f"{path}: can't be written: {'it is a folder' if path.is_dir() else 'no such folder'}"
            )
        taken.add(path.resolve())


def check_beside_games(output: Path | None, sources: Iterable[Path | str] = (), *, log: bool = False) -> None:
    """Of files of games, only an event log may be written over, and only by another `log`."""
    from langgame.sources.reading import expand, holds_commands

    check_outputs([output], expand(sources))
    existing = output and output.suffix.lower() == ".jsonl" and output.is_file()
    if output and existing and (not log or holds_commands(output)):
        raise InputError(f"{output}: holds games; choose another name for the output")


def check_page(page: Path) -> None:
    from langgame.experiments.report.page import folder_of

    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{page}: a report's name ends in .html")
    check_outputs([page])
    if folder_of(page).is_file():
        raise InputError(f"{folder_of(page)}: a file is in the way of the report's folder")
