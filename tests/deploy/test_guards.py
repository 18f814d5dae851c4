"""TLS, durability checks, rates, privacy, metrics and the drain, under `langgame serve`."""

import asyncio
import json
import shutil
import ssl
import subprocess
import urllib.request
from contextlib import suppress
from pathlib import Path

import grpc
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from langgame.client import AsyncClient, Client
from langgame.client.stream import PlayStream
from langgame.embedded import in_memory
from langgame.errors import ExhaustedError, UnavailableError
from langgame.game.dispatcher import Dispatcher
from langgame.log.location import open_log
from langgame.log.streams import GAME, fingerprint_of
from langgame.protocol import limits
from langgame.rpc.rates import Rate
from langgame.rpc.tokens import new_token
from langgame.v1 import game_pb2, game_pb2_grpc
from tests.games import play, spoken_turns, study_log
from tests.needs import lacking, langgame
from tests.system import Redis, System, five_free_ports, free_port, wait_for

DIRECT = urllib.request.ProxyHandler({})


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    cert, key = (tmp_path_factory.mktemp("tls") / name for name in ("cert.pem", "key.pem"))
    command = [shutil.which("openssl") or lacking("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
    name = ["-subj", "/CN=langgame test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, *name, "-out", cert, "-keyout", key], check=True, capture_output=True)
    return cert, key


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """Low rates, and metrics, in a data folder that its user made."""
    folder, port = tmp_path_factory.mktemp("strict"), five_free_ports()
    (folder / "data").mkdir(mode=0o755)
    with System(folder, "--turn-rate", 1, "--start-rate", 1, "--metrics-port", port) as system:
        system.metrics_port = port
        yield system


def start(client):
    return client.start(own_states=True, free_play=True)


class SecureSystem(System):
    def __init__(self, folder, cert, key, **options):
        super().__init__(folder, "--tls-cert", cert, "--tls-key", key, **options)
        self.trust, self.url = ssl.create_default_context(cafile=cert), self.url.replace("http", "https")

    def healthy(self):
        assert self.process.poll() is None, self.output.read_text()
        opener = urllib.request.build_opener(DIRECT, urllib.request.HTTPSHandler(context=self.trust))
        try:
            return opener.open(f"{self.url}/healthz", timeout=10).status == 200
        except OSError:
            return False


def test_with_tls_everywhere_games_are_played_and_plain_text_is_refused(certificate, tmp_path, monkeypatch):
    (cert, key), port, password = certificate, free_port(), new_token()
    secure = ["--tls-port", port, "--tls-cert-file", cert, "--tls-key-file", key, "--tls-auth-clients", "no"]
    url = f"rediss://:{password}@127.0.0.1:{port}"
    (tmp_path / "p.lisp").write_text(study_log(spoken_turns(10)))
    replay = ["replay", tmp_path / "p.lisp", "--learner", "full+prag"]
    with (
        Redis(tmp_path / "redis", *map(str, secure), "--requirepass", password),
        SecureSystem(tmp_path, cert, key, redis=f"{url}?ssl_ca_certs={cert}") as system,
    ):
        monkeypatch.setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", str(cert))
        assert langgame(*replay, "--via", f"tls://{system.address}").stdout == langgame(*replay).stdout
        with connect(system.url.replace("https", "wss") + "/play", ssl=system.trust, proxy=None) as browser:
            browser.send(game_pb2.PlayRequest(token=new_token(), start={}).SerializeToString())
            assert game_pb2.PlayResponse.FromString(browser.recv(60)).game.id
        for plain in (system.address, f"127.0.0.1:{system.categories_port}"):
            with Client(plain, timeout=1) as client, pytest.raises(UnavailableError):
                client.start()

        wrong = url.replace(password, "mistaken") + f"?ssl_ca_certs={cert}"
        for refused, cause in ((url, "certificate verify failed"), (wrong, "password")):
            told = langgame("export", "--redis", refused, "-o", tmp_path / "log.jsonl", check=False).stderr
            assert cause in told and password not in told and "mistaken" not in told
    assert password not in system.output.read_text()


def test_a_wrong_certificate_is_named(certificate, tmp_path):
    cert, _ = certificate
    serve = [
        "serve",
        "--data",
        tmp_path,
        "--port",
        free_port(),
        "--grpc-port",
        free_port(),
        "--tls-cert",
        cert,
    ]
    assert "go together" in langgame(*serve, check=False).stderr
    assert f"{cert} must be a PEM certificate" in langgame(*serve, "--tls-key", cert, check=False).stderr


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("appendonly", "no"),
        ("appendfsync", "everysec"),
        ("no-appendfsync-on-rewrite", "yes"),
        ("maxmemory-policy", "allkeys-lru"),
    ],
)
def test_a_redis_that_could_lose_turns_is_refused_by_the_settings_name(tmp_path, setting, value):
    ports = ["--port", free_port(), "--grpc-port", free_port()]
    with Redis(tmp_path / "redis", f"--{setting}", value) as redis:
        done = langgame("serve", "--data", tmp_path, "--redis", redis.url, *ports, check=False, timeout=120)
        langgame("export", "--redis", redis.url, "-o", tmp_path / "log.jsonl")  # what it holds can be rescued
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"{setting} is {value}, and must be" in done.stderr


@pytest.mark.parametrize(
    "url", ["127.0.0.1", "redis://:se#cret@127.0.0.1", "redis://:cret@127.0.0.1?colour=red"]
)
def test_a_malformed_redis_url_is_refused_without_its_password(tmp_path, url):
    done = langgame("export", "--redis", url, "-o", tmp_path / "log.jsonl", check=False)
    assert done.returncode == 1 and "Redis URL" in done.stderr and "cret" not in done.stderr


def test_a_rate_allows_its_burst_and_then_its_pace(monkeypatch):
    now = 1000.0
    monkeypatch.setattr("time.monotonic", lambda: now)
    rate = Rate(5)
    assert sum(rate.allows("a") for _ in range(1000)) == 5 * limits.BURST_SECONDS
    assert rate.allows("b")
    now += 2
    assert sum(rate.allows("a") for _ in range(1000)) == 10


async def first_event(system, game):
    async with open_log(system.data, create=False) as log:
        return (await log.opening(GAME + game)).event


def test_a_game_past_its_rate_is_refused_and_others_play_on(strict):
    with strict.client() as client:
        hasty, calm = start(client), start(client)
        with pytest.raises(ExhaustedError, match="past 1 turns a second"):
            play(hasty, spoken_turns(400))
        assert hasty.get().turns >= limits.BURST_SECONDS
        assert len(play(calm, spoken_turns(3))) == 3
    lines = [json.loads(line) for line in strict.output.read_text().splitlines() if line.startswith("{")]
    assert {(line["service"], line.get("game")) for line in lines if "turn-rate" in line["message"]} == {
        ("game", fingerprint_of(asyncio.run(first_event(strict, hasty.id))))
    }


def test_typing_past_its_rate_is_refused_and_leaves_the_turns_their_own(strict):
    with strict.client() as client:
        game = client.start(["lamp", "fan"])
        with pytest.raises(ExhaustedError, match="calls of Rank"):
            for _ in range(400):
                game.rank("la")
        game.say("lamp")
        assert game.choose("lamp").turns == 1


def test_an_address_past_its_rate_of_new_games_is_refused_and_others_are_not(strict):
    def refusals(address, games):
        """A proxy on this machine says whose socket it is."""
        headers = {"X-Forwarded-For": address}
        with connect(f"ws://127.0.0.1:{strict.port}/play", additional_headers=headers, proxy=None) as browser:
            for _ in range(games):
                browser.send(game_pb2.PlayRequest(token=new_token(), start={}).SerializeToString())
            return [game_pb2.PlayResponse.FromString(browser.recv(60)).refusal.message for _ in range(games)]

    told = refusals("192.0.2.1", 150)
    assert told.count("") >= limits.BURST_SECONDS and any("--start-rate" in message for message in told)
    assert refusals("192.0.2.2", 5) == 5 * [""]

    with grpc.insecure_channel(strict.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        for number in range(300):  # only the web service may name another address
            claims = [
                ("authorization", f"Bearer {new_token()}"),
                ("gateway", "x"),
                ("gateway-for", str(number)),
            ]
            game_pb2_grpc.GameServiceStub(channel).Start(game_pb2.StartRequest(), metadata=claims, timeout=60)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    with strict.client() as client:
        assert client.start(key="the admin isn't counted", world="blocks").id


async def test_under_the_defaults_a_class_of_300_behind_one_address_is_never_refused(server):
    async def pupil(client):
        game = await start(client)
        for turn in turns:
            await game.say(turn.utterance, state=turn.state, limit=1)
            await game.choose(turn.outcome)
        return game.view.turns

    turns = spoken_turns(2)
    async with AsyncClient(server.address, timeout=120) as client:
        assert await asyncio.gather(*[pupil(client) for _ in range(300)]) == 300 * [2]


class Stalled:
    """Games whose calls end only when told to."""

    def __init__(self):
        self.tokens, self.go = [], asyncio.Event()

    async def call(self, request, token, view):
        self.tokens.append(token)
        await self.go.wait()


async def test_an_address_with_many_calls_under_way_doesnt_hold_up_another():
    dispatcher = Dispatcher(games := Stalled())
    names = 1000 * ["flood"] + ["other"]
    calls = [asyncio.create_task(dispatcher.call(game_pb2.GetRequest(), name, None, name)) for name in names]
    await asyncio.sleep(0)
    assert games.tokens == limits.CALLS_IN_FLIGHT * ["flood"] + ["other"]
    games.go.set()
    await asyncio.gather(*calls)


async def test_a_drain_finishes_the_calls_under_way_and_refuses_new_ones():
    dispatcher = Dispatcher(games := Stalled())
    call = asyncio.create_task(dispatcher.call(game_pb2.GetRequest(), "", None, ""))
    drain = asyncio.create_task(dispatcher.drain())
    await asyncio.sleep(0)
    with pytest.raises(UnavailableError, match="stopping"):
        await dispatcher.call(game_pb2.GetRequest(), "", None, "")
    assert not drain.done()
    games.go.set()
    await asyncio.gather(call, drain)


class CutOffError(Exception):
    pass


class Unretried(PlayStream):
    """Ends a call at its first failure, so that no short timeout has to."""

    async def call(self, request, timeout):
        try:
            return await super().call(request, timeout)
        except UnavailableError as error:
            raise CutOffError from error


async def test_after_sigterm_the_log_holds_just_what_clients_were_told(tmp_path):
    async def player(client):
        game = await start(client)
        games.append(game)
        with pytest.raises(CutOffError):
            while True:
                await game.say("go", limit=1)
                await game.choose(0)

    games = []
    with System(tmp_path) as system:
        async with AsyncClient(Unretried(system.address), timeout=120) as client:
            players = asyncio.gather(*[player(client) for _ in range(32)])
            while len(games) < 32 or min(game.view.turns for game in games) < 5:
                assert not players.done(), players.result()
                await asyncio.sleep(0.05)
            system.process.terminate()
            await players
        assert system.process.wait(60) == 0
    async with open_log(system.data) as log:
        assert [len(await log.read(f"game/{game.id}")) for game in games] == [
            game.view.number for game in games
        ]


def test_metrics_count_turns_and_latency_and_give_each_projections_lag(strict):
    def scrape(services=5):
        opener, found = urllib.request.build_opener(DIRECT), {}
        for port in range(strict.metrics_port, strict.metrics_port + services):
            for family in text_string_to_metric_families(
                opener.open(f"http://127.0.0.1:{port}").read().decode()
            ):
                for name, labels, value, *_ in family.samples:
                    key = " ".join([name.removeprefix("langgame_"), *labels.values()])
                    found[key] = found.get(key, 0) + value
        return found

    before = scrape()
    with strict.client() as client:
        play(game := client.start(key="measured", world="blocks", own_states=True), spoken_turns(4))
        after = scrape()
        assert after["turns_total"] - before["turns_total"] == 4
        assert after["call_seconds_count Say"] - before.get("call_seconds_count Say", 0) == 4
        wait_for(lambda: scrape()["ready"] == 5)  # a service listens a moment before it says so
        assert {"projection_lag_seconds counts", "projection_lag_seconds categories"} < after.keys()
        game.say("owed")
        (parser := strict.service("parser")).suspend()
        try:
            game.choose(0)
            wait_for(lambda: scrape(1)["projection_lag_seconds learners"] > 1)
        finally:
            parser.resume()
        wait_for(lambda: scrape()["projection_lag_seconds learners"] == 0)


def test_other_users_of_the_machine_can_reach_neither_the_data_nor_the_learners(strict):
    for path in [strict.data, *strict.data.rglob("*")]:
        with suppress(FileNotFoundError):  # a checkpoint's draft comes and goes
            assert path.stat().st_mode & 0o077 == 0, path
    for offset, name in enumerate(["parser", "pragmatics"], 1):
        service = strict.service(name)
        ports = [c.laddr.port for c in service.net_connections("tcp") if c.status == psutil.CONN_LISTEN]
        assert ports == [strict.metrics_port + offset]
        (inner,) = {c.laddr for c in service.net_connections("unix") if c.laddr}
        assert Path(inner).parent.stat().st_mode & 0o777 == 0o700
        method = {"parser": "ParserService/Parse", "pragmatics": "PragmaticsService/Listen"}[name]
        with grpc.insecure_channel(f"unix:{inner}") as channel, pytest.raises(grpc.RpcError) as refusal:
            admin = [("authorization", f"Bearer {strict.admin_token}")]
            next(channel.stream_stream(f"/langgame.v1.{method}")(iter([b""]), metadata=admin, timeout=60))
        assert refusal.value.code() == grpc.StatusCode.PERMISSION_DENIED


def test_games_that_left_memory_come_back_with_the_same_lists(memory, monkeypatch):
    turns = spoken_turns(12)
    expected = play(start(memory), turns)
    monkeypatch.setattr(limits, "GAMES_IN_MEMORY", 1)
    with in_memory() as crowded:
        games = [start(crowded), start(crowded)]
        assert [play(game, [turn])[0] for turn in turns for game in games][::2] == expected
