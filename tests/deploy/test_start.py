import subprocess

from langgame.client import Client
from tests.needs import LANGGAME
from tests.system import Redis, free_port


def test_a_service_that_starts_before_its_store_waits_for_it(tmp_path):
    redis, port = Redis(tmp_path / "redis"), free_port()
    options = ["--only", "game", "--data", tmp_path / "data", "--redis", redis.url, "--grpc-port", str(port)]
    with subprocess.Popen([*LANGGAME, "serve", *options], stderr=subprocess.PIPE, text=True) as game:
        try:
            assert "waiting for the store" in game.stderr.readline()
            with redis, Client(f"127.0.0.1:{port}", timeout=60) as client:
                assert client.start().view.task.goal
        finally:
            game.kill()
