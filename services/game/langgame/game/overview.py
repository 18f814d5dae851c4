"""A few numbers for every game, kept up from the log's feed once a dashboard asks for them."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Container
from heapq import nlargest
from operator import attrgetter
from statistics import fmean

from langgame.errors import NotFoundError
from langgame.game.summary import Summary
from langgame.game.usage import periods_of, rejected_by, total_of
from langgame.log.store import Log
from langgame.log.streams import GAME
from langgame.protocol import limits
from langgame.v1.admin_pb2 import ConditionSummary, GetUsageResponse, OverviewRequest, OverviewResponse
from langgame.v1.events_pb2 import Event

_READING_SECONDS = 1.0  # in one call
_DAMAGE_LINES = 20


class Overview:
    def __init__(self, log: Log, running: Container[str]) -> None:
        """`running` has the names of the studies that take participants."""
        self._log = log
        self._running = running
        self._cursor = ""  # how far the feed has been read
        self._lock = asyncio.Lock()
        self._games: dict[str, Summary] = {}  # by stream
        self._unjudged: set[Summary] = set()  # those with events since they were last judged
        self._erased: set[str] = set()  # fingerprints
        self._titles: dict[str, str] = {}  # by study
        self._applications: set[str] = set()

    async def answer(self, request: OverviewRequest) -> OverviewResponse:
        async with self._lock:
            response = OverviewResponse(partial=not await self._catch_up())
        response.damage.extend(await self._damage())
        for name, title in sorted(self._titles.items()):
            response.studies.add(name=name, title=title, open=name in self._running)
        response.applications.extend(sorted(self._applications))
        games = self._standing()
        if application := request.application:
            games = [game for game in games if game.application == application]
        if request.HasField("study"):
            study = request.study
            games = [game for game in games if game.study == study]
        conditions = defaultdict(list)
        for game in games:
            conditions[game.study, game.condition].append(game)
        response.conditions.extend(_condition_summary(*key, conditions[key]) for key in sorted(conditions))
        if request.spam:
            games = [game for game in games if game.spam]
        if search := request.search.strip().casefold():
            games = [
                game for game in games if search in f"{game.player.casefold()}\n{game.id}\n{game.fingerprint}"
            ]
        response.matches = len(games)
        page_size = min(request.limit or limits.USUAL_PAGE, limits.LARGEST_PAGE)
        page = nlargest(request.offset + page_size, games, key=attrgetter("active"))
        response.games.extend(game.describe() for game in page[request.offset :])
        return response

    async def usage_of(self, application: str) -> GetUsageResponse:
        async with self._lock:
            is_whole = await self._catch_up()
        if is_whole and application not in self._applications:
            raise NotFoundError(f"there is no application {application[:80]!r}")
        users = [game.usage for game in self._standing() if game.usage and game.application == application]
        return GetUsageResponse(
            total=total_of(users),
            periods=periods_of(users),
            rejected=rejected_by(users),
            partial=not is_whole,
        )

    def _standing(self) -> list[Summary]:
        """Drop the erased games, and return the others."""
        # Streams reach the feed in no fixed order, so a game may come after its erasure.
        self._games = {
            name: game for name, game in self._games.items() if game.fingerprint not in self._erased
        }
        return list(self._games.values())

    async def _damage(self) -> list[str]:
        """A damaged game that has since been erased is no longer damage."""
        for stream in list(self._log.damage)[:_DAMAGE_LINES]:
            if stream.startswith(GAME) and not await self._log.opening(stream):
                self._log.damage.pop(stream, None)
        return list(self._log.damage.values())[:_DAMAGE_LINES]

    async def _catch_up(self) -> bool:
        """Read the feed for a while, and say whether its end was reached."""
        deadline = time.monotonic() + _READING_SECONDS
        while time.monotonic() < deadline:
            events, cursor = await self._log.feed(self._cursor)
            if cursor == self._cursor:
                return self._judge(deadline)
            self._cursor = cursor
            for event in events:
                self._apply(event)
        return False

    def _judge(self, deadline: float) -> bool:
        """Look for spam in the games that have changed, and say whether there was time for all."""
        while self._unjudged and time.monotonic() < deadline:
            self._unjudged.pop().judge()
        return not self._unjudged

    def _apply(self, event: Event) -> None:
        if event.HasField("game_started") and event.number == 1:
            self._games[event.stream] = Summary(event)
        elif game := self._games.get(event.stream):
            game.apply(event)
            self._unjudged.add(game)
        elif fingerprint := event.erasure_requested.fingerprint or event.game_erased.fingerprint:
            self._erased.add(fingerprint)
        elif event.HasField("erasure_identified"):
            self._erased.add(event.erasure_identified.fingerprint)
        elif event.HasField("application_defined"):
            self._applications.add(event.stream.partition("/")[2])
        elif event.study.HasField("study_defined"):
            study = event.study.study_defined.study
            self._titles[study.name] = study.title


def _condition_summary(study: str, condition: str, games: list[Summary]) -> ConditionSummary:
    played = [game for game in games if game.position.ranked]
    positions = [game.position for game in played]
    return ConditionSummary(
        study=study,
        condition=condition,
        games=len(games),
        finished=sum(game.finished for game in games),
        spam=sum(bool(game.spam) for game in played),
        turns=sum(position.ranked for position in positions),
        accuracy=fmean([position.correct / position.ranked for position in positions] or [0]),
        scrolls=fmean([position.scrolls / position.ranked for position in positions] or [0]),
    )
