"""Values under `semantic`, which also reads them from the vectors of an utterance's tokens."""

import base64
import json
from copy import deepcopy

import numpy as np
import pytest

from langgame.client import Number, Text, intent
from langgame.embedded import in_memory
from langgame.encoding.shared import VARIABLE, shared_encoder
from langgame.encoding.tokens import checked_tokens, packed, sums_within
from langgame.errors import InputError
from langgame.experiments.rows import replay_rows
from langgame.parser.values.reader import Utterance, ValueReader
from tests.applications.stores import events_in
from tests.needs import langgame
from tests.tiny_encoder import POSITIONS

SLOTS = {"thing": Text(required=False), "state": Text(required=False)}
ACTIONS = {"set": intent("set", SLOTS)}
# Only the encoder can tell which slot a Finnish word belongs in.
ENGLISH = [("door now", {"thing": "door"}), ("heat now", {"state": "heat"})] * 3
FINNISH = [("ovi now", {"thing": "ovi"}), ("lämpö now", {"state": "lämpö"})]
LESSONS = [(text, "set", values) for text, values in ENGLISH]

pytestmark = pytest.mark.usefixtures("tiny")


def listed(offer):
    return [(candidate.values, candidate.probability) for candidate in offer.candidates]


def recorded_tokens(data):
    said = [event.utterance_received for event in events_in(data) if event.HasField("utterance_received")]
    return [message.token_vectors for message in said]


@pytest.mark.parametrize(("learner", "knows"), [("semantic", True), ("align", False)])
def test_a_new_word_goes_in_the_slot_of_its_synonym(learner, knows):
    with in_memory() as client:
        game = client.start(ACTIONS, learner=learner)
        game.teach(LESSONS)
        assert all(game.say(text).candidates[0].values == values for text, values in FINNISH) == knows


def test_previews_undoing_and_resuming_give_the_same_list(tmp_path):
    with in_memory(tmp_path / "data") as client:
        game = client.start(ACTIONS, learner="semantic")
        game.teach(LESSONS)
        preview = listed(game.rank("ovi now"))
        before = listed(game.say("ovi now"))
        assert [values for values, _ in preview] == [values for values, _ in before]
        game.choose("set", values={"state": "ovi"})
        assert listed(game.rank("ovi now")) != preview
        game.undo()
        assert listed(game.rank("ovi now")) == preview
    with in_memory(tmp_path / "data") as client:
        assert listed(client.resume(game.id, game.token).say("ovi now")) == before


def test_live_values_are_those_of_replay_which_needs_no_encoder(tmp_path, monkeypatch):
    rights = []
    with in_memory(tmp_path / "data") as client:
        game = client.start(ACTIONS, learner="semantic")
        for text, values in ENGLISH + FINNISH:
            rights.append(game.say(text).candidates[0].values == values)
            game.choose("set", values=values)
    assert rights[-2:] == [True, True]

    lines = [{"utterance": text, "action": "set", "values": values} for text, values in ENGLISH + FINNISH]
    (tmp_path / "commands.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert [row.values_right for row in replay_rows(tmp_path / "commands.jsonl", "semantic")] == rights

    monkeypatch.setenv(VARIABLE, str(tmp_path / "nowhere"))
    assert [row.values_right for row in replay_rows(tmp_path / "data", "semantic")] == rights
    langgame("export", "--data", tmp_path / "data", "--anonymous", "-o", tmp_path / "log.jsonl")
    assert "Lists that match: 8. " in langgame("verify", tmp_path / "log.jsonl").stdout


def test_a_game_from_before_token_vectors_goes_on(tmp_path):
    with in_memory(tmp_path / "data") as client:
        game = client.start(ACTIONS, learner="semantic")
        game.teach(LESSONS)
    langgame("export", "--data", tmp_path / "data", "-o", tmp_path / "log.jsonl")
    events = [
        {**json.loads(line), "version": 9} for line in (tmp_path / "log.jsonl").read_text().splitlines()
    ]
    for event in events:
        if "utterance_received" in event:
            del event["utterance_received"]["token_vectors"]
        if "game_started" in event:
            event["game_started"]["learner_version"] = 3
    (tmp_path / "old.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    langgame("restore", tmp_path / "old.jsonl", "--data", tmp_path / "old")

    with in_memory(tmp_path / "old") as client:
        again = client.resume(game.id, game.token)
        assert again.say("door please").candidates[0].values.get("thing", "").startswith("door")
        again.teach(LESSONS)
        assert [again.say(text).candidates[0].values for text, _ in FINNISH] == [way for _, way in FINNISH]


def test_tokens_are_recorded_only_while_there_is_a_text_slot(tmp_path):
    with in_memory(tmp_path / "data") as client:
        game = client.start({"heat": intent("heat", {"degrees": Number()})}, learner="semantic")
        game.say("heat 20")
        game.change_actions(add=ACTIONS)
        game.say("heat 20")
    assert list(map(len, recorded_tokens(tmp_path / "data"))) == [0, 2 + 2 * (4 + 32 // 4)]


def test_erasure_takes_the_token_vectors_out_of_every_file(tmp_path):
    data = tmp_path / "data"

    def holders(vectors):
        forms = vectors, base64.b64encode(vectors)
        files = [path for path in tmp_path.rglob("*") if path.is_file()]
        return [path.name for path in files if any(form in path.read_bytes() for form in forms)]

    with in_memory(data) as client:
        for key, (text, values) in zip(("leaving", "staying"), FINNISH, strict=True):
            game = client.start(ACTIONS, learner="semantic", key=key)
            game.say(text)
            game.choose("set", values=values)
    erased, kept = [shared_encoder().encode_with_tokens(text)[1] for text, _ in FINNISH]
    assert holders(erased)

    langgame("erase", "leaving", "--data", data)
    langgame("erasures", "--retry", "--data", data)
    assert holders(erased) == []
    assert recorded_tokens(data) == [kept]


def test_no_cache_keeps_the_labels_of_a_game_outside_an_application(monkeypatch):
    from langgame.encoding.encoder import Encoder

    texts = []
    encode = Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    with in_memory() as client:
        for _ in range(2):
            client.start(["call Oma", "door"], learner="semantic").say("ovi")
    assert texts.count("call Oma") == 2


@pytest.mark.parametrize("text", ["ovi", "\u200b", "ovi \ud800 now", "ovi " * 200, "?" * 999])
def test_any_text_has_the_same_vector_with_its_tokens_and_can_be_learned(text):
    vector, tokens = shared_encoder().encode_with_tokens(text)
    assert vector == shared_encoder().encode(text)
    utterance = Utterance(text, checked_tokens(tokens))
    reader = ValueReader()
    reader.learn(utterance, "set", SLOTS, {})
    assert reader.read(utterance, "set", SLOTS)[0].values == {}


def test_words_past_the_encoders_length_have_no_vector():
    text = "door " * 30
    vectors = Utterance(text, shared_encoder().encode_with_tokens(text)[1]).vectors
    assert vectors.any(axis=1).tolist() == [at < POSITIONS - 2 for at in range(30)]


def test_a_copy_of_the_reader_is_independent():
    utterance = Utterance("door now", shared_encoder().encode_with_tokens("door now")[1])
    reader = ValueReader()
    reader.learn(utterance, "set", SLOTS, {"thing": "door"})
    before = reader.read(utterance, "set", SLOTS)
    deepcopy(reader).learn(utterance, "set", SLOTS, {"state": "now"})
    assert reader.read(utterance, "set", SLOTS) == before


def test_bytes_that_are_no_token_vectors_are_refused():
    whole = packed([(0, 3)], np.ones((1, 8), np.float32))
    for broken in (whole[:-1], whole[:2], b"\1", b"\0\0abcd", whole + whole[2:] * 200):
        with pytest.raises(InputError, match="token_vectors"):
            checked_tokens(broken)


def test_token_vectors_of_two_encoders_are_refused():
    narrow, wide = (Utterance("ovi", packed([(0, 3)], np.ones((1, width), np.float32))) for width in (8, 16))
    reader = ValueReader()
    reader.learn(narrow, "set", SLOTS, {"thing": "ovi"})
    with pytest.raises(InputError, match="differ in length"):
        reader.read(wide, "set", SLOTS)


@pytest.mark.parametrize(
    ("field", "wrong"),
    [("vector", b"short"), ("token_vectors", packed([(0, 3)], np.ones((1, 8), np.float32)))],
    ids=["vector", "token_vectors"],
)
def test_a_vector_of_another_width_is_refused_at_its_line(tmp_path, field, wrong):
    with in_memory(tmp_path / "data") as client:
        client.start(ACTIONS, learner="semantic").teach(LESSONS)
    log = tmp_path / "log.jsonl"
    langgame("export", "--data", tmp_path / "data", "-o", log)
    events = [json.loads(line) for line in log.read_text().splitlines()]
    line = max(at for at, event in enumerate(events, 1) if "utterance_received" in event)
    events[line - 1]["utterance_received"][field] = base64.b64encode(wrong).decode()
    log.write_text("".join(f"{json.dumps(event)}\n" for event in events))

    refusal = langgame("restore", log, "--data", tmp_path / "restored", check=False).stderr
    assert f"log.jsonl:{line}" in refusal
    assert "components" in refusal


@pytest.mark.slow
def test_the_default_encoders_tokens_stand_at_their_characters(monkeypatch):
    monkeypatch.delenv(VARIABLE)
    monkeypatch.delenv("XDG_CACHE_HOME")
    text = "Füge  ﬁx 牛奶 😀 x"
    places = shared_encoder().pieces.places(text)
    assert [text[start:end].strip() for start, end in places] == ["Fü", "ge", "ﬁx", "", "牛奶", "😀", "x"]
    assert sums_within(shared_encoder().encode_with_tokens(text)[1], places).shape == (7, 384)
