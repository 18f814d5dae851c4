"""The gateway's routes, checks and socket, without a browser."""

import secrets
import sys

import pytest
from starlette.responses import PlainTextResponse
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from langgame.v1.game_pb2 import PlayRequest, PlayResponse
from langgame.web.address import checked_url
from langgame.web.guard import Guard
from langgame.web.routes import ROUTES
from tests.docs.test_examples import blocks, run
from tests.participants import fetch
from tests.system import wait_for


def socket_to(site, **options):
    return connect(f"{site.url.replace('http', 'ws')}/play", proxy=None, **options)


def status(*what, **headers):
    with fetch(*what, **headers) as response:
        return response.status


def test_the_docs_socket_example_plays_a_turn(site):
    code = blocks("docs/gateway.md", "python")[0].replace("8000", str(site.port))
    assert run(sys.executable, "-c", code) == "2\n"


@pytest.mark.parametrize(("method", "path"), [route[:2] for route in ROUTES if route[2] == "admin"])
def test_an_admins_route_refuses_no_token_and_a_players(site, method, path):
    body = {} if method == "POST" else None
    tokens = ("", secrets.token_hex(20))
    assert [status(site, path.replace("{game:path}", "g"), token, body) for token in tokens] == [401, 403]


@pytest.mark.parametrize("path", ["/", "/dashboard", "/static/wall.js", "/nothing", "/api/turns.csv"])
def test_every_reply_has_the_strict_policy(site, path):
    with fetch(site, path) as response:
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'; script-src 'self';") and "unsafe" not in policy
        assert response.headers["x-content-type-options"] == "nosniff"


def test_another_sites_origin_or_name_is_refused_on_requests_and_sockets(site):
    assert status(site, "/", host="other.example") == 403
    assert status(site, "/api/overview", site.admin_token, {}, origin="http://other.example") == 403
    assert status(site, "/api/overview", site.admin_token, {}, origin=site.url) == 200
    with pytest.raises(InvalidStatus, match="403"), socket_to(site, origin="http://other.example"):
        pass


@pytest.mark.parametrize(
    ("host", "origin", "expected"),
    [
        ("games.example", "https://games.example", 200),
        ("GAMES.example:8000", None, 200),
        ("127.0.0.1:8000", "https://games.example", 200),
        ("[::1]:8000", "http://[::1]:8000", 200),
        ("localhost:8000", "http://localhost:8001", 403),
        ("localhost:8000", "null", 403),
        ("games.example.other.example", None, 403),
        ("127.0.0.1.other.example", None, 403),
        ("games.example", "https://games.example.other.example", 403),
        ("", None, 403),
    ],
)
def test_the_public_url_adds_its_name_and_no_other(host, origin, expected):
    guard, sent = Guard(PlainTextResponse(""), "0.0.0.0", checked_url("https://Games.example:443/a/")), []
    headers = [(b"host", host.encode()), *([(b"origin", origin.encode())] if origin else [])]

    async def send(message):
        sent.append(message)

    with pytest.raises(StopIteration):  # it never waits, so it needs no loop
        guard({"type": "http", "headers": headers}, None, send).send(None)
    assert sent[0]["status"] == expected


def test_bad_input_is_refused_and_leaves_no_token_or_traceback_in_the_servers_log(site):
    token = secrets.token_hex(20)
    bodies = (b"{", b"[]", b"\xff", b'{"study": 1}', b'{"study": "\\ud800"}', b"[" * 9999, b" " * 70_000)
    for body in (*bodies, b'{"%s": 1}' % token.encode()):
        assert status(site, "/api/invite", token, body) == 400, body[:20]
    assert status(site, "/api/overview", "tök", {}) == 400
    assert status(site, "/api/games/%00", site.admin_token) == 404
    assert status(site, "/static/../server.py") == status(site, "/static/%2e%2e/server.py") == 404
    assert status(site, f"/?token={token}") == 200
    for message, code in (("text", 1003), (bytes(70_000), 1009), (b"\xff\xff", 1013)):
        with socket_to(site) as socket, pytest.raises(ConnectionClosed) as closed:
            socket.send(message)
            socket.recv(60)
        assert closed.value.rcvd.code == code
    with socket_to(site) as socket:
        socket.send(PlayRequest(tag=5, token=token, get={"game_id": "g"}).SerializeToString())
        reply = PlayResponse.FromString(socket.recv(60))
    assert (reply.tag, reply.refusal.message) == (5, "there is no game 'g'")
    log = site.output.read_text()
    assert [word for word in (token, site.admin_token, "Traceback") if word in log] == []


def test_the_start_tells_the_addresses_and_ends_with_the_games(site):
    wait_for(lambda: "Play in a browser" in site.output.read_text())  # /healthz may answer first
    lines = [line for line in site.output.read_text().splitlines() if line.startswith("  ")]
    assert f"{site.url}/study/shrdlurn?PROLIFIC_PID=ID" in "".join(lines)
    assert lines[-1].split()[-1] == site.url
