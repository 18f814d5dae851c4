"""The participants of the studies in event logs, exported or in a store."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from langgame.errors import InputError
from langgame.files.jsonl import objects
from langgame.files.reading import located
from langgame.history.participants import BlockHistory, Participant, participants_of
from langgame.log.exported import Stream, read_streams
from langgame.log.store import DAMAGE_LOGGER
from langgame.log.streams import STUDY
from langgame.sources.logged import stored_streams
from langgame.sources.reading import Source, expand, holds_commands, is_study_log
from langgame.v1.events_pb2 import Event


def read_participants(sources: Iterable[Source], *, now: float) -> dict[str, list[Participant]]:
    """Return each study's participants, by its name. Of several copies of a study, the longest is taken."""
    studies: dict[str, list[Event]] = {}
    for source in expand(sources):
        for name, events in _events_by_study(source).items():
            known = studies.setdefault(name, events)
            if known[0].study != events[0].study:
                raise InputError(f"the sources have two different studies called {name}; give one at a time")
            studies[name] = max(known, events, key=len)
    return {name: participants_of(events, now=now) for name, events in studies.items()}


def _events_by_study(source: Source) -> dict[str, list[Event]]:
    """Return each study's own events, followed by those of its games."""
    studies = {}
    games: dict[str, list[Event]] = defaultdict(list)
    for stream in _streams(source):
        first = stream.events[0]
        if first.stream.startswith(STUDY):
            studies[first.stream.removeprefix(STUDY)] = stream.events
        elif first.game_started.study and _is_sound(stream, source):
            games[first.game_started.study] += stream.events
    return {name: [*events, *games[name]] for name, events in studies.items()}


def _streams(source: Source) -> Iterator[Stream]:
    """A source's streams, unless it holds no study, which is much quicker to tell."""
    if isinstance(source, str) or source.is_dir():
        if list(stored_streams(source, STUDY)):
            yield from stored_streams(source)
    elif not (is_study_log(source) or holds_commands(source)) and _names_a_study(source):
        yield from read_streams(source)


def _names_a_study(log: Path) -> bool:
    return any(str(fields.get("stream")).startswith(STUDY) for _, fields in objects(log))


def _is_sound(stream: Stream, source: Source) -> bool:
    """A store's damaged game is reported and left out. A file can be put right, so it is refused."""
    try:
        with located(f"{source}:{stream.lines[0]}" if stream.lines else stream.events[0].stream):
            BlockHistory(stream.events[0], stream.events[1:])
    except InputError as error:
        if stream.lines:
            raise
        DAMAGE_LOGGER.error("%s; its participant is left out", error)
        return False
    return True
