"""`langgame fit --semantic`."""

import json

from tests.needs import langgame
from tests.tiny_encoder import SYNONYMS


def test_it_says_how_many_of_the_games_it_took(tiny, tmp_path):
    for player in range(22):
        with (tmp_path / f"{player}.jsonl").open("w") as file:
            for english, finnish in SYNONYMS * 2:
                print(json.dumps({"utterance": f"{finnish} {player}", "action": english}), file=file)
    done = langgame("fit", *tmp_path.glob("*.jsonl"), "--semantic", "-o", tmp_path / "weights.npz")
    assert "own actions: fitted on 20 games" in done.stderr
