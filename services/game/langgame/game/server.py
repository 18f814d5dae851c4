"""The game service's process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from langgame.game.admin import AdminApi
from langgame.game.api import GameApi
from langgame.game.applications.api import ApplicationApi
from langgame.game.applications.desk import Desk
from langgame.game.dispatcher import Dispatcher
from langgame.game.erasures import Erasures
from langgame.game.games import Games
from langgame.game.routing import routing
from langgame.game.snapshots import SnapshotStore
from langgame.game.studies.api import ParticipantApi, StudyApi
from langgame.game.studies.register import Register
from langgame.game.studies.running import read_studies
from langgame.learning.weights import read_weights
from langgame.log.location import open_log
from langgame.numeric.waiting import interpret_while_compiling
from langgame.protocol import limits
from langgame.rpc.options import Options
from langgame.rpc.serving import listening, repeating
from langgame.v1.admin_pb2_grpc import add_AdminServiceServicer_to_server
from langgame.v1.application_pb2_grpc import add_ApplicationServiceServicer_to_server
from langgame.v1.game_pb2_grpc import add_GameServiceServicer_to_server
from langgame.v1.participants_pb2_grpc import add_ParticipantServiceServicer_to_server
from langgame.v1.study_pb2_grpc import add_StudyServiceServicer_to_server
from langgame.worlds.table import own_worlds


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[None]:
    own_worlds()  # so that one that can't be loaded stops the start, and not a game
    interpret_while_compiling()  # for the pools of applications that share
    weights = read_weights(options.weights) if options.weights else None
    async with open_log(options.location) as log, open_log(None) as preview_log, routing(options) as halves:
        games = Games(log, halves, options.admin_secret, weights)
        games.limit(options.turn_rate, options.start_rate)
        games.vectors.preload()
        games.preview_log = preview_log
        games.snapshots = SnapshotStore(options.location)
        games.is_open = options.open_games or not options.study
        dispatcher = Dispatcher(games)
        studies = Register(games, read_studies(options.study))
        await studies.define()
        erasures = Erasures(games, options.location, options.data)
        await erasures.try_to_drop_erased_games()
        admin = AdminApi(games, erasures, studies.running)
        participants = ParticipantApi(studies, options.admin_secret)
        applications = ApplicationApi(Desk(games, erasures))
        apis = {
            "langgame.v1.GameService": partial(add_GameServiceServicer_to_server, GameApi(dispatcher)),
            "langgame.v1.AdminService": partial(add_AdminServiceServicer_to_server, admin),
            "langgame.v1.ApplicationService": partial(add_ApplicationServiceServicer_to_server, applications),
            "langgame.v1.StudyService": partial(add_StudyServiceServicer_to_server, StudyApi(games, studies)),
            "langgame.v1.ParticipantService": partial(add_ParticipantServiceServicer_to_server, participants),
        }
        async with (
            repeating(limits.SWEEP_SECONDS, games.sweep),
            repeating(1, erasures.drop_erased_games),
            repeating(1, erasures.scrub_if_due),
            repeating(1, games.pools.keep_up),
            repeating(1, dispatcher.measure),
            listening(options, "game", apis, probe=log.probe),
        ):
            yield
            await dispatcher.drain()
        erasures.close()
        await games.close()
