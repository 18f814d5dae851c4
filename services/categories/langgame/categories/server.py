"""The categories service's process."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from langgame.categories.service.api import CategoriesApi
from langgame.categories.service.catalogue import Catalogue
from langgame.log.location import open_log
from langgame.rpc.metrics import lagging
from langgame.rpc.options import Options
from langgame.rpc.serving import listening, repeating
from langgame.v1.categories_pb2_grpc import add_CategoriesServiceServicer_to_server

# A call needn't wait for a round, since it catches up first.
FOLLOW_SECONDS = 5.0
NICENESS = 5  # games come first


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[None]:
    """The log is read once the service is ready, so its size doesn't delay the start."""
    # Before the threads start, since on Linux each has its own. A start that is tried again adds no more.
    os.nice(max(0, NICENESS - os.nice(0)))
    async with open_log(options.location) as log:
        catalogue = Catalogue(log, options.data / "categories")
        add = partial(add_CategoriesServiceServicer_to_server, CategoriesApi(catalogue, options.admin_secret))
        async with (
            repeating(FOLLOW_SECONDS, lagging("categories", catalogue.players.follow)),
            repeating(5, catalogue.checkpoint),
            listening(options, "categories", {"langgame.v1.CategoriesService": add}, probe=log.probe),
        ):
            yield
