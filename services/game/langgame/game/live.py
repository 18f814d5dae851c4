"""One game in memory. It is only a cache: any replica may have appended to its stream since."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress

from langgame.errors import LanggameError, NotFoundError, StateError, UnavailableError
from langgame.game.effort import are_heavy_events
from langgame.game.learner import RemoteLearner
from langgame.game.library import Library
from langgame.game.offers import Ranked
from langgame.game.progress import Progress
from langgame.history.game import Asked
from langgame.learning.digest import digest
from langgame.log.store import Log
from langgame.log.streams import GAME, fingerprint_of, stamped
from langgame.rpc.journal import game_in_hand
from langgame.runtime.heavy import carry_out
from langgame.v1.events_pb2 import Event
from langgame.worlds.changes import Change

_PAUSE_SECONDS = 0.25  # without an utterance, after which feedback is sent to the learner by itself
_RETRY_SECONDS = 2.0  # when the learner was out of reach
_OPENING_EVENTS = 2  # a game's start and its actions; any further event may need their index


class LiveGame:
    """A game's progress, its learner and the list on offer. Callers hold `lock`."""

    def __init__(
        self, name: str, log: Log, library: Library, connect: Callable[[Progress], Awaitable[RemoteLearner]]
    ) -> None:
        self.name = name
        self._log = log
        self._library = library
        self._connect = connect
        self.lock = asyncio.Lock()
        self.fingerprint = ""  # which, unlike the id, may stay in a service's log after an erasure
        self._progress: Progress | None = None
        self._learner: RemoteLearner | None = None
        self._ranked: tuple[int, Ranked] | None = None  # by the offer's number
        self.behind_since = 0.0  # when the learner first lacked a change; 0 while it lacks none
        self._timer: asyncio.TimerHandle | None = None
        self._catching_up: asyncio.Task[None] | None = None
        self._changed: asyncio.Event | None = None

    @property
    def exists(self) -> bool:
        return self._progress is not None

    @property
    def progress(self) -> Progress:
        if self._progress is None:
            raise NotFoundError(f"there is no game {self.name[:80]!r}")
        return self._progress

    @property
    def nbytes(self) -> int:
        listed = self._ranked[1].nbytes if self._ranked else 0
        listed += self._learner.nbytes if self._learner else 0
        return listed + (self._progress.nbytes if self._progress else 0)

    @property
    def shared(self) -> Mapping[bytes, int]:
        """The parts of `nbytes` that other games may have too."""
        return self._progress.world.shared if self._progress else {}

    async def refresh(self) -> bool:
        """Read what others have appended, and say whether there was anything."""
        stream = GAME + self.name
        known = self._progress
        if known:
            events = await self._log.read(stream, known.number - 1)
            if events and known.ends_with(events[0]):
                if len(events) > 1:
                    await self._apply(events[1:])
                return len(events) > 1
            await self.forget()  # it was erased
        try:
            async for events in self._log.whole_pages(stream):
                await self._apply(events)
        except BaseException:
            self._progress = None  # or a part of the game would be taken for the whole
            raise
        return bool(known) or self.exists

    async def append(self, events: Sequence[Event]) -> None:
        """Write events to the log, and only then apply them. Raises ConflictError if the game moved on."""
        known = self._progress
        stamped(GAME + self.name, known.number if known else 0, events)
        fingerprint = self.fingerprint if known else fingerprint_of(events[0])
        stored = await self._library.store(
            events, fingerprint=fingerprint, held=known.stored if known else ()
        )
        await self._log.append(events, first=known.first if known else None)
        await self._apply(events)
        del stored  # they were held until here, so that they needn't be read back

    async def learner(self) -> RemoteLearner:
        """The game's learner. Any call to it carries the feedback that it lacks, so the timer stops."""
        self._cancel_timer()
        if self._learner is None:
            self._learner = await self._connect(self.progress)
        return self._learner

    def offered(self, ranked: Ranked) -> None:
        """Remember the list of the offer that was just appended."""
        self._ranked = self.progress.number, ranked
        self.behind_since = 0

    async def ranked(self, shown: int = 0) -> Ranked:
        """The list that awaits a choice, with the values of at least its first `shown` candidates.

        If it isn't in memory, the learner makes the same one again.
        """
        game = self.progress
        assert game.asked and game.offered
        if self._ranked is None or self._ranked[0] != game.number:
            ranked = await (await self.learner()).rank(game.asked)
            recorded = game.offered.digest, game.offered.values_digest
            if (digest(ranked.outcomes), ranked.values_digest) != recorded:
                raise StateError(f"offer {game.number} is stale: the learner has changed, so say it again")
            self._ranked = game.number, ranked
        if shown and self._ranked[1].fillings:
            self._ranked = (
                game.number,
                await (await self.learner()).filled(game.asked, self._ranked[1], shown),
            )
        return self._ranked[1]

    async def preview(self, asked: Asked, shown: int) -> Ranked:
        """The list for a text that may be half typed. The list on offer stays as it is."""
        ranked = await (await self.learner()).preview(asked, shown)
        self.behind_since = 0
        return ranked

    def learn_soon(self, seconds: float = _PAUSE_SECONDS) -> None:
        """Send the learner what it lacks after a pause, unless an utterance carries it sooner."""
        self._cancel_timer()
        self.behind_since = self.behind_since or time.monotonic()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._start_catching_up)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def changed(self) -> asyncio.Event:
        """An event that is set at the next append that this replica sees."""
        self._changed = self._changed or asyncio.Event()
        return self._changed

    async def forget(self) -> None:
        """Drop an erased game here, and in both halves of its learner."""
        if self.exists:
            with suppress(LanggameError):  # this server may lack the game's learner
                await (await self.learner()).forget()
        self.fingerprint = ""
        self._cancel_timer()
        self._progress = self._learner = self._ranked = None
        self.behind_since = 0

    async def close(self) -> None:
        """Send the learner any feedback that is still waiting."""
        if self._timer:
            self._cancel_timer()
            await self._catch_up()
            self._cancel_timer()

    async def _apply(self, events: Sequence[Event]) -> None:
        heavy = are_heavy_events(events, self._progress)
        known = self._progress
        started = known.started if known else events[0].game_started
        referred = await self._library.referred(
            events, application=started.application, followed=known.followed if known else 0
        )
        await carry_out(
            lambda: self._fold(events, referred),
            heavy=heavy or bool(referred and len(events) > _OPENING_EVENTS),
        )
        if not self.fingerprint and self._progress:
            self.fingerprint = fingerprint_of(self._progress.first)
            game_in_hand.set(self.fingerprint)
        if self._progress and not self._progress.offered:
            self._ranked = None
        if events and self._changed:
            self._changed.set()
            self._changed = None

    def _fold(self, events: Sequence[Event], referred: Mapping[int, Change]) -> None:
        if self._progress is None:
            self._progress = Progress(events, referred)
        else:
            self._progress.referred.update(referred)
            for event in events:
                self._progress.apply(event)

    def _start_catching_up(self) -> None:
        self._catching_up = asyncio.create_task(self._catch_up())

    async def _catch_up(self) -> None:
        async with self.lock:
            try:
                await self.refresh()  # or the learner could be taken back to this replica's old view
                if self.exists:
                    await (await self.learner()).catch_up()
            except UnavailableError:
                self.learn_soon(_RETRY_SECONDS)
                return
            except LanggameError as error:
                logging.getLogger(__name__).warning("the learner refused the game: %s", error)
            self.behind_since = 0
