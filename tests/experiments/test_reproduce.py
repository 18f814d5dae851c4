import csv

import pytest

from langgame.categories.corpora import load
from langgame.experiments.report.models import text_hash
from tests.games import spoken_turns, study_log
from tests.needs import langgame


def table(path):
    with path.open() as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def test_one_command_reproduces_the_paper_and_the_slides(shared, tmp_path):
    corpus = shared / "corpora" / "manchester"
    texts = ["--train", corpus / "train.conllu.gz", "--test", corpus / "test.conllu.gz"]
    tasks = [
        "--moves",
        corpus / "test.moves.tsv.gz",
        "--semantics",
        corpus.parent / "semantic-features.tsv.gz",
    ]
    langgame("reproduce", shared / "shrdlurn" / "players", *texts, *tasks, "-o", tmp_path / "r.html")
    folder = tmp_path / "r-files"
    measured, published = table(folder / "table-4.csv"), table(folder / "table-4-published.csv")
    for learner in ("half", "half+prag", "full", "full+prag"):
        row = measured[learner]
        assert float(row["all_low"]) < float(published[learner]["all"]) < float(row["all_high"])
    models = table(folder / "categories.csv")
    assert float(models["delta-h"]["VI"]) == pytest.approx(4.806, abs=0.01)
    assert all(
        float(models["delta-h"][key]) > float(models["parisien"][key]) for key in ("ARI", "MRR", "MAP")
    )
    assert {path.stem for path in folder.glob("*.svg")} == {"table-4", "figure-2", "categories"}


def test_without_corpora_the_slides_charts_are_said_to_be_left_out(tmp_path):
    (tmp_path / "p1.lisp").write_text(study_log(spoken_turns(5)))
    assert "need --train and --test" in langgame("reproduce", tmp_path, "-o", tmp_path / "r.html").stderr
    assert (tmp_path / "r-files" / "figure-2.svg").exists()


def test_every_speaker_that_is_named_is_read(tmp_path):
    (tmp_path / "p1.lisp").write_text(study_log(spoken_turns(3)))
    for name in ("train", "test"):
        (tmp_path / f"{name}.cha").write_text(f"*MOT:\tthe {name} is here .\n*FAT:\tso is that {name} .\n")
    texts = ["--train", "train.cha", "--test", "test.cha", "--speakers", "*mot:", "--speakers", "FAT"]
    langgame("reproduce", "p1.lisp", *texts, "-o", "r.html", cwd=tmp_path)
    assert text_hash(load([tmp_path / "train.cha"])) in (tmp_path / "r.html").read_text()
