"""A damaged file gives a result that works, or one line that names the file. For corpora, see categories/."""

import io
import json
import random
import tomllib

import numpy as np
import pytest

from langgame.errors import InputError
from langgame.experiments.sweeps.file import read_sweep
from langgame.game.studies.file import read_study
from langgame.learning.weights import encode, read_weights, shipped
from langgame.sources.exclusions import read_exclusions
from langgame.sources.reading import read_records
from tests.games import spoken_turns, study_log
from tests.mutations import altered, mutations, survivors
from tests.needs import ROOT

COMMANDS = [
    {"user": "u1", "utterance": "add tea", "action": {"intent": "add", "to": "a"}, "values": {"x": "tea"}},
    {"user": 2, "utterance": "hello", "action": None},
    {"user": "u1", "utterance": "lamp on", "action": "on"},
]
EXCLUSIONS = 'participant,reason\np1,"no consent, withdrew"\np2,duplicate\n'


def records(path):
    return list(read_records([path], lambda _: None))


def toml_of(value):
    """The value in TOML, with inline tables. TOML has no null, so a date stands for it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml_of(one)}" for key, one in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_of, value))}]"
    if isinstance(value, float):
        return repr(value)
    return "2020-01-02" if value is None else json.dumps(value, ensure_ascii=False)


@pytest.mark.parametrize(
    ("example", "read"),
    [
        ("studies/own-language.toml", read_study),
        ("studies/two-learners.toml", read_study),
        ("sweeps/pragmatics.toml", read_sweep),
        ("sweeps/categories.toml", read_sweep),
    ],
)
def test_a_study_or_sweep_with_wrong_values(tmp_path, example, read):
    sample = (ROOT / "examples" / example).read_text()
    wrong = [
        "".join(f"{key} = {toml_of(value)}\n" for key, value in table.items())
        for table in altered(tomllib.loads(sample), 80)
    ]
    assert len(survivors(tmp_path / "file.toml", [*wrong, *mutations(sample, 30)], read)) > 10


def test_a_commands_file_with_wrong_values(tmp_path):
    wrong = ["\n".join(map(json.dumps, lines)) for lines in altered(COMMANDS, 200)]
    assert len(survivors(tmp_path / "commands.jsonl", wrong, records)) > 10


def test_a_damaged_study_log(tmp_path):
    assert len(survivors(tmp_path / "p1.lisp", mutations(study_log(spoken_turns(2)), 300), records)) > 10


def test_damaged_exclusions(tmp_path):
    found = survivors(tmp_path / "exclusions.csv", mutations(EXCLUSIONS, 300), read_exclusions)
    assert len(found) > 10
    assert all(participant and reason for table in found for participant, reason in table.items())


def test_weights_whose_array_has_a_damaged_header_are_refused(tmp_path):
    np.savez(file := io.BytesIO(), index=np.zeros(10_000, "u1"))
    (tmp_path / "weights.npz").write_bytes(file.getvalue().replace(b"(10000,), }", b"(10000, !  "))
    with pytest.raises(InputError, match="damaged"):
        read_weights(tmp_path / "weights.npz")


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
def test_damaged_weights_are_refused_or_survive_being_written(tmp_path, version):
    whole = (ROOT / "tests/samples/weights-v1.npz").read_bytes() if version == 1 else shipped().data
    arrays, chance = dict(np.load(io.BytesIO(whole))), random.Random(0)
    places = [chance.randrange(len(whole)) for _ in range(20)]
    broken = [whole[:at] + rest for at in places for rest in (b"", chance.randbytes(1) + whole[at + 1 :])]
    for index in altered(json.loads(arrays["index"].tobytes()), 40):
        np.savez(file := io.BytesIO(), **arrays | {"index": np.frombuffer(json.dumps(index).encode(), "u1")})
        broken.append(file.getvalue())
    for weights in survivors(tmp_path / "weights.npz", [*broken, whole], read_weights):
        assert encode(weights.models).models.keys() == weights.models.keys()
