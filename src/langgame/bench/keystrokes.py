"""What a keystroke costs in the palette of a large application, beside an ordinary live turn."""

import time
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection
from itertools import islice, product
from random import Random
from statistics import mean, median

import orjson

from langgame.bench import players, servers
from langgame.bench.games import games
from langgame.bench.measure import ERROR_CHARS, Bench, Figure
from langgame.client import Client, Game, Tree, intent
from langgame.errors import LanggameError
from langgame.rpc import tokens

_ACTIONS = 10_000
_PICKS = 200  # before the timing begins
_ROUNDS = 15  # each has a game of blocks, and a phrase on each page; a user's token allows no more at once
_SHOWN = 30  # as many candidates as the palette asks for
_OTHER_SITE = "https://home.example"

# Each label has the word that the user says for it.
_VERBS = {
    "turn on": "start",
    "turn off": "kill",
    "open": "open",
    "close": "shut",
    "lock": "lock",
    "unlock": "unlock",
    "raise": "more",
    "lower": "less",
    "check": "check",
    "reset": "restart",
}
_SIDES = ("north", "south", "east", "west")
_THINGS = ("lamp", "fan", "heater", "blind", "window", "door", "speaker", "socket", "camera", "vent")
_FLOORS = ("basement", "ground floor", "first floor", "second floor", "attic")
_ROOMS = ("kitchen", "bedroom", "bathroom", "office", "hall")


class Palette:
    """Calls `Rank` as the palette does: in JSON, on a connection that stays open."""

    def __init__(self, connection: HTTPConnection, game: Game, origin: str) -> None:
        self._connection = connection
        self._game = game
        self._headers = {
            "authorization": f"Bearer {game.token}",
            "content-type": "application/json",
            "origin": origin,
        }

    def type(self, phrase: str) -> list[float]:
        """Type a phrase letter by letter, and return the seconds that each keystroke took."""
        seconds = []
        for letters in range(1, len(phrase) + 1):
            start = time.perf_counter()
            self._rank(phrase[:letters])
            seconds.append(time.perf_counter() - start)
        return seconds

    def _rank(self, text: str) -> None:
        body = orjson.dumps({"gameId": self._game.id, "utterance": text, "limit": _SHOWN})
        self._connection.request("POST", "/langgame.v1.GameService/Rank", body, self._headers)
        response = self._connection.getresponse()
        reply = orjson.loads(response.read())
        if response.status != HTTPStatus.OK:
            raise LanggameError(f"a benchmark's call was refused: {reply['message'][:ERROR_CHARS]}")


def figures(bench: Bench) -> Iterator[Figure]:
    actions, phrases = house(bench.size(_ACTIONS))
    names = Random(0)
    data = bench.scratch / "keystrokes"
    with (
        servers.served(data, None) as served,
        Client(served.address, admin_token=tokens.stored_token(data / "admin-token")) as client,
        closing(HTTPConnection(served.web_address)) as connection,
    ):
        game = client.application("house", actions, origins=[_OTHER_SITE]).open("typist")
        palettes = {
            "the server's own page": Palette(connection, game, f"http://{served.web_address}"),
            "another site's page": Palette(connection, game, _OTHER_SITE),
        }
        for name in names.choices(list(actions), k=bench.size(_PICKS)):
            game.say(phrases[name])
            game.choose(name)

        turns = []
        keystrokes: dict[str, list[float]] = {page: [] for page in palettes}
        for record in games(bench)[:_ROUNDS]:
            turns += players.unary(client, record)
            connection.close()  # or the server may, after the pause
            for page, palette in palettes.items():
                name = names.choice(list(actions))
                keystrokes[page] += palette.type(phrases[name])
                game.say(phrases[name])
                game.choose(name)

    # A keystroke within a word is cheaper than one that begins a word, which only the mean shows.
    for (page, seconds), average in product(keystrokes.items(), (median, mean)):
        what = f"rank through HTTP, from {page}"
        size = f"{len(actions):,} actions, {average.__name__}"
        yield Figure(what, size, average(seconds), "keystroke", "a blocks turn", average(turns), slower=1)


def house(count: int) -> tuple[dict[str, Tree], dict[str, str]]:
    """Return some labelled actions, and what the user says for each, both by name."""
    actions = {}
    phrases = {}
    for floor, room, side, thing, verb in islice(product(_FLOORS, _ROOMS, _SIDES, _THINGS, _VERBS), count):
        slots = {"device": f"{side} {thing}", "room": f"{floor} {room}"}
        labels = {label: label for label in (verb, *slots.values())}
        name = " ".join(labels)
        actions[name] = intent(verb, slots, labels=labels)
        phrases[name] = f"{_VERBS[verb]} the {room} {thing} {side} {floor}"
    return actions, phrases
