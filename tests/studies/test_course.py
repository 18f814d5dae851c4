"""A participant's way through a study with blocks and questionnaires, in a running system."""

import asyncio
import json
import secrets
import time
from collections import Counter

import grpc
import pytest

from langgame.errors import DeniedError, NotFoundError, StateError
from langgame.game.studies.running import preview_key
from langgame.history.participant_messages import described
from langgame.history.participants import participants_of
from langgame.log import backup
from langgame.log.location import open_log
from langgame.protocol.channels import metadata
from langgame.v1.participants_pb2 import ExcludeRequest, ListParticipantsRequest
from langgame.v1.participants_pb2_grpc import ParticipantServiceStub
from tests.needs import ROOT, langgame
from tests.participants import call, finish
from tests.system import System, wait_for

EXAMPLE = ROOT / "examples" / "studies" / "own-language.toml"
SMALL = """
consent = "Yes?"
learner = "full+prag"
tasks = [
  { start = [[2], [1], [2], [0]], goal = [[], [1], [], [0]] },
  { start = [[0], [3], [1], [3]], goal = [[0], [], [1], []] },
]
"""
COMPLETION = """
[completion]
code = "DONE"
withdrew.code = "LEFT"
timed_out = { url = "https://recruiting.example/late?id={id}" }
gave_up.code = "SKIPPED"
"""
STUDIES = {
    "blocks": """
order = "fixed"
aids.skip = true
bonus = { base = 0.005, per_task = 0.1, per_first_guess = 0.25, max = 5, currency = "usd" }
blocks = [{ name = "a" }, { name = "b", continues = true }, { name = "c", task_range = [2, 2] }]
[[questionnaires]]
name = "work"
when = "before"
questions = [{ name = "job", kind = "text", text = "Job?" }]
""",
    "halves": """
order = "fixed"
blocks = [
  { name = "a", learner = "align", seed = 5, task_range = [1, 4] },
  { name = "b", learner = "align", seed = 5, task_range = [5, 8], continues = true },
]
""",
    "hurried": "time_limit_minutes = 0.02\n",
    "limited": 'target = 1\nconditions = [{ name = "x" }, { name = "y" }]\n',
}


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    options = ["--study", EXAMPLE]
    for name, text in STUDIES.items():
        (folder / f"{name}.toml").write_text(f'name = "{name}"\n{SMALL}{text}{COMPLETION}')
        options += ["--study", folder / f"{name}.toml"]
    with System(folder, *options) as running:
        yield running


@pytest.fixture
def client(system):
    with system.client() as connected:
        yield connected


class Person:
    def __init__(self, system, client, study, name, **more):
        self.system = system
        self.client = client
        self.token = secrets.token_hex(20)
        self.id = call(system, "join", self.token, study=study, participant=name, consent=True, **more)[
            "game_id"
        ]

    def brief(self):
        return call(self.system, "brief", self.token, game_id=self.id)

    def game(self):
        return self.client.resume(self.brief()["game_id"], self.token)

    def submit(self, status=200, step=None, **answers):
        listed = [{"question": name, **value} for name, value in answers.items()]
        step = step or self.brief()["form"]["step"]
        reply = call(
            self.system, "StudyService/Submit", self.token, status, game_id=self.id, step=step, answers=listed
        )
        return reply.get("brief", reply)

    def withdraw(self):
        return call(self.system, "StudyService/Withdraw", self.token, game_id=self.id)["brief"]


def solve(game):
    """Play tasks that take one move each, and return the ranks."""
    ranks = []
    while not game.view.finished:
        game.say(f"task{game.view.task.start}")
        game.choose(game.view.task.goal)
        ranks.append(game.view.last_rank)
    return ranks


def as_admin(system, name, request):
    with grpc.insecure_channel(system.address) as channel:
        method = getattr(ParticipantServiceStub(channel), name)
        return method(request, metadata=metadata(system.admin_token), timeout=60)


def listed(system, study):
    return {
        one.id: one
        for one in as_admin(system, "ListParticipants", ListParticipantsRequest(study=study)).participants
    }


def stored(system):
    return b"".join(path.read_bytes() for path in system.data.rglob("*") if path.is_file())


def test_the_example_is_played_in_german_to_its_code_and_bonus(system, client):
    invite = call(system, "invite", "x" * 20, study="own-language", languages=["fr", "de-AT"])
    assert (invite["language"], invite["languages"]) == ("de", ["en", "ar", "de"])
    assert invite["consent"].startswith("Sie spielen")
    person = Person(system, client, "own-language", "P-de", language="de", link={"SESSION_ID": "s1"})
    with pytest.raises(StateError, match="questionnaire"):
        person.game().say("zu früh")

    assert "at least 18" in person.submit(400, age={"number": 7}, programs={"option": 0})["message"]
    assert "programs needs an answer" in person.submit(400, age={"number": 30})["message"]
    check = person.submit(age={"number": 30}, programs={"option": 0})
    assert check["form"]["withInstructions"] and check["form"]["questions"][0]["options"][1] == "Nur ich"
    assert not check["form"]["questions"][0].get("correct")
    again = person.submit(sees_goal={"option": 0})
    assert (again["form"]["wrong"], again["form"]["attemptsLeft"]) == (["sees_goal"], 1)
    repeated = person.submit(step=check["form"]["step"], sees_goal={"option": 0})
    assert repeated["form"] == again["form"]  # a retry of the call uses up no attempt
    person.submit(sees_goal={"option": 1})

    grids = []
    for effort in (4, 2):
        grids.append(person.brief()["aids"].get("grid", False))
        finish(person.game())
        assert "completion" not in person.submit(effort={"number": effort})
    end = person.submit(attention={"number": 5}, strategy={"text": "Farben"})
    assert (end["completion"]["code"], end["currency"]) == ("CHANGE-ME", "GBP")
    assert "Studie von 2016" in end["debrief"] and "WITHDREW" not in json.dumps(end)

    row = listed(system, "own-language")["P-de"]
    first, second = (block.name for block in row.blocks)
    assert grids == [first == "grid", second == "grid"]
    assert dict(row.answers) == {
        "age": "30",
        "programs": "Yes",
        "sees_goal": "Only I",
        f"{first}.effort": "4",
        f"{second}.effort": "2",
        "attention": "5",
        "strategy": "Farben",
    }
    assert dict(row.checks) == {"sees_goal": True, "attention": False}
    assert (dict(row.link), row.language, row.version) == ({"SESSION_ID": "s1"}, "de", 1)
    scrolls = sum(block.scrolls for block in row.blocks)
    assert row.bonus == end["bonus"] == f"{max(0, (600 - 2 * scrolls + 5) // 10) / 100:.2f}"


def test_failing_the_last_attempt_at_a_check_ends_the_study(system, client):
    person = Person(system, client, "own-language", "P-careless")
    person.submit(age={"number": 30}, programs={"option": 1})
    person.submit(sees_goal={"option": 0})
    assert person.submit(sees_goal={"option": 2})["completion"]["code"] == "CHANGE-ME-SCREENED-OUT"
    with pytest.raises(StateError, match="has ended"):
        person.game().say("anyway")


def test_a_continuing_learner_remembers_and_a_fresh_one_does_not(system, client, tmp_path):
    person = Person(system, client, "blocks", "P-learns")
    person.submit(job={"text": "baker"})
    first = solve(person.game())
    continued = person.game()
    assert not continued.view.can_undo
    with pytest.raises(StateError):
        continued.undo()
    second = solve(continued)
    third = solve(person.game())
    assert sum(second) < sum(first) and third[0] > second[1]
    first_guesses = [*first, *second, *third].count(0)
    assert person.brief()["bonus"] == f"{0.51 + 0.25 * first_guesses:.2f}"  # 0.505 is rounded up
    assert [block.turns for block in listed(system, "blocks")["P-learns"].blocks] == [2, 2, 1]
    assert "Faults: 0" in langgame("verify", system.source).stdout


def test_a_continuing_learner_gives_the_lists_of_one_unbroken_game(system, client):
    def lists(game, tasks):
        for _ in range(tasks):
            offer = game.say(f"to {len(game.view.task.goal)} {game.view.task.goal[-4]}")
            yield [(candidate.outcome, candidate.probability) for candidate in offer.candidates]
            game.choose(game.view.task.goal)

    person = Person(system, client, "halves", "P-halves")
    in_blocks = [*lists(person.game(), 4), *lists(person.game(), 4)]
    assert in_blocks == list(lists(client.start(key="unbroken", world="blocks", learner="align", seed=5), 8))


def test_skipping_every_task_is_not_finishing(system, client):
    person = Person(system, client, "blocks", "P-skips")
    person.submit(job={"text": "none"})
    while "completion" not in person.brief():
        person.game().skip()
    end = person.brief()
    assert (end["status"], end["completion"]["code"]) == ("PARTICIPANT_STATUS_GAVE_UP", "SKIPPED")
    assert listed(system, "blocks")["P-skips"].bonus == "0.00"


def test_withdrawing_ends_play_but_can_not_take_back_finishing(system, client):
    person = Person(system, client, "blocks", "P-leaves")
    person.submit(job={"text": "none"})
    solve(person.game())
    game = person.game()
    assert person.withdraw()["completion"]["code"] == person.withdraw()["completion"]["code"] == "LEFT"
    with pytest.raises(StateError, match="has ended"):
        game.say("more")

    stays = Person(system, client, "blocks", "P-stays")
    stays.submit(job={"text": "none"})
    for _ in range(3):
        solve(stays.game())
    assert stays.withdraw()["completion"]["code"] == "DONE"


def test_the_time_limit_ends_play_with_its_own_address(system, client):
    person = Person(system, client, "hurried", "P late")
    wait_for(lambda: "completion" in person.brief())
    assert person.brief()["completion"]["url"] == "https://recruiting.example/late?id=P%20late"
    with pytest.raises(StateError, match="time limit"):
        person.game().say("late")
    row = listed(system, "hurried")["P late"]
    assert row.ended - row.joined == pytest.approx(1.2, abs=0.001)


def test_a_full_study_takes_another_for_one_who_withdrew_or_is_excluded(system, client):
    def is_full():
        return call(system, "invite", "x" * 20, study="limited").get("full", False)

    def exclude(*exclusions):
        return as_admin(system, "Exclude", ExcludeRequest(study="limited", exclusions=exclusions)).changed

    Person(system, client, "limited", "robot", simulated=True)
    one = Person(system, client, "limited", "one")
    finish(Person(system, client, "limited", "two").game())
    assert is_full()
    call(system, "join", secrets.token_hex(20), 412, study="limited", participant="three", consent=True)
    one.withdraw()
    Person(system, client, "limited", "three")
    rows = listed(system, "limited")
    assert rows["three"].condition == rows["one"].condition != rows["two"].condition

    for bad in ({"participant": "nobody", "reason": "bot"}, {"participant": "three"}):
        with pytest.raises(grpc.RpcError):
            exclude({"participant": "two", "reason": "bot"}, bad)
    assert is_full()
    assert [exclude({"participant": " TWO ", "reason": "bot"}) for _ in range(2)] == [1, 0]
    assert listed(system, "limited")["two"].exclusion == "bot" and not is_full()
    assert exclude({"number": rows["two"].number, "lift": True}) == 1
    assert not listed(system, "limited")["two"].HasField("exclusion") and is_full()


@pytest.mark.parametrize("by", ["the first block", "a later block", "the command line"])
def test_erasing_a_participant_leaves_nothing_of_them_in_any_file(system, client, by):
    name, job, session, reason, word = traces = [f"trace{secrets.token_hex(6)}" for _ in range(5)]
    person = Person(system, client, "blocks", name, link={"SESSION_ID": session})
    person.submit(job={"text": job})
    finish(person.game(), word)
    later = person.game()
    as_admin(
        system,
        "Exclude",
        ExcludeRequest(study="blocks", exclusions=[{"participant": name, "reason": reason}]),
    )
    assert all(trace.encode() in stored(system) for trace in traces)

    if by == "the command line":
        langgame("erase", name, *system.store)
    else:
        call(system, "erase", system.admin_token, game_id=person.id if by == "the first block" else later.id)
    wait_for(lambda: not any(trace.encode() in stored(system) for trace in (*traces, person.id)))
    assert name not in listed(system, "blocks")
    with pytest.raises(NotFoundError):
        client.resume(later.id, person.token)
    assert Person(system, client, "blocks", name).brief()["form"]["step"] == 1


def test_a_preview_needs_its_key_and_records_nothing(system, client):
    joining = {"study": "limited", "participant": "viewer", "consent": True, "condition": "y"}
    call(system, "join", secrets.token_hex(20), 403, **joining)
    call(system, "join", secrets.token_hex(20), 403, preview="guess", **joining)
    key = preview_key("limited", system.admin_token)
    assert f"/study/limited?preview={key}" in system.output.read_text()
    person = Person(system, client, "limited", "viewer-unseen", preview=key, condition="y")
    assert finish(person.game(), "unrecordedword").view.condition == "y"
    assert person.brief()["completion"]["code"] == "PREVIEW"

    # Counts are saved together, so the preview's would be there once a later game's are.
    later = Person(system, client, "blocks", "P-after-preview")
    later.submit(job={"text": "none"})
    solve(later.game())
    wait_for(
        lambda: any(later.id.encode() in path.read_bytes() for path in system.data.glob("counts.sqlite*"))
    )
    assert not any(
        trace in stored(system) for trace in (b"unrecordedword", b"viewer-unseen", person.id.encode())
    )


def test_beside_a_study_only_the_admin_token_starts_a_game(system, client):
    with pytest.raises(DeniedError, match="--open-games"):
        client.start()
    assert client.start(["lamp on"], key="app").say("on").candidates


def test_simulated_players_finish_the_example_in_balance_and_the_offline_fold_agrees(system):
    langgame("simulate", "--via", system.address, "--study", EXAMPLE, "--players", 8, "--jobs", 2)
    rows = list(listed(system, "own-language").values())
    simulated = [row for row in rows if row.simulated]
    assert sorted(Counter((row.condition, row.blocks[0].name) for row in simulated).values()) == [2] * 4
    assert all(
        row.HasField("ended") and all(row.checks.values()) and len(row.blocks) == 2 for row in simulated
    )

    async def exported():
        async with open_log(system.data) as log:
            return [event async for events in backup.export(log, scope="own-language") for event in events]

    assert [described(one) for one in participants_of(asyncio.run(exported()), now=time.time())] == rows
