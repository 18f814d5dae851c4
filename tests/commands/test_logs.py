import csv
import functools
import http.server
import json
import re
import shutil
import threading

import pytest
from google.protobuf import json_format

from langgame.embedded import in_memory
from langgame.log.exported import read_streams
from langgame.v1.events_pb2 import Event
from tests.games import play, spoken_turns, study_log
from tests.needs import ROOT, langgame
from tests.system import Redis

SAMPLES = ROOT / "tests" / "samples"


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    with in_memory(folder / "data") as client:
        for seed, player in enumerate(["=first", "second"]):
            game = client.start(
                player=player, learner="full+prag", world="blocks", own_states=True, key=player * seed
            )
            play(game, spoken_turns(6, seed))
            game.undo()
            play(game, spoken_turns(2, 9))
    langgame("export", "--data", folder / "data", "-o", folder / "log.jsonl")
    return folder / "log.jsonl"


def turns_of(source, *more):
    return langgame("replay", source, "--learner", "full+prag", "--turns", "/dev/stdout", *more).stdout


def failure(*arguments):
    done = langgame(*arguments, check=False)
    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    return line


def test_an_export_is_in_protobufs_json_mapping_in_either_spelling(exported, tmp_path):
    events = [json_format.Parse(line, Event()) for line in exported.read_text().splitlines()]
    assert events == [event for stream in read_streams(exported) for event in stream.events]
    camel = tmp_path / "camel.jsonl"
    events.sort(key=lambda event: event.number)  # the games' events now alternate
    camel.write_text("".join(json.dumps(json_format.MessageToDict(event)) + "\n" for event in events))
    assert turns_of(camel) == turns_of(exported)


def test_undone_turns_are_left_out_and_names_stay_text_in_a_spreadsheet(exported):
    rows = list(csv.DictReader(turns_of(exported, "--jobs", 2).splitlines()[:15]))
    assert sorted(row["player"] for row in rows) == ["'=first"] * 7 + ["second"] * 7


def test_a_log_moves_between_the_stores_unchanged(exported, tmp_path):
    with Redis(tmp_path / "redis") as redis:
        assert "restored: 2. Already there: 0" in langgame("restore", exported, "--redis", redis.url).stderr
        assert "restored: 0. Already there: 2" in langgame("restore", exported, "--redis", redis.url).stderr
        langgame("export", "--redis", redis.url, "-o", tmp_path / "again.jsonl")
    assert sorted((tmp_path / "again.jsonl").read_text().splitlines()) == sorted(
        exported.read_text().splitlines()
    )


def test_restore_refuses_a_differing_stream_and_loads_nothing(exported, tmp_path):
    lines = exported.read_text().splitlines(keepends=True)
    (tmp_path / "last.jsonl").write_text("".join(lines[len(lines) // 2 : -1]))
    langgame("restore", tmp_path / "last.jsonl", "--data", tmp_path / "data")
    assert "nothing was restored" in failure("restore", exported, "--data", tmp_path / "data")
    assert "Streams: 1." in langgame("export", "--data", tmp_path / "data", "-o", tmp_path / "x.jsonl").stderr


def test_an_anonymous_export_has_no_names_token_hashes_or_ids_made_from_keys(exported, tmp_path):
    langgame("export", "--data", exported.parent / "data", "--anonymous", "-o", tmp_path / "open.jsonl")
    text = (tmp_path / "open.jsonl").read_text()
    keyed = next(json.loads(line)["stream"] for line in exported.read_text().splitlines() if "second" in line)
    assert not any(secret in text for secret in ("=first", "second", "token_hash", keyed))
    assert "match: 16." in langgame("verify", tmp_path / "open.jsonl").stdout


def test_verify_names_the_first_list_that_differs(exported, tmp_path):
    lines = [json.loads(line) for line in exported.read_text().splitlines()]
    lines[2]["utterance_received"]["state"] = "[[0],[1]]"
    (tmp_path / "edited.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert f"{lines[0]['stream']} (player " in (line := failure("verify", tmp_path / "edited.jsonl"))
    assert "event 4: the list for" in line


def test_lists_of_another_version_are_not_checkable_and_the_game_goes_on(exported, tmp_path):
    old = tmp_path / "old.jsonl"
    old.write_text(exported.read_text().replace('"learner_version":1', '"learner_version":99'))
    verified = langgame("verify", old)
    assert "match: 0. Near-ties: 0. Not checkable: 16." in verified.stdout
    assert "another version of its learner" in verified.stderr
    langgame("restore", old, "--data", tmp_path / "data")
    with in_memory(tmp_path / "data") as client:
        assert client.start(key="second").say("more").candidates


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: [*lines[:4], lines[4][:30]], ":5: the last line is cut short"),
        (lambda lines: lines[:2] + lines[3:], ":3: game/.* needs event 3 next, not 4"),
        (
            lambda lines: [re.sub(r'"version":\d+', '"version":99', lines[0])],
            ":1: the format's version is 99",
        ),
        (lambda lines: [*lines[:2], lines[2].replace("[[", "[[7,")], ":3: .* is no wall"),
        (lambda lines: [lines[0].replace('"seed"', '"sead"')], ":1: not an event: .*sead"),
    ],
)
def test_a_damaged_log_is_named_by_file_line_and_cause(exported, tmp_path, damage, cause):
    (tmp_path / "bad.jsonl").write_text("".join(damage(exported.read_text().splitlines(keepends=True))))
    assert re.search(f"bad.jsonl{cause}", failure("replay", tmp_path / "bad.jsonl"))


def test_an_imported_study_log_replays_the_same(tmp_path):
    (tmp_path / "p1.lisp").write_text(study_log(spoken_turns(9)))
    langgame("import", tmp_path / "p1.lisp", "-o", tmp_path / "log.jsonl")

    def rows(name):
        langgame("replay", tmp_path / name, "--learner", "full+prag", "--turns", tmp_path / "turns.csv")
        lines = (tmp_path / "turns.csv").read_text("utf-8-sig").splitlines()
        return [row | {"game": ""} for row in csv.DictReader(lines)]

    direct = rows("p1.lisp")
    assert len(direct) == 9
    assert direct == rows("log.jsonl")
    assert "Not checkable: 9." in langgame("verify", tmp_path / "log.jsonl").stdout


def test_a_missing_source_or_store_is_named_and_not_created(tmp_path):
    assert "no such file" in failure("replay", tmp_path / "typo.lisp")
    assert "no data folder" in failure("export", "--data", tmp_path / "typo", "-o", tmp_path / "log.jsonl")
    assert not list(tmp_path.iterdir())


def test_download_saves_each_log_under_its_rank_without_the_workers_id(tmp_path):
    (tmp_path / "site" / "turk_logs").mkdir(parents=True)
    (tmp_path / "site" / "turkers.txt").write_text("WORKERB\nWORKERA\n")
    for seed, worker in enumerate(["WORKERA", "WORKERB"]):
        log = study_log(spoken_turns(2 + seed)).replace("(example", f"(example (id session:{worker})")
        (tmp_path / "site" / "turk_logs" / f"{worker}.lisp").write_text(log)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{site.server_port}"
        langgame("download", tmp_path / "players", "--from", origin)
        assert "404" in failure("download", tmp_path / "other", "--from", f"{origin}/moved")
        site.shutdown()
    assert (tmp_path / "players" / "p01.lisp").read_text().count("session:p01") == 3
    assert "Players: 2. Turns: 5." in langgame("replay", tmp_path / "players", "--learner", "full").stdout


@pytest.mark.parametrize("sample", ["log-v1.jsonl", "data-v1"])
def test_what_format_version_1_stored_still_opens(sample, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    assert (
        "Players: 2. Turns: 4."
        in langgame("replay", tmp_path / "samples" / sample, "--learner", "full").stdout
    )
    assert "Faults: 0." in langgame("verify", tmp_path / "samples" / sample).stdout


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("replay log.jsonl --turns log.jsonl", "is also an input"),
        ("replay p1.lisp --turns log.jsonl", "is no table of turns"),
        ("import -o p1.lisp p2.lisp", "is no event log"),
        ("import -o commands.jsonl p2.lisp", "is a commands file"),
        ("import -o log.jsonl p2.lisp", "is a full backup"),
        ("export --anonymous -o log.jsonl", "is a full backup"),
        ("fit -o p1.lisp p2.lisp", "is no model"),
        ("export --data data -o data/log.sqlite", "is no event log"),
        ("export --data data -o backup.jsonl.gz", "drop the .gz"),
        ("download --from http://[", "can't be downloaded"),
    ],
)
def test_a_slip_in_a_command_is_named_and_changes_no_file(exported, tmp_path, monkeypatch, command, cause):
    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    shutil.copytree(exported.parent, tmp_path, dirs_exist_ok=True)
    for name in ("p1.lisp", "p2.lisp"):
        (tmp_path / name).write_text(study_log(spoken_turns(2)))
    (tmp_path / "commands.jsonl").write_text('{"utterance": "hell", "action": "on"}\n')
    monkeypatch.chdir(tmp_path)
    before = files()
    assert cause in failure(*command.split())
    assert files() == before


def test_replay_counts_a_player_once_and_keeps_simulated_players_out_of_peoples_figures(tmp_path):
    def figures(*more):
        done = langgame("replay", tmp_path / "data", "--learner", "full", "--json", *more)
        row = json.loads(done.stdout)["learners"]["full"]
        return row["players"], row["turns"], done.stderr

    with in_memory(tmp_path / "data") as client:
        for turns, (player, simulated) in enumerate([("ann", False), ("ann", False), ("sim", True)], 3):
            game = client.start(player=player, learner="full", own_states=True, simulated=simulated)
            play(game, spoken_turns(turns))
    assert figures() == (
        1,
        7,
        "Left out of the table: games by simulated players, which --simulated chooses (1).\n",
    )
    assert figures("--simulated") == (1, 5, "Left out of the table: games by people (2).\n")


def test_an_anonymous_export_has_no_id_made_from_an_imported_players_name(tmp_path):
    (tmp_path / "worker.lisp").write_text(study_log(spoken_turns(2)))
    langgame("import", tmp_path / "worker.lisp", "-o", tmp_path / "log.jsonl")
    langgame("restore", tmp_path / "log.jsonl", "--data", tmp_path / "data")
    langgame("export", "--data", tmp_path / "data", "--anonymous", "-o", tmp_path / "open.jsonl")
    (named,), (anonymous,) = (read_streams(tmp_path / name) for name in ("log.jsonl", "open.jsonl"))
    assert len(named.events) == len(anonymous.events)
    assert named.events[0].stream != anonymous.events[0].stream
