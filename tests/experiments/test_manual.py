import shlex
import sys

from tests.docs.test_examples import blocks, run
from tests.games import spoken_turns, study_log
from tests.needs import langgame

PAGE = "docs/experiments.md"


def test_the_manuals_learner_sweep_and_python_run(tmp_path):
    (tmp_path / "players").mkdir()
    for number in range(3):
        (tmp_path / "players" / f"p{number}.lisp").write_text(study_log(spoken_turns(8, number)))
    learner, replay = blocks(PAGE, "python")
    (tmp_path / "mine.py").write_text(learner)
    (tmp_path / "sweep.toml").write_text(blocks(PAGE, "toml")[0])
    run(sys.executable, "mine.py", cwd=tmp_path)
    assert run(sys.executable, "-c", replay, cwd=tmp_path).startswith("p0 1 ")
    lines = [line for block in blocks(PAGE, "sh") for line in block.splitlines()]
    for page, shown in ("mine.html", "mine:Mine+prag"), ("sweep.html", "eta=0."):
        (line,) = [line for line in lines if line.endswith(f"-o {page}")]
        assert shown in langgame(*shlex.split(line)[1:], cwd=tmp_path).stdout
