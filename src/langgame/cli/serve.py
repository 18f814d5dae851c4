"""The `langgame serve` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from langgame.cli.arguments import DEFAULT_DATA, Data, Redis
from langgame.cli.service import SERVICES, load_own_learners, run_service
from langgame.errors import InputError
from langgame.protocol import limits


def _option(name: str, metavar: str, description: str, **more: Any) -> Any:
    variable = f"LANGGAME_{name.upper()}"
    return typer.Option(envvar=variable, metavar=metavar, help=description, **more)


def _port(name: str, description: str) -> Any:
    return _option(name, "N", description, min=1, max=65535)


def _address(service: str) -> Any:
    return _option(
        f"{service}_address", "HOST:PORT", f"With --only: the {service} service, or its replicas with commas."
    )


def serve(
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
    host: Annotated[str, _option("host", "H", "The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, _port("port", "For the browser, and /healthz.")] = 8000,
    grpc_port: Annotated[int, _port("grpc_port", "For the game's and the admin's gRPC API.")] = 50051,
    public_url: Annotated[
        str | None, _option("public_url", "URL", "What players open, if it has a name.")
    ] = None,
    study: Annotated[list[Path] | None, _option("study", "FILE", "A study to run. Repeatable.")] = None,
    open_games: Annotated[
        bool,
        typer.Option(
            "--open-games",
            envvar="LANGGAME_OPEN_GAMES",
            help="With --study: let anyone start other games too.",
        ),
    ] = False,
    weights: Annotated[Path | None, _option("weights", "FILE", "From `langgame fit`, for new games.")] = None,
    own_learner: Annotated[
        list[str] | None,
        _option("own_learner", "module:Class", "Let games and studies name this learner. Repeatable."),
    ] = None,
    admin_token: Annotated[str | None, _option("admin_token", "T", "Instead of DIR/admin-token.")] = None,
    service_token: Annotated[
        str | None, _option("service_token", "T", "Instead of DIR/service-token.")
    ] = None,
    service_token_file: Annotated[
        Path | None, _option("service_token_file", "FILE", "Where to keep it, instead of DIR/service-token.")
    ] = None,
    tls_cert: Annotated[
        Path | None,
        _option("tls_cert", "FILE", "A PEM certificate chain: the public ports then take only TLS."),
    ] = None,
    tls_key: Annotated[Path | None, _option("tls_key", "FILE", "Its private key.")] = None,
    turn_rate: Annotated[
        int, _option("turn_rate", "N", "The most turns a second in one game, over a minute.", min=1)
    ] = limits.TURNS_A_SECOND,
    start_rate: Annotated[
        int, _option("start_rate", "N", "The most new games a second from one address, over a minute.", min=1)
    ] = limits.STARTS_A_SECOND,
    metrics_port: Annotated[
        int | None, _port("metrics_port", "For Prometheus. The five services take this and the next four.")
    ] = None,
    verbose: Annotated[
        bool,
        typer.Option("--verbose", envvar="LANGGAME_VERBOSE", help="Also log starts, stops and new games."),
    ] = False,
    categories_port: Annotated[
        int, _port("categories_port", "For the categories API. If the default is taken, any free port.")
    ] = 50052,
    only: Annotated[str | None, _option("only", "SERVICE", f"Run one of: {', '.join(SERVICES)}.")] = None,
    parser_port: Annotated[int, _port("parser_port", "With --only: the parser's.")] = 50053,
    pragmatics_port: Annotated[
        int, _port("pragmatics_port", "With --only: the pragmatics service's.")
    ] = 50054,
    inner_address: Annotated[
        str | None, _option("inner_address", "HOST:PORT", "With --only: listen here for the other services.")
    ] = None,
    game_address: Annotated[str | None, _address("game")] = None,
    parser_address: Annotated[str | None, _address("parser")] = None,
    pragmatics_address: Annotated[str | None, _address("pragmatics")] = None,
    categories_address: Annotated[str | None, _address("categories")] = None,
) -> None:
    """Start the services, restart any that dies, and stop them all on Ctrl-C.

    Example: langgame serve --data my-study --port 8080
    """
    given = {name: value for name, value in locals().items() if name != "only"}

    from langgame.rpc.options import Options
    from langgame.web.address import checked_url

    given["public_url"] = public_url and checked_url(public_url)
    options = Options(**given)
    if only is None:
        from langgame.cli.supervisor import supervise

        load_own_learners(options)
        supervise(list(SERVICES), options)
    elif only in SERVICES:
        run_service(only, options, supervised=False)
    else:
        raise InputError(f"unknown service {only!r}; choose from {', '.join(SERVICES)}")
