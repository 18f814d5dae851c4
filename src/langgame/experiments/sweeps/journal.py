"""A sweep's finished work, kept as it arrives. Each result is named by a hash of all that it depends on."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from langgame.errors import InputError
from langgame.experiments.sample import Progress, silently
from langgame.experiments.workers import ordered_map
from langgame.sources.parts import Warn

A = TypeVar("A")

VERSION = 2  # version 1 has no many-to-one, V-measure or recall among a category model's scores
_RELEASE = version("langgame")


def key_of(*causes: object) -> str:
    return sha256(ascii((_RELEASE, *causes)).encode()).hexdigest()[:24]


class Journal:
    """A line of JSON for each task. One that was cut short is passed over, and its task done again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.results: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            try:
                entry = json.loads(line)
                found = entry["version"]
                results = dict(entry["results"])
            except (ValueError, LookupError, TypeError):
                continue
            if found not in range(1, VERSION + 1):
                raise InputError(f"{path}: written by another release; delete it, or choose another output")
            self.results |= results

    def add(self, results: Mapping[str, Any]) -> None:
        self._path.parent.mkdir(exist_ok=True)
        with self._path.open("a") as file:
            file.write("\n" + json.dumps({"version": VERSION, "results": results}))
        self.results |= results


@dataclass(frozen=True)
class Runner:
    """Where tasks run, and where their results go. Only this process touches a file."""

    journal: Journal
    jobs: int = 1
    dask: str | None = None
    progress: Progress = field(default=silently)
    warn: Warn = field(default=lambda _: None)

    def missing(self, keys: Iterable[str]) -> set[str]:
        wanted = set(keys)
        missing = wanted - self.journal.results.keys()
        if missing != wanted:
            self.warn(f"Already done: {len(wanted) - len(missing):,} of {len(wanted):,} results.")
        return missing

    def run(self, what: str, work: Callable[[A], dict[str, Any]], tasks: Iterable[A], results: int) -> None:
        if results:
            with self.progress(what, results) as advance:
                for found in ordered_map(work, tasks, self.jobs, self.dask, self.warn):
                    self.journal.add(found)
                    advance(len(found))
