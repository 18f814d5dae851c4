"""The web service's process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from langgame.rpc.channels import async_channel
from langgame.rpc.health import is_ready
from langgame.rpc.options import Options
from langgame.rpc.serving import check_port

_WATCHED = ("game", "parser", "pragmatics")


@asynccontextmanager
async def running(options: Options) -> AsyncIterator[None]:
    channels = {name: [async_channel(address) for address in options.addresses(name)] for name in _WATCHED}

    async def healthz(request: Request) -> JSONResponse:
        ready = {name: all(await asyncio.gather(*map(is_ready, each))) for name, each in channels.items()}
        return JSONResponse(ready, 200 if all(ready.values()) else 503)

    check_port(options.host, options.port)
    app = Starlette(routes=[Route("/healthz", healthz)])
    config = uvicorn.Config(
        app, options.host, options.port, log_config=None, access_log=False, lifespan="off"
    )
    server = uvicorn.Server(config)
    serving = asyncio.create_task(server.serve())
    try:
        yield
    finally:
        server.should_exit = True
        await serving
