"""The pools of the applications whose users learn from each other, kept up from the log's feed."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from langgame.errors import InputError
from langgame.game.applications.register import Applications
from langgame.game.progress import Progress
from langgame.history.application import ApplicationHistory
from langgame.history.fold import Fold
from langgame.history.records import Feedback, Forgotten, GameRecord, Remembered, Undone
from langgame.learning.sharing.lessons import Lesson, lesson_from
from langgame.learning.sharing.pool import Pool
from langgame.log.store import Log
from langgame.log.streams import fingerprint_of
from langgame.protocol.advice import Advice
from langgame.runtime.heavy import carry_out
from langgame.v1.events_pb2 import Event
from langgame.worlds.world import World

_READING_SECONDS = 1.0  # in one call


class Pools:
    """Each replica derives its own, from the first time that a user of the application says something."""

    def __init__(self, log: Log, applications: Applications) -> None:
        self._log = log
        self._applications = applications
        self._followers: dict[str, _Follower] = {}  # by application

    async def advise(self, game: Progress, utterance: str) -> Advice | None:
        """There is none until the feed has been read to its end, which may hold an erasure.

        The caller has just brought the game up to date with its application, so that isn't read again.
        """
        name = game.started.application
        if not name:
            return None
        application = await self._applications.as_far_as(name, game.followed)
        if not application.defined.shared:
            return None
        if name not in self._followers:
            self._followers[name] = _Follower(self._log, application)
        follower = self._followers[name]
        async with follower.lock:
            if not await follower.catch_up():
                return None
            advising = partial(follower.pool.advise, fingerprint_of(game.first), utterance, application.world)
            return await carry_out(advising, heavy=True)

    async def keep_up(self) -> None:
        """Read what is new, and let go of the pools of applications that no longer share."""
        for name, follower in list(self._followers.items()):
            if (await self._applications.get(name)).defined.shared:
                async with follower.lock:
                    await follower.catch_up()
            else:
                self._followers.pop(name, None)


@dataclass
class _User:
    fingerprint: str
    fold: Fold
    forgotten: dict[int, Lesson] = field(default_factory=dict)  # by number, since an undo brings them back


class _Follower:
    """One application's pool, and its place in the feed. Callers hold `lock`."""

    def __init__(self, log: Log, application: ApplicationHistory) -> None:
        self.lock = asyncio.Lock()
        self.pool = Pool()
        self._log = log
        self._application = application
        self._cursor = ""
        self._users: dict[str, _User] = {}  # by stream
        self._streams: dict[str, str] = {}  # by fingerprint
        self._erased: set[str] = set()  # fingerprints, since a game may reach the feed after its erasure

    async def catch_up(self) -> bool:
        """Read the feed for a while, and say whether its end was reached."""
        deadline = time.monotonic() + _READING_SECONDS
        while True:
            events, cursor = await self._log.feed(self._cursor)
            if cursor == self._cursor:
                return True
            await carry_out(partial(self._take, events, cursor), heavy=True)
            if time.monotonic() > deadline:
                return False

    def _take(self, events: Sequence[Event], cursor: str) -> None:
        world = self._application.world
        for event in events:
            if event.number == 1 and event.game_started.application == self._application.name:
                self._admit(event)
            elif user := self._users.get(event.stream):
                try:
                    self._learn(user, user.fold.apply(event), world)
                except InputError:  # the game is damaged
                    self._erase(user.fingerprint)
            elif fingerprint := event.erasure_requested.fingerprint:
                self._erased.add(fingerprint)
                self._erase(fingerprint)
        self._cursor = cursor

    def _admit(self, first: Event) -> None:
        if earlier := self._users.get(first.stream):  # only an erasure frees an id
            self._erase(earlier.fingerprint)
        fingerprint = fingerprint_of(first)
        if fingerprint not in self._erased:
            self._users[first.stream] = _User(fingerprint, Fold(first, keep_states=False))
            self._streams[fingerprint] = first.stream

    def _erase(self, fingerprint: str) -> None:
        if stream := self._streams.pop(fingerprint, ""):
            del self._users[stream]
            self.pool.erase(fingerprint)

    def _learn(self, user: _User, record: GameRecord | None, world: World) -> None:
        match record:
            case Feedback(number=number, said=said, outcome=outcome, values=values):
                self.pool.add(user.fingerprint, number, lesson_from(world, said.utterance, outcome, values))
            case Undone(number=number):
                self.pool.remove(user.fingerprint, number)
            case Forgotten(feedback=numbers):
                for number in numbers:
                    if lesson := self.pool.remove(user.fingerprint, number):
                        user.forgotten[number] = lesson
            case Remembered(feedback=numbers):
                for number in numbers:
                    if lesson := user.forgotten.pop(number, None):
                        self.pool.add(user.fingerprint, number, lesson)
