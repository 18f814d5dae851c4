"""The clients in forked processes, in several event loops, past their timeout, and given broken text."""

import asyncio
import gc
import sqlite3
import sys
from contextlib import closing
from textwrap import dedent

import psutil
import pytest

from langgame.client import AsyncClient, Client, Number, Tree, action, intent
from langgame.embedded import in_memory, in_memory_async
from langgame.errors import InputError, StateError, UnavailableError
from tests.docs.test_examples import run
from tests.needs import langgame
from tests.system import wait_for

# A fork is tried in a fresh interpreter, since this one has used gRPC in every way.
FORKING = """
import asyncio, os, signal, sys
from langgame.client import AsyncClient, Client
from langgame.errors import StateError
place = sys.argv[1]

def in_child(work):
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
        return
    signal.alarm(120)
    try:
        work()
        print("works", flush=True)
    except StateError as error:
        print("refused" if "fork" in str(error) else error, flush=True)
    os._exit(0)
"""
BROKEN = "ab\ud83d"


def forking(place, script):
    return run(sys.executable, "-c", FORKING + dedent(script), place).split()


def test_a_client_works_on_both_sides_of_a_fork(server):
    script = """
        client, unused = Client(place, timeout=120), AsyncClient(place, timeout=120)
        in_child(client.start)
        game = client.start()
        in_child(lambda: (game.say("child"), game.choose(0), client.close()))
        in_child(lambda: asyncio.run(unused.start()))
        print(game.get().turns)
    """
    assert forking(server.address, script) == ["works", "works", "works", "1"]


def test_a_fork_that_grpc_cannot_outlive_is_named_and_the_parent_plays_on(server):
    script = """
        client = AsyncClient(place, timeout=120)
        game = asyncio.run(client.start())
        in_child(lambda: asyncio.run(game.get()))
        in_child(lambda: asyncio.run(AsyncClient(place).start()))
        in_child(lambda: Client(place).start())
        in_child(lambda: asyncio.run(client.close()))
        print(asyncio.run(game.get()).turns)
    """
    assert forking(server.address, script) == ["refused", "refused", "refused", "works", "0"]


def test_a_fork_during_another_threads_call_is_named():
    script = """
        import socket, threading
        silent = socket.create_server((place, 0))
        client = Client(f"{place}:{silent.getsockname()[1]}", timeout=600)
        threading.Thread(target=client.start, daemon=True).start()
        connection = silent.accept()
        in_child(client.start)
        os._exit(0)
    """
    assert forking("127.0.0.1", script) == ["refused"]


def test_after_a_fork_in_memory_refuses_what_it_inherited_and_can_be_made_anew(tmp_path):
    script = """
        from langgame.embedded import in_memory, in_memory_async
        client, awaited = in_memory(place), in_memory_async()
        game = client.start(["on", "off"])
        in_child(game.get)
        in_child(lambda: asyncio.run(awaited.start()))
        in_child(lambda: in_memory(place))
        in_child(client.close)
        in_child(lambda: in_memory().start(["on", "off"]))
        game.get()
        client.close()
        in_child(lambda: in_memory(place).resume(game.id, game.token))
    """
    assert forking(tmp_path, script) == 3 * ["refused"] + 3 * ["works"]


@pytest.mark.parametrize("where", ["memory", "server"])
def test_an_async_client_goes_on_in_each_new_event_loop_and_leaves_no_connection(server, where, caplog):
    def connections():
        gc.collect()  # gRPC keeps a connection until its calls are collected
        every = psutil.Process().net_connections("tcp")
        return {one.laddr for one in every if one.raddr and one.raddr.port == server.grpc_port}

    before = connections()
    client = in_memory_async() if where == "memory" else AsyncClient(server.address, timeout=120)
    game = asyncio.run(client.start(["on", "off"]))
    for _ in range(10):
        asyncio.run(game.say("dunkel"))
        asyncio.run(game.choose("off"))
    assert game.view.turns == 10
    asyncio.run(client.close())
    wait_for(lambda: connections() <= before, what="the connections to close")
    assert "Event loop is closed" not in caplog.text
    with pytest.raises(StateError, match="closed"):
        asyncio.run(game.get())


@pytest.mark.parametrize(
    ("opened", "result"), [(in_memory, lambda value: value), (in_memory_async, asyncio.run)]
)
def test_in_memory_gives_up_at_its_timeout_and_then_goes_on(tmp_path, opened, result):
    client = opened(tmp_path, timeout=0.2)
    with closing(sqlite3.connect(tmp_path / "log.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(UnavailableError, match="timeout"):
            result(client.start(["on", "off"], key="user"))
    client.timeout = 120
    assert result(client.start(["on", "off"], key="user")).view.turns == 0
    asyncio.run(client.close()) if opened is in_memory_async else client.close()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda client, game: client.start([BROKEN]),
        lambda client, game: client.start({BROKEN: "on"}),
        lambda client, game: client.start([intent("on", {"device": BROKEN})]),
        lambda client, game: client.start(key=BROKEN),
        lambda client, game: client.start(player=BROKEN),
        lambda client, game: client.start(parameters={BROKEN: 1}),
        lambda client, game: client.start(tasks=[(BROKEN, "")]),
        lambda client, game: client.resume(BROKEN),
        lambda client, game: client.resume(game.id, BROKEN),
        lambda client, game: game.say(BROKEN),
        lambda client, game: game.say("x", allowed=[BROKEN]),
        lambda client, game: game.choose(BROKEN),
        lambda client, game: game.teach({BROKEN: "on"}),
        lambda client, game: game.change_actions(remove=[BROKEN]),
        lambda client, game: game.set_task(BROKEN),
        lambda client, game: action(Tree("on", label=BROKEN)),
    ],
)
def test_a_lone_surrogate_is_refused_as_bad_input(memory, mistake):
    game = memory.start(["on", "off"])
    game.say("x")
    with pytest.raises(InputError, match=r"character 3 .* lone surrogate '\\ud83d'"):
        mistake(memory, game)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [({"heat": Number()}, "the action 'heat' is a Number"), ([{"intent": "on"}], "an action is a dict")],
)
def test_what_is_no_action_is_refused_as_bad_input(memory, actions, cause):
    with pytest.raises(InputError, match=cause):
        memory.start(actions)


def test_an_argument_that_is_no_utf_8_is_refused_in_one_line(tmp_path):
    in_memory(tmp_path).close()
    done = langgame("erase", "\udcff", "--data", tmp_path, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert r"'\udcff' can't be written in utf-8" in done.stderr


def test_a_token_that_metadata_cannot_hold_is_refused_as_bad_input(server):
    with Client(server.address) as client, pytest.raises(InputError, match="token is longer"):
        client.resume("game", 20_000 * "t")
