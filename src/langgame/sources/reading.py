"""Any SOURCE: a study log, an exported log, a commands file, a folder of these, a data folder or Redis."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from langgame.errors import InputError
from langgame.files.jsonl import objects
from langgame.log.exported import read_streams
from langgame.log.location import LOG_FILE
from langgame.sources.commands import read_users
from langgame.sources.logged import logged_parts, stored_streams
from langgame.sources.parts import Game, Part, Warn, games_in
from langgame.sources.record import Record
from langgame.sources.study_log import read_study_log

Source = str | Path

_BYTES_OF_EXAMPLE = 600  # typical of a study log
_BYTES_OF_COMMAND = 150  # and of a commands file

_REDIS = re.compile(r"(rediss?|unix)://", re.IGNORECASE)
_FILE = re.compile(r"[^.].*\.(lisp|jsonl)(\.gz)?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class _StudyLog:
    path: Path

    @property
    def turns(self) -> int:
        return self.path.stat().st_size // _BYTES_OF_EXAMPLE

    def games(self, warn: Warn, damaged: Warn) -> list[Game]:
        return [(read_study_log(self.path, warn), ())]


@dataclass(frozen=True)
class _CommandsFile:
    path: Path
    labels: bool

    @property
    def turns(self) -> int:
        return self.path.stat().st_size // _BYTES_OF_COMMAND

    def games(self, warn: Warn, damaged: Warn) -> list[Game]:
        return [(record, ()) for record in read_users(self.path, warn, self.labels)]


def read_records(sources: Iterable[Source], warn: Warn, *, labels: bool = False) -> Iterator[Record]:
    """Yield one game at a time. Broken examples of a study log are reported through `warn`."""
    return (record for record, _ in read_games(sources, warn, labels=labels))


def read_games(sources: Iterable[Source], warn: Warn, *, labels: bool = False) -> Iterator[Game]:
    """Yield each game with its events, if its source has any."""
    return games_in(read_parts(sources, labels=labels), warn)


def read_parts(sources: Iterable[Source], *, labels: bool = False) -> Iterator[Part]:
    """Yield the sources in pieces, and leave most of the reading to whoever takes each piece."""
    for source in expand(sources):
        if isinstance(source, str):
            yield from logged_parts(stored_streams(source), "Redis")
        elif source.is_dir():
            yield from logged_parts(stored_streams(source), str(source))
        elif is_study_log(source):
            yield _StudyLog(source)
        elif holds_commands(source):
            yield _CommandsFile(source, labels)
        else:
            yield from logged_parts(read_streams(source), str(source))


def expand(sources: Iterable[Source]) -> list[Source]:
    """List the sources, each once: Redis URLs as strings, and files and data folders as paths."""
    found: dict[Source, Source] = {}
    for source in sources:
        if isinstance(source, str) and _REDIS.match(source):
            found[source] = source
        else:
            found |= {path.resolve(): path for path in _paths(Path(source))}
    return list(found.values())


def count_games(sources: Iterable[Source]) -> int | None:
    """Return the number of games, if that can be told without reading them."""
    found = expand(sources)
    return len(found) if all(map(is_study_log, found)) else None


def is_study_log(source: Source) -> bool:
    return str(source).lower().endswith((".lisp", ".lisp.gz"))


def _paths(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.name == LOG_FILE:
        return [path.parent]
    if (path / LOG_FILE).exists() or (path.is_file() and _FILE.fullmatch(path.name)):
        return [path]
    if not path.is_dir():
        raise InputError(f"{path}: a source's name ends in .lisp for a study log, or else in .jsonl")
    files = sorted(file for file in path.iterdir() if _FILE.fullmatch(file.name) and file.is_file())
    if not files:
        raise InputError(f"{path}: the folder holds no .lisp or .jsonl file, and no {LOG_FILE}")
    return files


def holds_commands(path: Path) -> bool:
    for _, first in objects(path):
        return any(key.lower() in ("utterance", "action") for key in first)
    return False
