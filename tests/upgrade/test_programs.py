"""The programs and commands in the first release's docs and examples, run on today's code."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from langgame.game.studies.file import read_study
from tests.categories.texts import toy_chat
from tests.docs.test_examples import blocks, run
from tests.games import spoken_turns, study_log
from tests.needs import ROOT, lacking
from tests.upgrade.release import unpack

PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], str(ROOT / ".tools" / "bin")])


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return unpack(tmp_path_factory.mktemp("release"))


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    """The files that the docs take for granted."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", PATH)
    for folder in ("players", "transcripts", "later"):
        Path(folder).mkdir()
    for number in range(3):
        Path(f"players/p{number}.lisp").write_text(study_log(spoken_turns(8, number)))
    Path("transcripts/a.cha").write_text(toy_chat(100, 0))
    Path("later/b.cha").write_text(toy_chat(50, 1))


def aimed_at(server, program):
    """The program, with the server's addresses and data folder in place of the default ones."""
    ports = {"8000": server.port, "50051": server.grpc_port, "50052": server.categories_port}
    program = re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda port: str(ports[port[0]]), program)
    return program.replace("langgame-data", str(server.data))


def python(program):
    return run(sys.executable, "-c", program)


def shell(script):
    return run("sh", "-ec", script)


@pytest.mark.parametrize(
    ("page", "shown"),
    [("README.md", "off fan"), ("docs/own-actions.md", "off fan"), ("docs/browser.md", "2\n")],
)
def test_the_python_clients_run(release, server, page, shown):
    program = "\n".join(blocks(release / page, "python")).replace("user 42", "user of the release")
    assert python(aimed_at(server, program)).startswith(shown)


@pytest.mark.parametrize(
    ("page", "block", "shown"),
    [("docs/api.md", 0, r'"last_?[rR]ank": 2'), ("docs/categories.md", 2, r'"word": "dog"')],
)
def test_the_calls_with_grpcurl_run(release, server, page, block, shown):
    if not shutil.which("grpcurl"):
        lacking("grpcurl")
    script = blocks(release / page, "sh")[block].replace("pets", "pets-of-the-release")
    assert re.search(shown, shell(aimed_at(server, script)))


def test_the_categories_guide_runs(release):
    page = release / "docs/categories.md"
    commands, tasks, _ = blocks(page, "sh")
    assert "5-gram" in shell(commands)
    assert python(blocks(page, "python")[0]).count("\n") == 2
    if not Path("/usr/share/wordnet").is_dir():
        lacking("WordNet")
    assert "MAP" in shell(tasks)


def test_the_experiments_guide_runs(release):
    page = release / "docs/experiments.md"
    learner, replay = blocks(page, "python")
    Path("mine.py").write_text(learner)
    Path("sweep.toml").write_text(blocks(page, "toml")[0])
    run(sys.executable, "mine.py")
    named = "import langgame.learning.own, mine; langgame.learning.own.register('mine', mine.Mine)\n"
    assert python(named + replay).startswith("p0 1 ")
    lines = "".join(blocks(page, "sh")).splitlines()
    for output, shown in ("mine.html", "mine:Mine+prag"), ("sweep.html", "eta=0."):
        (line,) = [line for line in lines if line.endswith(f"-o {output}")]
        assert shown in shell(line)


def test_the_example_of_a_log_replays(release):
    Path("log.jsonl").write_text(blocks(release / "docs/log.md", "json")[0])
    assert "full" in shell("langgame replay log.jsonl --learner full")


def test_the_study_files_are_read(release):
    Path("pilot.toml").write_text(blocks(release / "docs/studies.md", "toml")[0])
    for path in [Path("pilot.toml"), *release.glob("examples/studies/*.toml")]:
        assert read_study(path).name == path.stem


def test_the_robot_learns(release):
    first, last = map(int, re.findall(r"(\d+) of", run(sys.executable, release / "examples/robot.py")))
    assert first < 9 <= last


def test_the_command_box_takes_a_pick(release):
    shown = run(sys.executable, release / "examples/smart_home.py", "data", input="attic fan\n1\n")
    assert re.search(r"Doing: turn \w+ the attic fan\n$", shown)


def test_the_own_learner_is_replayed(release):
    shutil.copy(release / "examples/own_learner.py", ".")
    (name,) = re.findall(r"^class (\w+)", Path("own_learner.py").read_text(), re.MULTILINE)
    assert name in shell(f"langgame replay players --learner own_learner:{name}")


def test_a_client_with_the_releases_stubs_plays(release, server):
    protos = release.glob("proto/langgame/v1/*.proto")
    outputs = ["--python_out=.", "--grpc_python_out=."]
    run(sys.executable, "-m", "grpc_tools.protoc", f"-I{release / 'proto'}", *outputs, *protos)
    Path("langgame/__init__.py").touch()  # hides the installed package
    shutil.copy(release / "examples/stubs_only.py", ".")
    assert run(sys.executable, "stubs_only.py", server.address).endswith("First guess: skip\n")
