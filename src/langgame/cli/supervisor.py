"""Running every service as a child process."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from langgame.cli.terminal import tell
from langgame.errors import InputError, LanggameError
from langgame.log.place import open_log
from langgame.rpc.options import Options, address
from langgame.rpc.serving import check_port

_INTERNAL = ("parser", "pragmatics")
_DEFAULT_CATEGORIES_PORT = 50052
_STOP_SECONDS = 10


class _Child:
    """Its standard input is a pipe from here, so it notices when this process is killed."""

    def __init__(self, name: str, options: Options) -> None:
        self.name, self.options = name, replace(options, host="127.0.0.1") if name in _INTERNAL else options
        self._pause = 0.0
        self._start()

    def keep_alive(self) -> None:
        """One that keeps dying at once is started less and less often."""
        if self.process.poll() is not None and time.monotonic() > self._started + self._pause:
            tell(f"The {self.name} service ended with status {self.process.returncode}. Starting it again.")
            self._pause = min(2 * self._pause + 0.5, 5) if time.monotonic() < self._started + 10 else 0
            self.stop()
            self._start()

    def listens(self) -> bool:
        """A service listens only once it is ready."""
        with suppress(OSError):
            socket.create_connection((self.options.local_host, self.options.port_of(self.name)), 1).close()
            return True
        return False

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        self.process.kill()
        self.process.communicate()

    def _start(self) -> None:
        # Options go in the environment, since other users can read a command line, and some are secret.
        variables = {
            f"LANGGAME_{name.upper()}": (" " if name == "own_learner" else os.pathsep).join(
                map(str, value if isinstance(value, list) else [value])
            )
            for name, value in asdict(self.options).items()
            if value
        }
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "langgame.cli", "serve", "--only", self.name],
            stdin=subprocess.PIPE,
            env={**os.environ, **variables, "LANGGAME_SUPERVISED": "1"},
            start_new_session=True,
        )


def supervise(names: list[str], options: Options) -> None:
    options = _placed(options)
    asyncio.run(_check_store(options))
    _ = options.admin_secret, options.service_secret
    stopping: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stopping.append(received))
    children, ready = [_Child(name, options) for name in names], False
    try:
        while not stopping:
            for child in children:
                if not ready and (child.process.poll() or 0) > 0:
                    raise LanggameError(f"the {child.name} service couldn't start")
                child.keep_alive()
            if not ready and (ready := all(child.listens() for child in children)):
                _announce(options)
            time.sleep(0.1)
    finally:
        # The learner's halves go last, so that the game service can hand them its last feedback.
        for last in (False, True):
            group = [child for child in children if (child.name in _INTERNAL) == last]
            for child in group:
                child.process.terminate()
            for child in group:
                child.stop()


def _placed(options: Options) -> Options:
    """Check the public ports, and find free ones for the rest."""
    if options.port == options.grpc_port:
        raise InputError("--port and --grpc-port must differ")
    check_port(options.host, options.port)
    check_port(options.host, options.grpc_port)
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(5)]
    free = [listener.getsockname()[1] for listener in listeners]
    free = [port for port in free if port not in (options.port, options.grpc_port)]
    for listener in listeners:
        listener.close()
    # Another `serve` that starts at the same time has other public ports, and mustn't race for this one.
    if options.categories_port == _DEFAULT_CATEGORIES_PORT and not _is_first_server(options):
        options = replace(options, categories_port=free.pop())
    check_port(options.host, options.categories_port)
    parser, pragmatics = free[:2]
    return replace(
        options,
        parser_port=parser,
        pragmatics_port=pragmatics,
        parser_address=f"127.0.0.1:{parser}",
        pragmatics_address=f"127.0.0.1:{pragmatics}",
    )


def _is_first_server(options: Options) -> bool:
    with suppress(InputError):
        check_port(options.host, _DEFAULT_CATEGORIES_PORT)
        return options.grpc_port == _DEFAULT_CATEGORIES_PORT - 1
    return False


async def _check_store(options: Options) -> None:
    """Once here, so that a fault is told once, and the services don't race to create the files."""
    async with open_log(options.place):
        pass


def _announce(options: Options) -> None:
    url = options.public_url or f"http://{address(options.local_host, options.port)}"
    game = address(options.local_host, options.grpc_port)
    tell("langgame is ready. Ctrl-C stops it.")
    command = (
        "langgame"
        if shutil.which("langgame")
        else os.path.relpath(Path(sys.executable).with_name("langgame"))
    )
    tell(f"  Play in a terminal:  {command} play --address {game}")
    tell(f"  gRPC:                {game}; categories on port {options.categories_port}")
    tell(f"  Play in a browser:   {url}")
