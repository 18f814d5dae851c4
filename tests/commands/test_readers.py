import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgame.errors import InputError
from langgame.experiments.replay import Plan, replay_games
from langgame.sources.reading import read_records
from tests.games import spoken_turns, study_log
from tests.needs import ROOT

COMMANDS = "".join(
    json.dumps({"utterance": text, "action": {"intent": verb, "name": "Lampe"}}, ensure_ascii=False) + "\n"
    for text, verb in [("Licht an", "On"), ("lösch das", "Off"), ("an", "On")]
)
CLEAN = {
    "game.lisp": study_log(spoken_turns(3)),
    "commands.jsonl": COMMANDS,
    "log.jsonl": (ROOT / "tests" / "samples" / "log-v1.jsonl").read_text(),
}


def read(path, warnings=None):
    records = read_records([path], (warnings if warnings is not None else []).append)
    return [
        (turn.utterance, turn.state, turn.outcome, turn.rank) for record in records for turn in record.turns
    ]


@pytest.mark.parametrize("name", CLEAN)
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\n\n  "),
        lambda text: "My games\n\n" + text,
        lambda text: text.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, name, resave):
    (tmp_path / name).write_text(CLEAN[name])
    (tmp_path / name.upper()).with_stem("saved").write_text(resave(CLEAN[name]), newline="")
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress(resave(CLEAN[name]).encode()))
    clean = read(tmp_path / name)
    assert read((tmp_path / name.upper()).with_stem("saved")) == read(tmp_path / f"{name}.gz") == clean != []


def test_a_broken_example_is_reported_by_line_and_the_rest_are_used(tmp_path):
    turns, warnings = spoken_turns(3), []
    (tmp_path / "p.lisp").write_text(study_log([turns[0], turns[1]._replace(state="undefined"), turns[2]]))
    assert len(read(tmp_path / "p.lisp", warnings)) == 2
    assert [warning.split(": ")[0] for warning in warnings] == [f"{tmp_path}/p.lisp:8"]


def test_an_action_spelled_two_ways_is_merged_or_reported(tmp_path):
    names, warnings = ["Küche", " Ku\u0308che ", "küche", "Küche.", "Ｋüche"], []
    lines = [json.dumps({"utterance": "an", "action": {"intent": "On", "area": name}}) for name in names]
    (tmp_path / "c.jsonl").write_text("\n".join(lines))
    outcomes = [outcome for _, _, outcome, _ in read(tmp_path / "c.jsonl", warnings)]
    assert (outcomes[0] == outcomes[1], len(set(outcomes))) == (True, 4)
    assert [warning.split(":")[1] for warning in warnings] == ["3", "4", "5"]
    assert "'küche' is spelled 'Küche' on line 1" in warnings[0]


def test_utterances_are_unquoted(tmp_path):
    (tmp_path / "p.lisp").write_text(
        study_log([spoken_turns(1)[0]._replace(utterance=r"a \"b\" (c \\ \u00e9")])
    )
    assert read(tmp_path / "p.lisp")[0][0] == 'a "b" (c \\ é'


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.lisp", CLEAN["game.lisp"][:-20].encode(), "a.lisp:15: this example never closes"),
        ("a.lisp", b"(example " + b"(" * 100_000, "a.lisp:1: this example never closes"),
        ("a.lisp", CLEAN["game.lisp"].encode("utf-16"), "not UTF-8"),
        ("a.jsonl", COMMANDS.encode() + b'{"utterance": "x"}\n', 'a.jsonl:4: the line needs an "action"'),
        ("a.jsonl", b'{"action": ' + b"[" * 100_000 + b"\n", "a.jsonl:1: not one JSON object"),
        ("a.csv", b"utterance,action", "a source's name ends in"),
    ],
)
def test_a_file_that_cant_be_read_says_where_and_why(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize("name", CLEAN)
@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, 10**6), st.integers(0, 12), st.text('()[]{}":,\\ \n019-.eEnulTZé', max_size=4)
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_damage_gives_a_replay_or_an_error_that_names_the_file(tmp_path_factory, name, edits):
    text, path = CLEAN[name], tmp_path_factory.getbasetemp() / f"damaged-{name}"
    for at, length, new in edits:
        at = at * 7919 % len(text)
        text = text[:at] + new + text[at + length :]
    path.write_text(text)
    try:
        records = list(read_records([path], lambda _: None))
    except InputError as error:
        assert str(error).startswith(str(path))
    else:
        with suppress(InputError):  # a parameter out of range
            assert len(list(replay_games(records, Plan(["full"], rows=True)))) == len(records)
