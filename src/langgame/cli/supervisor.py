"""Running every service as a child process."""

import asyncio
import os
import pickle
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from langgame.cli.terminal import tell
from langgame.errors import InputError, LanggameError
from langgame.game.studies.running import preview_key, read_studies
from langgame.log.location import open_log
from langgame.protocol.channels import TLS
from langgame.rpc.options import Options, address
from langgame.rpc.serving import INTERNAL, check_port, free_ports
from langgame.v1.study_events_pb2 import Study

_DEFAULT_CATEGORIES_PORT = 50052
_STOP_SECONDS = 10
_POLL_SECONDS = 0.1
_STEADY_SECONDS = 10  # a service that ran this long is restarted without a pause
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 5


class _Child:
    """A service's process. Its standard input is a pipe from here, so it notices if this one is killed."""

    def __init__(self, name: str, options: Options) -> None:
        self.name = name
        self.options = options
        self._pause = 0.0
        self._start()

    def keep_alive(self) -> None:
        """Restart the service if it has ended. One that keeps dying at once is started less often."""
        if self.process.poll() is not None and time.monotonic() > self._started + self._pause:
            tell(f"The {self.name} service ended with status {self.process.returncode}. Starting it again.")
            if time.monotonic() < self._started + _STEADY_SECONDS:
                self._pause = min(2 * self._pause + _FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
            else:
                self._pause = 0
            self.stop()
            self._start()

    def listens(self) -> bool:
        """Say whether the service accepts connections, which it does only once it is ready."""
        with suppress(OSError):
            if inner := self.options.inner_address:
                with socket.socket(socket.AF_UNIX) as probe:
                    probe.connect(inner.removeprefix("unix:"))
            else:
                socket.create_connection((self.options.local_host, self.options.port), 1).close()
            return True
        return False

    def stop(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        self.process.kill()
        self.process.communicate()

    def _start(self) -> None:
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "langgame.cli.service", self.name],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        # Options go down the pipe, since other users can read a command line, and some are secret.
        assert self.process.stdin
        with suppress(BrokenPipeError):  # it has been killed already, and will be started again
            os.write(self.process.stdin.fileno(), pickle.dumps(self.options))


def supervise(names: list[str], options: Options) -> None:
    options = _with_free_ports(options)
    studies = read_studies(options.study)
    asyncio.run(_check_store(options))
    _ = options.admin_secret, options.service_secret, options.certificate()
    # Among themselves the services use sockets in a private folder, which no other user can reach or take.
    with tempfile.TemporaryDirectory(prefix="langgame-", dir="/tmp") as folder:  # a socket's path is short
        inner: dict[str, Any] = {
            f"{name}_address": f"unix:{folder}/{name}" for name in names if name != "web"
        }
        _keep_running(names, replace(options, **inner), studies)


def _options_of(name: str, index: int, options: Options) -> Options:
    return replace(
        options,
        # Not left to the files, which a service that restarts would make anew if they had gone.
        admin_token=options.admin_secret,
        service_token=options.service_secret,
        inner_address=None if name == "web" else options.addresses(name)[0],
        metrics_port=options.metrics_port and options.metrics_port + index,
    )


def _keep_running(names: list[str], options: Options, studies: dict[str, Study]) -> None:
    stopping: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stopping.append(received))
    children = [_Child(name, _options_of(name, at, options)) for at, name in enumerate(names)]
    ready = False
    try:
        while not stopping:
            for child in children:
                if not ready and (child.process.poll() or 0) > 0:
                    raise LanggameError(f"the {child.name} service couldn't start")
                child.keep_alive()
            if not ready and (ready := all(child.listens() for child in children)):
                _announce(options, studies)
            time.sleep(_POLL_SECONDS)
    finally:
        # The learner's halves go last, so that the game service can hand them its last feedback.
        for last in (False, True):
            group = [child for child in children if (child.name in INTERNAL) == last]
            for child in group:
                child.process.terminate()
            for child in group:
                child.stop()


def _with_free_ports(options: Options) -> Options:
    """Check the public ports, and find a free one for the categories service if need be."""
    if options.port == options.grpc_port:
        raise InputError("--port and --grpc-port must differ")
    check_port(options.host, options.port)
    check_port(options.host, options.grpc_port)
    free = [port for port in free_ports(3) if port not in (options.port, options.grpc_port)]
    # Another `serve` that starts at the same time has other public ports, and mustn't race for this one.
    if options.categories_port == _DEFAULT_CATEGORIES_PORT and not _is_first_server(options):
        options = replace(options, categories_port=free.pop())
    check_port(options.host, options.categories_port)
    return options


def _is_first_server(options: Options) -> bool:
    with suppress(InputError):
        check_port(options.host, _DEFAULT_CATEGORIES_PORT)
        return options.grpc_port == _DEFAULT_CATEGORIES_PORT - 1
    return False


async def _check_store(options: Options) -> None:
    """Open the store first, so that a fault is told once and no services race to create its files."""
    async with open_log(options.location):
        pass


def _announce(options: Options, studies: dict[str, Study]) -> None:
    host = (options.tls_cert and urlsplit(options.public_url or "").hostname) or options.local_host
    url = options.public_url or f"{'https' if options.tls_cert else 'http'}://{address(host, options.port)}"
    game = (TLS if options.tls_cert else "") + address(host, options.grpc_port)
    tell("langgame is ready. Ctrl-C stops it.")
    command = (
        "langgame"
        if shutil.which("langgame")
        else os.path.relpath(Path(sys.executable).with_name("langgame"))
    )
    is_open = options.open_games or not studies
    if is_open:
        tell(f"  Play in a terminal:  {command} play --address {game}")
    tell(f"  gRPC:                {game}; categories on port {options.categories_port}")
    token = "the one you gave" if options.admin_token else f"in {options.data / 'admin-token'}"
    tell(f"  Dashboard:           {url}/dashboard (its token is {token})")
    for name, study in studies.items():
        tell(f"  Study link:          {url}/study/{name}?{study.id_parameters[0]}=ID")
        if study.completion.code == "CHANGE-ME":
            tell("                       Its completion code is still the example's CHANGE-ME.")
        tell(f"  Preview, unrecorded: {url}/study/{name}?preview={preview_key(name, options.admin_secret)}")
    if is_open:
        tell(f"  Command palette:     {url}/demo")
        tell(f"  Play in a browser:   {url}")
    else:
        tell("  Other games are closed while a study runs; --open-games opens them.")
