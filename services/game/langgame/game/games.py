"""Carrying out a call on a game: access, retries, the rules, the learner and the log."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any
from zlib import crc32

from google.protobuf.message import Message

from langgame.errors import (
    ConflictError,
    DeniedError,
    ExistsError,
    InputError,
    LanggameError,
    NotFoundError,
    StateError,
    UnavailableError,
)
from langgame.game import offers, rules
from langgame.game.applications.access import Access, check_page
from langgame.game.applications.pools import Pools
from langgame.game.applications.register import Applications
from langgame.game.applications.rules import follow
from langgame.game.effort import is_heavy_request, is_heavy_turn
from langgame.game.learner import Halves, RemoteLearner
from langgame.game.library import Library
from langgame.game.live import LiveGame
from langgame.game.opening import opening, requested_world
from langgame.game.progress import Progress
from langgame.game.snapshots import SnapshotStore
from langgame.game.vectors import Vectors
from langgame.history.application import ApplicationHistory
from langgame.history.game import Asked
from langgame.history.weights import StoredWeights
from langgame.learning.table import DEFAULT_LEARNER, set_up
from langgame.learning.weights import Weights
from langgame.log.redis.provisional import provisional_reads
from langgame.log.store import Log
from langgame.log.streams import PREVIEW, game_id, keyed_id
from langgame.protocol import limits
from langgame.protocol.advice import record_advice
from langgame.rpc import callers, tokens
from langgame.rpc.journal import game_in_hand
from langgame.rpc.rates import Rate
from langgame.rpc.signed_tokens import application_of
from langgame.runtime.heavy import carry_out
from langgame.runtime.recent import Recent
from langgame.v1 import game_pb2
from langgame.v1.events_pb2 import Event, GameStarted
from langgame.v1.game_pb2 import ChooseRequest, Game, GetRequest, RankRequest, SayRequest, StartRequest
from langgame.worlds.custom import sweep_indexes

_RULES: dict[type[Message], Callable[[Progress, Any], Sequence[Event]]] = {
    game_pb2.RejectRequest: rules.reject,
    game_pb2.ForgetRequest: rules.forget,
    game_pb2.UndoRequest: rules.undo,
    game_pb2.SkipRequest: rules.skip,
    game_pb2.RestartRequest: rules.restart,
    game_pb2.SetTaskRequest: rules.set_task,
    game_pb2.ChangeActionsRequest: rules.change_actions,
    game_pb2.TeachRequest: rules.teach,
}
_USING_ACTIONS = (SayRequest, RankRequest, game_pb2.TeachRequest, game_pb2.ChangeActionsRequest)
_ATTEMPTS = 16  # at one command, while other writers keep moving the game on
_CALLS_A_TURN = 2  # Say and Choose
_CLOSING_SECONDS = 1


class Games:
    """All the games of one replica. `call` is the way in."""

    def __init__(
        self, log: Log, halves: Callable[[str], Halves], admin_token: str, weights: Weights | None = None
    ) -> None:
        """`halves` routes a game's id. New games take `weights`, or else the shipped ones."""
        self.log = log
        self.preview_log = log  # of the previews of studies; a server puts one in memory here
        self.snapshots: SnapshotStore | None = None  # where games outlast the process
        self.is_open = True  # whether anyone may start a game outside a study
        self.admin_token = admin_token
        self.applications = Applications(log)
        self.pools = Pools(log, self.applications)
        self.access = Access(admin_token)
        self.library = Library(log, self.applications)
        self.vectors = Vectors()
        self._halves = halves
        self._weights = weights
        self._stored_weights = StoredWeights(log, weights)
        self.live: Recent[LiveGame] = Recent(
            limits.GAMES_IN_MEMORY, limits.IDLE_SECONDS, budget=limits.HELD_BYTES
        )
        self._command_rate: Rate | None = None
        self._rank_rate: Rate | None = None  # its own, so that typing can't use up the turns
        self._start_rate: Rate | None = None

    def limit(self, turns: int, starts: int) -> None:
        """Set the most turns, and previews, a second in one game, and new games a second from one address."""
        self._command_rate = Rate(
            _CALLS_A_TURN * turns, f"the game is past {turns:,} turns a second (--turn-rate)"
        )
        self._rank_rate = Rate(turns, f"the game is past {turns:,} calls of Rank a second (--turn-rate)")
        self._start_rate = Rate(starts, f"this address is past {starts:,} new games a second (--start-rate)")

    async def call(self, request: Any, token: str, view: Game) -> None:
        """Carry out any request of the unary API, and describe the game afterwards in `view`."""
        tokens.present(token)
        if isinstance(request, StartRequest):
            request = await self._start(request, token)
        async with self.holding(request.game_id) as game:
            if isinstance(request, GetRequest | RankRequest) or not game.exists:
                await game.refresh()
            await self._decide(game, request, token)
            progress = game.progress
            progress.describe(view)
            if isinstance(request, RankRequest):
                await self._preview(game, request, view.preview)
            elif progress.asked and progress.offered:
                with suppress(StateError):  # an offer from before an upgrade is gone
                    limit = getattr(request, "limit", 0)
                    ranked = await game.ranked(limit)
                    describing = partial(
                        offers.describe,
                        view.offer,
                        progress.asked,
                        ranked,
                        number=progress.number,
                        list_id=progress.list_id,
                        limit=limit,
                    )
                    await carry_out(describing, heavy=is_heavy_turn(progress.asked, limit))
                    view.offer.automatic = progress.offered.automatic
            if isinstance(request, GetRequest) and request.meanings and progress.started.learner:
                learner = await game.learner()
                view.meanings.extend(await learner.meanings())

    async def describe_provisionally(self, name: str, token: str, view: Game) -> None:
        """Describe a game, without its offer, from events that no replica of the store may have yet.

        They reach neither the games in memory nor a learner, so that no retry is acknowledged by them.
        """
        game = self._unread(name)
        with provisional_reads():
            await game.refresh()
        await self.admit(game.progress, token, GetRequest())
        game.progress.describe(view)

    @asynccontextmanager
    async def holding(self, name: str) -> AsyncIterator[LiveGame]:
        """Hold a game's lock, so that its calls run one at a time. Only `refresh` reads it from the log."""
        if not 0 < len(name) <= limits.NAME_CHARS:
            raise InputError("the call needs a game_id, as Start returned it")
        game = self.live.get(name) or self.live.put(name, self._unread(name))
        async with game.lock:
            game_in_hand.set(game.fingerprint)
            try:
                yield game
            finally:
                if not game.exists:
                    self.live.drop(name)
                self.live.weigh(name, game.nbytes, game.shared)

    def log_of(self, name: str) -> Log:
        """The log that has the game with that id."""
        return self.preview_log if name.startswith(PREVIEW) else self.log

    def count_start(self) -> None:
        """Count a new game against the caller's rate, or refuse it."""
        if self._start_rate:
            self._start_rate.take(callers.caller(self.admin_token))

    def authorise(self, game: Progress, token: str) -> None:
        """Refuse any token but the game's own and the admin's."""
        if tokens.hash_of(token) not in game.token_hashes and not tokens.matches(token, self.admin_token):
            raise DeniedError(f"the token doesn't open game {game.id}")

    async def admit(self, game: Progress, token: str, request: Message) -> ApplicationHistory | None:
        """As `authorise`, but the tokens of an application and of its user open that user's game too.

        For such a token it reads the application, and returns it so that the call needn't read it again.
        """
        name = game.started.application
        if not name or name != application_of(token):
            self.authorise(game, token)
            return None
        application = await self.applications.get(name)
        self.access.check_play(application, game, token, request)
        return application

    async def open(
        self,
        name: str,
        request: StartRequest,
        token_hash: str,
        *,
        placing: GameStarted | None = None,
        lessons: Sequence[Event] = (),
    ) -> tuple[Progress, bool]:
        """The game with that id, which is started if there is none, and whether it is new.

        `placing` has the fields that place a new game in a study or an application, and `lessons` are its
        first events.
        """
        async with self.holding(name) as game:
            await game.refresh()
            if game.exists:
                return game.progress, False
            if not (request.key or placing):  # a key is the admin's, and a study counts before it admits
                if not self.is_open:
                    raise DeniedError(
                        "this server runs a study, so a game starts only from the study's link, "
                        "or by a key with the admin token; `serve --open-games` lets anyone start one"
                    )
                self.count_start()
            setup = set_up(request.learner or DEFAULT_LEARNER, request.parameters, self._weights)
            heavy = is_heavy_request(request, requested_world(request))
            events = await carry_out(partial(opening, request, setup, token_hash), heavy=heavy)
            events[0].game_started.MergeFrom(placing or GameStarted())
            events[1:1] = lessons
            events[0].command_hash = _hash(request)
            await self.vectors.open(events)
            if setup.weights:
                await self._stored_weights.store(setup.weights)
            try:
                await game.append(events)
            except ConflictError:
                await game.refresh()
                return game.progress, False
            logging.getLogger(__name__).info("started a game")
            return game.progress, True

    async def sweep(self) -> None:
        """Let idle games leave memory."""
        self.live.sweep()
        sweep_indexes()

    async def close(self) -> None:
        """Send the learners the feedback that they haven't had yet, so that the stored counts are whole."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_CLOSING_SECONDS):
                await asyncio.gather(*[game.close() for game in self.live])
        if self.snapshots:
            await self.snapshots.close()

    async def _start(self, request: StartRequest, token: str) -> Message:
        """Start the game, and return the call that is left to make on it."""
        if application_of(token):
            raise DeniedError("the token of an application or its user starts no game: call OpenUser")
        if bool(request.key) != tokens.matches(token, self.admin_token):
            if request.key:
                raise DeniedError("opening a game by a key needs the admin token, and this token isn't it")
            raise InputError("with the admin token, Start needs a key; or make up a token for the new game")
        if len(request.key) > limits.NAME_CHARS:
            raise InputError(f"the key is longer than {limits.NAME_CHARS} characters")
        token_hash = tokens.hash_of(tokens.new_token() if request.key else tokens.check_token(token))
        name = keyed_id(request.key) if request.key else game_id(token_hash)
        if request.key and not (request.world or request.actions):
            async with self.holding(name) as known:
                await known.refresh()
                if not known.exists:
                    raise NotFoundError("the key has no game yet: to start one, give its actions or a world")
        game, new = await self.open(name, request, token_hash)
        if not (new or request.key or game.first.command_hash == _hash(request)):
            raise ExistsError(f"this token has started game {name} with other settings; make up a new token")
        if request.key and not new:
            for field, value in (("world", request.world), ("learner", request.learner)):
                if value and value != getattr(game.started, field):
                    raise ExistsError(f"the key's game has the {field} {getattr(game.started, field)}")
            if request.actions:
                return game_pb2.ChangeActionsRequest(game_id=name, add=request.actions, replace=True)
        return GetRequest(game_id=name)

    async def _decide(self, game: LiveGame, request: Any, token: str) -> None:
        """Check the token, and carry out the command.

        Before any refusal the stream is read again, since another replica may have moved the game on.
        """
        for _ in range(_ATTEMPTS):
            try:
                application = await self.admit(game.progress, token, request)
                if isinstance(request, RankRequest):
                    check_page(application, callers.page_origin())
                    await self._follow_application(game, application)
                    await self._encode_labels(game)
                elif not isinstance(request, GetRequest):
                    await self._command(game, request, application)
                return
            except UnavailableError:
                raise
            except LanggameError:
                if not (game.exists and await game.refresh()):
                    raise
        raise UnavailableError("other writers keep changing the game; try again")

    async def _command(self, game: LiveGame, request: Any, application: ApplicationHistory | None) -> None:
        """Append the events that the rules give for a command, unless it is a retry."""
        progress = game.progress
        command = request.command_id
        heavy = is_heavy_request(request, progress.world)
        command_hash = await carry_out(partial(_hash, request), heavy=heavy) if command else 0
        if len(command) > limits.NAME_CHARS:
            raise InputError(f"the command_id is longer than {limits.NAME_CHARS} characters")
        if command in progress.commands:
            if progress.commands[command] != command_hash:
                raise InputError(f"the command_id {command!r} was used for another command")
            if isinstance(request, SayRequest) and not (progress.offered and progress.asking == command):
                raise StateError("this utterance was taken, but its offer is stale by now: say it again")
            return
        if request.HasField("expected_number") and request.expected_number != progress.number:
            raise ConflictError(f"the game is at event {progress.number}, not {request.expected_number}")
        rules.check_playable(progress)
        rules.check_attendance(progress, now=time.time())
        if self._command_rate:
            self._command_rate.take(game.name)
        if isinstance(request, _USING_ACTIONS):
            await self._follow_application(game, application)
        if isinstance(request, SayRequest | game_pb2.TeachRequest):
            await self._encode_labels(game)

        heavy = is_heavy_request(request, progress.world)  # which may be a new edition by now
        events: Sequence[Event]
        if isinstance(request, SayRequest):
            asked, said = await carry_out(partial(rules.ask, progress, request), heavy=heavy)
            await self.vectors.record(progress, [said])
            received = said.utterance_received
            asked = asked._replace(vector=received.vector, token_vectors=received.token_vectors)
            asked = await self._with_advice(game, asked)
            record_advice(said.utterance_received, asked.advice)
            learner = await game.learner()
            ranked = await learner.rank(asked)
            offering = partial(rules.offer, asked, ranked, learner.version, learner.weights)
            events = [said, await carry_out(offering, heavy=heavy)]
            events[1].candidates_offered.automatic = rules.is_sure(asked, ranked, request.act_above)
        elif isinstance(request, ChooseRequest):
            rules.check_offer(progress, request)
            assert progress.asked
            ranked = await game.ranked(request.rank + 1 if request.HasField("rank") else 0)
            choosing = partial(rules.choose, progress, request, progress.asked, ranked)
            events = await carry_out(choosing, heavy=heavy or is_heavy_turn(progress.asked))
        else:
            events = await carry_out(partial(_RULES[type(request)], progress, request), heavy=heavy)
            await self.vectors.record(progress, events)
        if not events:
            if await game.refresh():
                await self._command(game, request, None)
            return
        if command:
            events[0].command_id = command
            events[0].command_hash = command_hash
        await game.append(events)
        if isinstance(request, SayRequest):
            game.offered(ranked)
        else:
            game.learn_soon()

    async def _follow_application(self, game: LiveGame, application: ApplicationHistory | None) -> None:
        """Give a user the changes to their application's actions since they last came.

        `application` is as this call has read it, if it has.
        """
        progress = game.progress
        if progress.started.application:
            application = application or await self.applications.get(progress.started.application)
            if application.changed_at > progress.followed:
                following = partial(follow, progress, application)
                await game.append(await carry_out(following, heavy=bool(progress.further_actions)))

    async def _encode_labels(self, game: LiveGame) -> None:
        """Record the vectors of any labels that are new since the game last ranked or learned."""
        if events := await self.vectors.of_labels(game.progress):
            await game.append(events)

    async def _with_advice(self, game: LiveGame, asked: Asked) -> Asked:
        """Other users know nothing of a user's further actions, so they have no say where one leads."""
        advice = await self.pools.advise(game.progress, asked.utterance)
        if advice and (further := game.progress.further_actions):
            own = await (await game.learner()).rank(asked)
            if asked.world.names([int(own.actions[0])])[0] in further:
                return asked
        return asked._replace(advice=advice)

    async def _preview(self, game: LiveGame, request: RankRequest, preview: game_pb2.Offer) -> None:
        """Rank a text without appending anything."""
        progress = game.progress
        if self._rank_rate:
            self._rank_rate.take(game.name)
        heavy = is_heavy_request(request, progress.world)
        asked = await carry_out(partial(rules.ask_in_passing, progress, request), heavy=heavy)
        asked = await self.vectors.added_to(progress, asked)
        ranked = await game.preview(await self._with_advice(game, asked), request.limit)
        describing = partial(
            offers.describe, preview, asked, ranked, number=0, list_id=offers.PREVIEW, limit=request.limit
        )
        await carry_out(describing, heavy=heavy)

    def _unread(self, name: str) -> LiveGame:
        return LiveGame(name, self.log_of(name), self.library, self._connect)

    async def _connect(self, game: Progress) -> RemoteLearner:
        weights = await self._stored_weights.get(game.weights) or self._weights
        setup = game.setup(weights)
        if setup.weights:
            await self._stored_weights.store(setup.weights)
        snapshots = None if game.id.startswith(PREVIEW) else self.snapshots
        return RemoteLearner(self._halves(game.id), game, setup, self.log_of(game.id), snapshots)


def _hash(request: Message) -> int:
    """What tells a retry from another command under the same id."""
    return crc32(request.SerializeToString(deterministic=True), crc32(type(request).__name__.encode()))
