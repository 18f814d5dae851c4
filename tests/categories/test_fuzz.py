"""Damaged files give a result that works, or one line that names the file."""

import io
import json
import random

import numpy as np
import pytest

from langgame.categories import models, saved
from langgame.categories.corpora import Reading, load, writing
from langgame.categories.describe import describe
from langgame.categories.evaluation import Moves, Semantics
from langgame.categories.text import Text
from tests.categories.texts import CHAT, CONLLU, PLAIN, PLUS, SPANISH, toy
from tests.mutations import mutations, survivors


@pytest.mark.parametrize(
    ("name", "sample"),
    [("a.cha", CHAT), ("a.conllu", CONLLU), ("a.txt", PLAIN), ("a.conllup", PLUS), ("b.cha", SPANISH)],
    ids=range(5),
)
@pytest.mark.slow
def test_a_damaged_corpus_is_refused_or_comes_out_as_conllu_with_the_same_words(tmp_path, name, sample):
    reading = Reading(keep_punctuation=True, keep_one_word=True)
    texts = survivors(tmp_path / name, mutations(sample, 800), lambda path: load([path], reading))
    assert len(texts) > 100
    for text in texts:
        labels = models.create("words").learn(text)
        (tmp_path / "out.conllu").write_text("\n".join(writing.labelled(text, labels)), encoding="utf-8")
        assert list(load([tmp_path / "out.conllu"]).sentences()) == list(text.sentences())


def test_damaged_moves_are_refused_or_can_be_made(tmp_path):
    text, sample = toy(3), "sent_id\tfrom\tto\ns0\t0\t4\ns1\t3\t1\ns2\t2\t0\n"
    found = survivors(tmp_path / "moves.tsv", mutations(sample, 1_500), lambda path: Moves.read(path, text))
    assert len(found) > 20
    for originals, twins in (moves.pairs(text) for moves in found):
        assert list(map(sorted, originals.sentences())) == list(map(sorted, twins.sentences()))


def test_damaged_semantics_are_refused_or_survive_being_written(tmp_path):
    sample = "lemma\tpos\tfeatures\ndog\tn\tanimal pet\nsee\tv\tperceive\n"
    found = survivors(tmp_path / "features.tsv", mutations(sample, 500), Semantics.read)
    assert len(found) > 20
    for semantics in found:
        semantics.write(tmp_path / "again.tsv")
        assert Semantics.read(tmp_path / "again.tsv") == semantics


def altered_models(path, count):
    """Whole archives with a wrong entry, which no checksum catches."""
    chance, arrays = random.Random(0), dict(np.load(path))
    for _ in range(count):
        copy, header = dict(arrays), json.loads(arrays["header"].tobytes())
        key = chance.choice(list(copy))
        if key == "header":
            header[chance.choice(list(header))] = chance.choice([None, -1, 3, "x", [], [1], {}, 1e999, 2.5])
            copy[key] = np.frombuffer(json.dumps(header).encode(), np.uint8)
        elif chance.random() < 0.3:
            copy[key] = chance.choice([copy[key][:0], copy[key][1:], copy[key][::-1], copy[key] * 1.0])
        else:
            copy[key] = copy[key].astype(np.int64)
            place = chance.randrange(len(copy[key]))
            copy[key][place] = chance.choice([-1, 0, 1, 99, 2**20, 2**40, copy[key][place] + 1, copy[key][0]])
        np.savez(file := io.BytesIO(), **copy)
        yield file.getvalue()


@pytest.mark.parametrize("name", models.MODELS)
@pytest.mark.slow
def test_a_damaged_model_is_refused_or_works(tmp_path, name):
    model, path, text = models.create(name), tmp_path / "model.npz", Text.of([["the", "zav", "sees", "a"]])
    model.learn(toy(10))
    saved.save(model, path)
    whole, chance = path.read_bytes(), random.Random(0)
    places = [chance.randrange(len(whole)) for _ in range(100)]
    broken = [whole[:at] + rest for at in places for rest in (b"", chance.randbytes(1) + whole[at + 1 :])]
    for loaded in survivors(path, [*broken, *altered_models(path, 250), whole], saved.load):
        assert describe(loaded)
        assert len(loaded.label(text)) == len(loaded.learn(text)) == 4
        assert loaded.score(text) > 0
        assert loaded.fill(["the", "_"], 1)
