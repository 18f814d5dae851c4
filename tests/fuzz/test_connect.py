"""A wrong body of a Connect call is refused with its cause, and is never a fault of the server."""

import json

import pytest

from langgame.rpc.tokens import new_token
from tests.mutations import altered, mutations
from tests.participants import rpc

SLOTS = {
    "n": {"kind": "KIND_NUMBER", "min": {"number": 1}, "max": {"number": 9}},
    "t": {"kind": "KIND_TEXT", "optional": True},
    "d": {"kind": "KIND_DURATION", "max": {"duration": "60s"}},
}
ACTIONS = [
    {"name": "lamp", "tree": {"symbol": "on", "label": "on", "children": [{"symbol": "lamp"}]}},
    {"name": "set", "intent": {"name": "set", "slots": {"room": "hall"}, "typedSlots": SLOTS}},
]
START = {"world": "custom", "learner": "align", "parameters": {"beta": 2}, "actions": ACTIONS}
VALUES = {"n": {"number": 5}, "t": {"text": "tea"}, "d": {"duration": "5s"}}
BODIES = {
    "Start": START,
    "Say": {"utterance": "set 5 tea", "limit": 3, "allowed": ["lamp", "set"], "state": ""},
    "Rank": {"utterance": "se", "limit": 3},
    "Choose": {"action": "set", "values": VALUES, "steps": 1},
    "Teach": {"pairs": [{"utterance": "set 5 tea", "action": "set", "values": VALUES}]},
    "ChangeActions": {"add": [ACTIONS[1] | {"name": "other"}], "remove": ["set"]},
}


@pytest.mark.parametrize("call", BODIES)
def test_a_wrong_body_is_refused_or_carried_out(server, call):
    token = new_token()
    game = {"gameId": rpc(server, "GameService/Start", token, START)[1]["game"]["id"]}

    def send(body):
        status, reply = rpc(server, f"GameService/{call}", new_token() if call == "Start" else token, body)
        assert status == 200 or (status < 500 and reply["message"]), (body, reply)
        return status

    def in_game(body):
        if call == "Choose":
            _, said = rpc(server, "GameService/Say", token, game | BODIES["Say"])
            return game | body | {"offer": said["game"]["offer"]["number"]}
        return body if call == "Start" else game | body

    assert send(in_game(BODIES[call])) == 200
    for body in altered(BODIES[call], 40):
        send(in_game(body))
    for text in mutations(json.dumps(in_game(BODIES[call])), 20):
        send(text.encode())
    assert rpc(server, "GameService/Say", token, game | {"utterance": "lamp"})[0] == 200
