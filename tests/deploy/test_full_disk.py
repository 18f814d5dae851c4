"""Each store on a small file system of its own, which is filled and then freed."""

from contextlib import contextmanager
from functools import partial

import pytest

from langgame.client import Client
from langgame.errors import ExhaustedError
from tests.deploy.images import docker
from tests.deploy.stack import Stack, image
from tests.games import play, spoken_turns
from tests.system import free_port, wait_for

pytestmark = pytest.mark.timeout(1800)

# The game's container mounts it too, or its contents would go when Redis restarts.
SMALL_VOLUME = """
services: {game: {volumes: [log:/small]}}
volumes: {log: {driver_opts: {type: tmpfs, device: tmpfs, o: "size=64m,uid=10001"}}}
"""


@contextmanager
def on_sqlite(folder):
    address = f"127.0.0.1:{free_port()}"
    options = ["--detach", "--tmpfs", "/small:size=64m,uid=10001", "--publish", f"{address}:50051"]
    container = docker("run", *options, image(), "serve", "--data", "/small/data")
    try:
        yield address, partial(docker, "exec", container), "/small/data"
    finally:
        docker("rm", "--force", container)


@contextmanager
def on_redis(folder):
    (folder / "small.yml").write_text(SMALL_VOLUME)
    with Stack(folder / "small.yml") as stack:
        yield stack.address, partial(stack.run, "game"), "$LANGGAME_REDIS"


@pytest.mark.parametrize("store", [on_sqlite, on_redis])
def test_a_full_disk_is_named_and_loses_nothing_and_play_resumes(store, memory, tmp_path):
    turns, lists = spoken_turns(300), []
    with store(tmp_path) as (address, run, source), Client(address, timeout=180) as client:
        game = client.start(own_states=True, free_play=True)
        lists += play(game, turns[:10])
        run("sh", "-c", "cat /dev/zero >/small/filler", check=False)
        with pytest.raises(ExhaustedError, match="disk is full"):
            for turn in turns[10:]:
                lists += play(game, [turn])
        assert game.get().turns == len(lists)

        def resumed():
            try:
                return play(game, [turns[len(lists)]])
            except ExhaustedError:
                return []

        run("rm", "/small/filler")
        lists += wait_for(resumed)
        lists += play(game, turns[len(lists) : len(lists) + 10])
        assert lists == play(memory.start(own_states=True, free_play=True), turns[: len(lists)])
        assert run("sh", "-c", f'langgame verify "{source}"').endswith("Not checkable: 0. Faults: 0.")
