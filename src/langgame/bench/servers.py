"""The processes that a benchmark talks to, on free loopback ports."""

import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from langgame.bench.measure import ERROR_CHARS, clean_environment
from langgame.errors import LanggameError
from langgame.rpc.serving import free_ports

_START_SECONDS = 180
_POLL_SECONDS = 0.05


class Served(NamedTuple):
    address: str
    web_address: str
    categories_address: str
    pid: int

    def peak_mb(self) -> float | None:
        """Return the sum of the services' peaks of memory."""
        return sum(self.peaks_mb().values()) or None

    def peaks_mb(self) -> dict[str, float]:
        """Return each service's peak of memory so far, by its name."""
        return {name: peak / 2**20 for name, peak in self._bytes("VmHWM").items()}

    def resident_mb(self) -> float | None:
        """Return the sum of their resident sizes in millions of bytes. Shared pages count for each."""
        return sum(self._bytes("VmRSS").values()) / 1e6 or None

    def _bytes(self, field: str) -> dict[str, int]:
        """Only Linux reports them."""
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children")
        sizes = {}
        for pid in children.read_text().split() if children.exists() else ():
            name = Path(f"/proc/{pid}/cmdline").read_text().strip("\0").split("\0")[-1]
            status = Path(f"/proc/{pid}/status").read_text()
            sizes[name] = sum(map(int, re.findall(rf"{field}:\s*(\d+)", status))) * 1024
        return sizes


@contextmanager
def running(
    command: Sequence[object], output: Path, *ports: int, environment: dict[str, str] | None = None
) -> Iterator[int]:
    """Yield the process's id once it listens on the ports."""
    environment = environment or clean_environment()
    with (
        output.open("a") as file,
        subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, env=environment) as child,
    ):
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not all(map(_listens, ports)):
                if child.poll() is not None or time.monotonic() > deadline:
                    raise LanggameError(
                        f"a benchmark's server didn't start: {output.read_text()[-ERROR_CHARS:]}"
                    )
                time.sleep(_POLL_SECONDS)
            yield child.pid
        finally:
            child.terminate()


@contextmanager
def redis(program: str, folder: Path) -> Iterator[str]:
    """Yield the URL of a Redis that is as durable as the services demand."""
    (port,) = free_ports(1)
    folder.mkdir()
    location = ["--bind", "127.0.0.1", "--port", port, "--dir", folder]
    durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""]
    with running([program, *location, *durable], folder.with_suffix(".txt"), port):
        yield f"redis://127.0.0.1:{port}"


@contextmanager
def served(
    data: Path,
    redis_url: str | None,
    *,
    python: str = sys.executable,
    environment: dict[str, str] | None = None,
) -> Iterator[Served]:
    """Run all of `langgame serve`, with its defaults."""
    ports = web, game, categories = free_ports(3)
    command = [
        python,
        "-m",
        "langgame.cli",
        "serve",
        "--data",
        data,
        *(["--redis", redis_url] if redis_url else []),
    ]
    command += ["--port", web, "--grpc-port", game, "--categories-port", categories]
    with running(command, data.with_suffix(".txt"), *ports, environment=environment) as pid:
        yield Served(f"127.0.0.1:{game}", f"127.0.0.1:{web}", f"127.0.0.1:{categories}", pid)


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False
