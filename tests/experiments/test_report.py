import csv
import json
import random
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from langgame.errors import InputError
from langgame.experiments.fitting.shipped_folds import shipped_folds
from langgame.experiments.replay import Plan
from langgame.experiments.report import compose, measure, write
from langgame.experiments.report.language import language_of
from langgame.experiments.sample import Sample, source_name
from langgame.experiments.simulation import Dials, simulated_games
from langgame.sources.record import Record
from tests.games import spoken_turns, study_log
from tests.needs import langgame
from tests.study_logs import StudyLog

HOSTILE = ["<script>alert(1)</script>", "=1+1", "$\\frac{$ _x", "_]]></svg><img src=x>\x00\x1b", "红色"]


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def games(count, turns=24, **fields):
    return [Record(f"p{at}", spoken_turns(turns, at), **fields) for at in range(count)]


def ranked(record, rank):
    return replace(record, turns=[turn._replace(rank=rank) for turn in record.turns])


def document(records, learners=("full",), **options):
    return compose(measure(Sample(records, **options), Plan(learners)))


def tags(page):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page.read_text())
    return found


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "players").mkdir()
    for record in games(12):
        (folder / "players" / f"{record.player}.lisp").write_text(study_log(record.turns))
    learners = ["--learner", "full", "--learner", "full+prag"]
    langgame("report", "players", *learners, "-o", "report.html", cwd=folder)
    return folder, json.loads(langgame("replay", "players", *learners, "--json", cwd=folder).stdout)[
        "learners"
    ]


def test_table_4_has_the_figures_of_replay_inside_their_intervals(reported):
    folder, expected = reported
    table = rows(folder / "report-files" / "table-4.csv")
    assert [row["learner"] for row in table] == list(expected)
    for row in table:
        for column in ("top_10", "all", "scrolls"):
            assert float(row[column]) == pytest.approx(expected[row["learner"]][column])
            assert float(row[f"{column}_low"]) < float(row[column]) < float(row[f"{column}_high"])


def test_the_page_needs_no_other_file_and_its_figures_and_tables_are_beside_it(reported):
    folder, _ = reported
    found = tags(folder / "report.html")
    links = [value for _, given in found for key, value in given.items() if key.endswith(("href", "src"))]
    assert links and all(link.startswith("#") for link in links)
    named = re.findall(r"<code>(.*?)</code>", (folder / "report.html").read_text())
    assert sorted(named) == sorted(path.name for path in (folder / "report-files").glob("[!.]*"))
    assert {"figure-2.svg", "learning-curves.svg", "scrolls.svg", "language.svg"} <= set(named)
    assert sum(tag == "svg" for tag, _ in found) == 4


def test_the_report_records_the_data_versions_parameters_and_seed(reported):
    folder, _ = reported
    facts = {row["item"]: row["value"] for row in rows(folder / "report-files" / "provenance.csv")}
    assert facts["SHA-256 of the games"] == Sample(map(with_study_ranks, games(12))).hash
    assert (facts["sources"], facts["seed"], "langgame" in facts) == ("players", "0", True)
    assert "beta=3" in rows(folder / "report-files" / "learners.csv")[1]["parameters"]


def with_study_ranks(record):
    return replace(record, turns=[turn._replace(rank=at % 3) for at, turn in enumerate(record.turns)])


@pytest.mark.slow
def test_the_same_games_in_any_order_give_the_same_bytes_and_a_changed_turn_another_hash(tmp_path):
    records = games(6)
    write(document(records), tmp_path / "a.html")
    write(document(records[::-1]), tmp_path / "b.html")
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()
    changed = replace(records[0], turns=[records[0].turns[0]._replace(utterance="x"), *records[0].turns[1:]])
    assert Sample([changed, *records[1:]]).hash != Sample(records).hash


def test_players_text_stays_text_in_html_svg_and_csv(tmp_path):
    study = StudyLog(HOSTILE)
    for text in HOSTILE:
        study.join(text, [[1] * 24])
    records = [replace(ranked(r, 1), player=text) for r, text in zip(games(5), HOSTILE, strict=True)]
    write(study.report(tmp_path, *records, study="*"), tmp_path / "r.html")
    assert not {"script", "img"} & {tag for tag, _ in tags(tmp_path / "r.html")}
    labels = list(ElementTree.parse(tmp_path / "r-files" / "condition-curves.svg").getroot().itertext())
    assert {*HOSTILE[:3], HOSTILE[4]} <= set(labels)
    assert any("<img src=x>" in label for label in labels)
    assert "'=1+1" in [row["player"] for row in rows(tmp_path / "r-files" / "players.csv")]


def test_a_report_names_no_password_or_folder():
    assert source_name(["redis://:secret@127.0.0.1:1", "/home/me/players/"]) == "a Redis, players"


def test_simulated_games_and_repeats_are_kept_out_of_peoples_figures():
    records = [*games(2), *games(1), *simulated_games(3, 5), Record("idle", [])]
    people, programs = Sample(records), Sample(records, simulated=True)
    assert (people.players, len(people.records), len(programs.players)) == (["p0", "p1"], 2, 3)
    assert [note[-4:] for note in people.notes] == ["(1).", "(3).", "(1)."]


def test_a_player_with_many_games_counts_once():
    records = [replace(record, player="one") for record in games(6)]
    assert document(records).table("table-4").rows[0][1].low is None


def test_a_game_of_one_turn_gets_a_report_and_the_last_runs_files_go(tmp_path):
    write(document(games(1), ["full", "half"]), tmp_path / "r.html")
    (tmp_path / "r-files" / "mine.csv").touch()
    write(document(games(1, turns=1)), tmp_path / "r.html")
    left = {path.name for path in (tmp_path / "r-files").iterdir()}
    assert ("table-4.csv" in left, "mine.csv" in left, "figure-2.svg" in left) == (True, True, False)


def test_the_papers_players_get_a_shipped_fold_by_their_turns_and_others_the_shipped_weights(players):
    renamed = [Record(f"x{at}", record.turns[:12]) for at, record in enumerate(players[:3])]
    found = measure(Sample([*renamed, Record("p50", spoken_turns(12))]), Plan(["align", "community"]))
    assert found.plan.folds == {f"x{at}": shipped_folds()[at + 1] for at in range(3)}
    assert found.sample.seen_by(found.plan) == {} != found.sample.seen_by(Plan(["align"]))
    assert len(found.notes) == 1
    assert "on 3 of these players" in found.notes[0]
    assert "which ship with langgame" in found.notes[0]


def test_a_player_whom_no_shipped_fold_holds_out_gets_a_new_fit(players):
    names = ["two folds", "two folds", "p03"]
    short = [Record(name, record.turns[:12]) for name, record in zip(names, players, strict=False)]
    found = measure(Sample([*short, Record("p50", spoken_turns(12))]), Plan(["align"]))
    assert found.plan.folds["p03"] in shipped_folds()
    assert found.plan.folds["two folds"] not in shipped_folds()
    assert found.sample.seen_by(found.plan) == {}
    assert "1 more of these players. So they were fitted again" in found.notes[-1]


def test_a_learner_that_cannot_be_held_out_gets_no_figure(players):
    own_weights = shipped_folds()[0]  # which saw the first player, and for which no fold stands in
    assert list(measure(Sample(players[:1]), Plan(["align", "full"], {}, own_weights)).accuracy) == ["full"]
    with pytest.raises(InputError, match="too few players"):
        measure(Sample(players[:1]), Plan(["align"], {}, own_weights))


def test_measures_of_language_follow_how_a_player_speaks():
    regular, varied = (next(simulated_games(1, 120, Dials(synonyms=n))).turns for n in (1, 4))
    chance = random.Random(0)
    spam = [turn._replace(utterance=chance.choice(["go", "next", "xcv"])) for turn in regular]
    regular, varied, spam = map(language_of, (regular, varied, spam))
    assert regular.whole.consistency > 2 * varied.whole.consistency
    assert regular.early.verbosity == pytest.approx(regular.late.verbosity, abs=0.01)
    assert varied.whole.vocabulary > 3 * regular.whole.vocabulary
    assert regular.systematicity > varied.systematicity > 0.15 > spam.systematicity


@pytest.mark.parametrize(
    ("output", "cause"), [("r.pdf", "ends in .html"), ("nowhere/r.html", "no such folder")]
)
def test_a_bad_output_is_refused_before_the_work(tmp_path, output, cause):
    assert cause in langgame("report", "absent", "-o", output, cwd=tmp_path, check=False).stderr


def test_a_report_calls_participants_by_their_games_and_not_by_their_ids(tmp_path):
    records = [replace(r, player=f"worker{r.player}", game=f"g{r.player}") for r in games(2, study="s")]
    write(document(records), tmp_path / "r.html")
    assert [row["player"] for row in rows(tmp_path / "r-files" / "players.csv")] == ["gp0", "gp1"]
    assert not any("worker" in path.read_text() for path in tmp_path.rglob("*") if path.is_file())
