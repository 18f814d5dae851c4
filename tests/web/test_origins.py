"""Calls from the pages of other sites."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from langgame.rpc.tokens import new_token
from langgame.web.methods import METHODS, PREFIX
from tests.participants import JSON, fetch, rpc

SHOP = "https://shop.example"
BANK = "https://bank.example"
ALLOWED = "access-control-allow-origin"
SAY = """async ([url, token, gameId]) => {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const body = JSON.stringify({ gameId, utterance: "luz" });
  const response = await fetch(url, { method: "POST", headers, body }).catch(() => null);
  return response && (await response.json()).game.offer.utterance;
}"""


def user_of(site, name, *origins):
    with site.client() as client:
        return client.application(name, ["lamp", "fan"], origins=origins).open("someone")


@pytest.fixture(scope="module")
def shopper(site):
    user_of(site, "bank", BANK)
    return user_of(site, "shop", SHOP)


def outcome(site, name, token, origin, **fields):
    """The status, and the origin that may read the reply."""
    with fetch(site, PREFIX + name, token, fields, origin=origin, **JSON) as response:
        return response.status, response.headers[ALLOWED]


def test_a_listed_origin_reads_replies_and_refusals(site, shopper):
    assert outcome(site, "GameService/Get", shopper.token, SHOP, gameId=shopper.id) == (200, SHOP)
    assert outcome(site, "GameService/Undo", shopper.token, SHOP, gameId=shopper.id) == (400, SHOP)
    assert outcome(site, "AdminService/Overview", shopper.token, SHOP) == (403, SHOP)


@pytest.mark.parametrize("origin", [BANK, "http://shop.example", f"{SHOP}:8443", f"{SHOP}.example", "null"])
def test_any_other_origins_call_is_not_carried_out(site, shopper, origin):
    fields = {"gameId": shopper.id}
    before = rpc(site, "GameService/Get", shopper.token, fields)
    assert outcome(site, "GameService/Say", shopper.token, origin, utterance="a", **fields) == (403, None)
    assert rpc(site, "GameService/Get", shopper.token, fields) == before


def test_a_keystroke_is_answered_only_while_its_origin_is_listed(site):
    user = user_of(site, "library", SHOP)

    def rank(origin, token=user.token, game=user.id, **fields):
        return outcome(site, "GameService/Rank", token, origin, gameId=game, **fields)

    assert rank(SHOP, utterance="la") == (200, SHOP)
    assert rank(SHOP, allowed=["no such action"]) == (400, SHOP)
    assert rank(SHOP, game=user_of(site, "archive", SHOP).id) == (403, SHOP)
    for origin in (BANK, f"{SHOP}:8443", "null", "", "https://b\xfccher.example"):
        assert rank(origin, utterance="la") == (403, None)
        assert rank(origin, allowed=["no such action"]) == (403, None)
    user_of(site, "library", BANK)
    assert rank(SHOP, utterance="la") == (403, None)


def test_a_listed_origin_opens_nothing_with_a_token_of_no_application(site, shopper):
    unknown = shopper.token.replace(".shop.", ".none.")
    for token in ("", new_token(), site.admin_token, unknown):
        for path in METHODS:
            assert outcome(site, path.removeprefix(PREFIX), token, SHOP) == (403, None), path
    with fetch(site, "/api/overview", site.admin_token, {}, origin=SHOP) as response:
        assert response.status == 403


def test_a_token_that_only_claims_an_application_starts_no_game(site, shopper):
    claim = f"lga.shop.{new_token()}"
    assert outcome(site, "GameService/Start", claim, SHOP)[0] == 403
    assert (
        outcome(site, "StudyService/Join", claim, SHOP, study="shrdlurn", participant="a", consent=True)[0]
        == 403
    )


@pytest.fixture
def elsewhere(tmp_path):
    """The origin of another site, which lists an empty folder."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_browser_calls_from_a_listed_origin_until_it_is_taken_off(site, visit, elsewhere):
    page = visit(elsewhere)

    def said(user):
        return page.evaluate(SAY, [f"{site.url}{PREFIX}GameService/Say", user.token, user.id])

    assert said(user_of(site, "home", SHOP)) is None
    assert said(user_of(site, "home", elsewhere)) == "luz"
    assert said(user_of(site, "home", SHOP)) is None
