"""The contract, through nothing but the generated stubs."""

import secrets

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from langgame.v1 import admin_pb2, admin_pb2_grpc, game_pb2_grpc
from langgame.v1 import game_pb2 as pb
from langgame.v1.world_pb2 import Rules


def bearing(token):
    return {"metadata": [("authorization", f"Bearer {token}")] if token else [], "timeout": 60}


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as opened:
        yield opened


class Caller:
    def __init__(self, channel):
        self.stub, self.token = game_pb2_grpc.GameServiceStub(channel), secrets.token_hex(16)
        self.start = pb.StartRequest(rules=Rules(own_states=True), player="tester")
        self.id = self.stub.Start(self.start, **bearing(self.token)).game.id

    def __call__(self, method, token=None, **fields):
        request = getattr(pb, f"{method}Request")(**{"game_id": self.id, **fields})
        return getattr(self.stub, method)(request, **bearing(self.token if token is None else token)).game


@pytest.fixture
def call(channel):
    return Caller(channel)


@pytest.mark.parametrize(
    ("method", "fields", "code", "cause"),
    [
        ("Say", {"utterance": " \n"}, StatusCode.INVALID_ARGUMENT, "empty"),
        ("Say", {"utterance": "x" * 1001}, StatusCode.INVALID_ARGUMENT, "the limit is 1,000"),
        ("Say", {"utterance": "x", "state": "[[9]]"}, StatusCode.INVALID_ARGUMENT, "no wall"),
        ("Say", {"utterance": "x", "allowed": ["a"]}, StatusCode.INVALID_ARGUMENT, "client's own"),
        ("Say", {"utterance": "x", "game_id": "nobody"}, StatusCode.NOT_FOUND, "no game 'nobody'"),
        ("Say", {"utterance": "x", "token": "someone else's token"}, StatusCode.PERMISSION_DENIED, "token"),
        ("Say", {"utterance": "x", "token": ""}, StatusCode.UNAUTHENTICATED, "needs a token"),
        ("Say", {"utterance": "x", "expected_number": 2}, StatusCode.ABORTED, "at event 6"),
        ("Say", {"utterance": "x", "command_id": "used"}, StatusCode.INVALID_ARGUMENT, "another command"),
        ("Choose", {"offer": 6, "rank": 999}, StatusCode.INVALID_ARGUMENT, "outside the list"),
        ("Choose", {"offer": 6, "outcome": "[[0]]"}, StatusCode.INVALID_ARGUMENT, "outside the list"),
        ("Choose", {"offer": 6}, StatusCode.INVALID_ARGUMENT, "choice is missing"),
        ("Choose", {"offer": 4, "rank": 0}, StatusCode.FAILED_PRECONDITION, "stale"),
        ("Undo", {}, StatusCode.FAILED_PRECONDITION, "no feedback"),
    ],
)
def test_bad_input_gets_its_status_and_leaves_the_log_unchanged(call, method, fields, code, cause):
    call("Say", utterance="first", command_id="used")
    before = call("Say", utterance="second")
    with pytest.raises(grpc.RpcError) as refused:
        call(method, **fields)
    assert refused.value.code() == code
    assert cause in refused.value.details()
    assert call("Get") == before


def test_a_retried_command_takes_effect_once_even_with_its_old_expected_number(call):
    said = [call("Say", utterance="x", command_id="1", expected_number=2) for _ in range(2)]
    chosen = [call("Choose", offer=4, rank=3, command_id="2", expected_number=4) for _ in range(2)]
    assert said[0] == said[1]
    assert chosen[0] == chosen[1]
    assert (chosen[0].turns, chosen[0].last_rank) == (1, 3)


def test_a_retried_start_finds_the_same_game(call):
    assert call.stub.Start(call.start, **bearing(call.token)).game.id == call.id
    for token, code in ((call.token, StatusCode.ALREADY_EXISTS), ("short", StatusCode.INVALID_ARGUMENT)):
        with pytest.raises(grpc.RpcError) as refused:
            call.stub.Start(pb.StartRequest(), **bearing(token))
        assert refused.value.code() == code


def test_the_stream_outlives_a_refusal_and_keeps_a_games_calls_in_order(call):
    requests = [
        pb.PlayRequest(tag=1, say=pb.SayRequest(game_id=call.id)),
        pb.PlayRequest(tag=2, say=pb.SayRequest(game_id=call.id, utterance="x", limit=2)),
        pb.PlayRequest(tag=3, choose=pb.ChooseRequest(game_id=call.id, offer=4, rank=5)),
        pb.PlayRequest(tag=4, token="another", get=pb.GetRequest(game_id=call.id)),
    ]
    replies = {reply.tag: reply for reply in call.stub.Play(iter(requests), **bearing(call.token))}
    assert replies[1].refusal.code == StatusCode.INVALID_ARGUMENT.value[0]
    assert len(replies[2].game.offer.candidates) == 2
    assert replies[3].game.last_rank == 5
    assert replies[4].refusal.code == StatusCode.PERMISSION_DENIED.value[0]


def test_follow_sends_old_events_and_then_new_ones(call):
    following = call.stub.Follow(pb.FollowRequest(game_id=call.id, after=1), **bearing(call.token))
    assert next(following).event.HasField("task_started")
    call("Say", utterance="new")
    assert next(following).event.utterance_received.utterance == "new"
    following.cancel()


def test_the_admin_lists_follows_and_exports_all_games(server, channel, call):
    admin, access = admin_pb2_grpc.AdminServiceStub(channel), bearing(server.admin_token)
    call("Say", utterance="for the admin")
    assert call.id in [reply.game.id for reply in admin.ListGames(admin_pb2.ListGamesRequest(), **access)]
    exported = [
        event for reply in admin.Export(admin_pb2.ExportRequest(), **access) for event in reply.events
    ]
    assert [event.number for event in exported if event.stream == f"game/{call.id}"] == [1, 2, 3, 4]
    assert call.token not in str(exported)
    following = admin.FollowAll(admin_pb2.FollowAllRequest(), **access)
    assert any(e.utterance_received.utterance == "for the admin" for reply in following for e in reply.events)
    following.cancel()


def test_health_and_reflection_need_no_token(channel):
    status = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30).status
    assert status == health_pb2.HealthCheckResponse.SERVING
    assert "langgame.v1.GameService" in ProtoReflectionDescriptorDatabase(channel).get_services()
