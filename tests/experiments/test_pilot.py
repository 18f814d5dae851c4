from tests.needs import ROOT, langgame
from tests.participants import rows
from tests.system import System

OWN = "examples.own_learner:Counting"
STUDY = f"""
name = "pilot"
consent = "We record what you type."
completion = {{ code = "DONE" }}
tasks = [
  {{ start = [[2], [1], [2]], goal = [[], [1], []] }},
  {{ start = [[0], [2], [3]], goal = [[0], [], [3]] }},
  {{ start = [[2], [1], [0]], goal = [[], [1, 3], [0]] }},
]
conditions = [
  {{ name = "mine", learner = "{OWN}+prag", parameters = {{ brevity = 1 }} }},
  {{ name = "paper", learner = "full" }},
]
"""


def test_an_own_learner_is_piloted_in_a_live_study_and_replays_as_it_was_played(tmp_path):
    (tmp_path / "pilot.toml").write_text(STUDY)
    options = ["--study", tmp_path / "pilot.toml", "--own-learner", OWN]
    with System(tmp_path, *options, env={"PYTHONPATH": str(ROOT)}) as system:
        pilot = ["simulate", "--via", system.address, "--study", "pilot", "--players", 10]
        langgame(*pilot)
        assert "another seed" in langgame(*pilot, check=False).stderr
    learners = ["--learner", f"{OWN}+prag", "--learner", "full"]
    langgame("report", system.source, *learners, "-o", tmp_path / "r.html", cwd=ROOT)

    assert "Simulated players: 10." in (tmp_path / "r.html").read_text()
    players = rows((tmp_path / "r-files" / "players.csv").read_text())
    conditions = rows((tmp_path / "r-files" / "conditions.csv").read_text())
    assert [(row["learner"], row["players"]) for row in conditions] == [(f"{OWN}+prag", "5"), ("full", "5")]
    for row in conditions:
        replayed = [float(p[row["learner"]]) for p in players if p["condition"] == row["condition"]]
        assert abs(sum(replayed) / 5 - float(row["accuracy"])) < 1e-6 < float(row["accuracy"])
