"""What the first release stores, made by running it, opens whole and goes on."""

import json
import re
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from langgame.categories import saved
from langgame.embedded import in_memory
from langgame.errors import NotFoundError
from tests.applications.stores import files_hold
from tests.categories.test_service import Caller, lessons
from tests.categories.texts import toy, toy_lines
from tests.docs.test_examples import run
from tests.games import play, spoken_turns
from tests.needs import langgame
from tests.participants import STUDY, download, finish, join, rows
from tests.system import Redis, System, wait_for
from tests.upgrade.release import python_for, unpack

pytestmark = pytest.mark.timeout(1800)  # the release compiles afresh

# As the changelog says, their games go on with the server's weights, and lose a list that awaited a choice.
CHANGED_LEARNERS = ("align", "community")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as running:
        yield running


@pytest.fixture(scope="module")
def stored(release, redis, tmp_path_factory):
    """The folder in which the release was used."""
    folder = tmp_path_factory.mktemp("stored")
    python = python_for(release, tmp_path_factory.mktemp("python"))
    run(python, Path(__file__).with_name("use_release.py"), redis.url, cwd=folder)
    return folder


@pytest.fixture(scope="module", params=["sqlite", "redis"])
def store(request):
    return request.param


@pytest.fixture(scope="module")
def notes(stored, store):
    return notes_in(stored)[store]


@pytest.fixture(scope="module")
def system(release, stored, redis, store):
    """Today's server, with the release's store, study file and weights."""
    study = release / "examples" / "studies" / f"{STUDY}.toml"
    arguments = ("--study", study, "--weights", stored / "weights.npz")
    with System(stored / store, *arguments, redis=redis.url if store == "redis" else None) as running:
        yield running


@pytest.fixture
def client(system):
    with system.client() as opened:
        yield opened


def notes_in(stored):
    return json.loads((stored / "notes.json").read_text())


def resumed(client, notes, name):
    """The game, which must stand as the release left it."""
    note = notes["games"][name]
    game = client.resume(note["view"]["id"], note["token"])
    before, now = dict(note["view"]), MessageToDict(game.view)
    if before["learner"] in CHANGED_LEARNERS:
        del before["weights"]
        before.pop("offer", None)
    assert_holds(now, before)
    return game


def assert_holds(now, before):
    """Fields may have been added, but none lost or changed."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value)
    elif isinstance(before, list):
        for pair in zip(now, before, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(before) if isinstance(before, float) else before)


def game_events(path):
    events = map(json.loads, path.read_text().splitlines())
    return {(e["stream"], e["number"]): e for e in events if e["stream"].startswith(("game/", "weights/"))}


def test_an_export_has_every_event_of_the_releases_and_verifies(system, stored, store, tmp_path):
    langgame("export", *system.store, "-o", tmp_path / "log.jsonl")
    now, before = game_events(tmp_path / "log.jsonl"), game_events(stored / f"{store}.jsonl")
    assert len(before) > 100
    for key, event in before.items():
        assert_holds(now[key], event)
    assert int(re.search(r"Lists that match: (\d+)", langgame("verify", system.source).stdout)[1]) >= 7


@pytest.mark.parametrize("learner", ["full+prag", "align", "community"])
def test_a_game_of_blocks_goes_on_and_undoes_the_releases_turns(client, notes, learner):
    game, turns = resumed(client, notes, learner), spoken_turns(9)
    if learner in CHANGED_LEARNERS:
        game.say(turns[6].utterance, state=turns[6].state)
    assert game.choose(turns[6].outcome).turns == 6
    game.undo()
    assert game.undo().turns == 4
    lists = play(game, turns[7:])
    if learner == "full+prag":
        with in_memory() as memory:
            twin = memory.start(learner=learner, own_states=True, free_play=True)
            assert play(twin, turns[:4] + turns[7:])[4:] == lists
    assert game.view.turns == 6


def test_a_game_on_own_actions_knows_what_it_learned(client, notes):
    game = client.start(key="user 42")
    assert game.id == resumed(client, notes, "own").id
    for typed, meant in ("valo pois", "off lamp"), ("sesam", "open garage"):
        candidates = game.say(typed).candidates
        assert candidates[0].action == meant
        assert "off radio" not in [candidate.action for candidate in candidates]
    game.say("musiikkia")
    game.choose("on radio")
    assert game.say("musiikkia").candidates[0].action == "on radio"


def test_the_study_goes_on_and_can_erase(system, client, notes, redis):
    finished = resumed(client, notes, "finished")
    finish(resumed(client, notes, "halfway"))
    finish(join(system, client, "id-new"))
    assert {row["player"] for row in rows(download(system, f"turns.csv?study={STUDY}"))} == {
        "id-finished",
        "id-halfway",
        "id-new",
    }
    langgame("erase", "id-finished", *system.store)
    wait_for(lambda: "pending:" not in langgame("erasures", *system.store).stdout, what="the scrubbing")
    for game_id in (notes["erased"], finished.id):
        with pytest.raises(NotFoundError):
            client.resume(game_id)
    for folder in (system.data, *[redis.folder] * bool(system.redis)):
        assert not any(files_hold(folder, text) for text in ("zqerased", "zqstaying", notes["erased"]))


def test_the_services_category_models_go_on(system, notes):
    call = Caller(system)
    assert_holds(MessageToDict(call("ListCategories", model="toy")), notes["categories"])
    assert call.learn(lessons("toy", toy_lines(140), start=100)).sentences == 140
    assert call("GetModel", model="players").model.sentences > 0


def test_an_export_is_restored_and_goes_on(stored, store, notes, tmp_path):
    langgame("restore", stored / f"{store}.jsonl", "--data", tmp_path)
    refused = langgame("restore", stored / f"{store}-before-erasure.jsonl", "--data", tmp_path, check=False)
    assert refused.returncode and "erased" in refused.stderr
    with in_memory(tmp_path) as memory:
        for learner in ("full+prag", "align", "community"):
            game = resumed(memory, notes, learner)
            play(game, spoken_turns(1))
            assert game.view.turns == 6


def test_the_weights_replay(stored):
    arguments = ("--weights", stored / "weights.npz", "--learner", "align", "--learner", "community")
    table = json.loads(langgame("replay", stored / "players", *arguments, "--json").stdout)
    assert [row["turns"] for row in table["learners"].values()] == [24, 24]


def test_a_sweep_is_resumed(stored):
    (stored / "sweep.toml").write_text((stored / "sweep.toml").read_text().replace("0.2", "0.2, 0.4"))
    said = langgame("sweep", "sweep.toml", "players", "-o", "sweep.html", "--jobs", 1, cwd=stored).stderr
    assert "Already done: 6 of 9" in said


@pytest.mark.parametrize("kind", ["fine", "coarse", "delta-h"])
def test_a_saved_category_model_labels_as_before_and_goes_on(stored, kind, tmp_path):
    model = saved.load(stored / f"{kind}.npz")
    assert model.label(toy(10, 1)).tolist() == notes_in(stored)["labels"][kind]
    model.learn(toy(20, 2))
    saved.save(model, tmp_path / "model.npz")
    assert saved.load(tmp_path / "model.npz").sentences == 120
