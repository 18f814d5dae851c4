"""The docs' examples, the docstrings' and those in examples/."""

import doctest
import importlib
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
import typer.main

from langgame.cli.main import app
from langgame.protocol import limits
from tests.needs import ROOT, lacking, langgame

SOURCES = [path for root in [ROOT / "src", *ROOT.glob("services/*")] for path in root.rglob("*.py")]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def commands(command, path=()):
    if not hasattr(command, "commands"):
        return [(path, command)]
    return [found for name, inner in command.commands.items() for found in commands(inner, (*path, name))]


@pytest.mark.parametrize(
    "path", [path for path in SOURCES if ">>> " in path.read_text()], ids=lambda p: p.stem
)
def test_the_docstrings_examples_hold(path):
    parts = path.with_suffix("").parts
    name = ".".join(parts[len(parts) - parts[::-1].index("langgame") - 1 :]).removesuffix(".__init__")
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", ["docs/own-actions.md", "docs/python-client.md", "README.md"])
def test_the_guides_python_runs(server, tmp_path, page):
    code = "\n".join(blocks(page, "python")).replace("127.0.0.1:50051", server.address)
    assert "off fan" in run(
        sys.executable, "-c", code.replace("langgame-data", str(server.data)), cwd=tmp_path
    )


def test_the_turn_with_grpcurl_runs(server):
    path = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools" / "bin")])
    if not shutil.which("grpcurl", path=path):
        lacking("grpcurl")
    script = blocks("docs/api.md", "sh")[0].replace("127.0.0.1:50051", server.address)
    assert re.search(r'"last_?[rR]ank": 2', run("sh", "-ec", script, env=os.environ | {"PATH": path}))


def test_the_log_formats_example_replays(tmp_path):
    (tmp_path / "log.jsonl").write_text(blocks("docs/log.md", "json")[0])
    table = json.loads(langgame("replay", tmp_path / "log.jsonl", "--learner", "full", "--json").stdout)
    assert table["learners"]["full"]["turns"] == 1


def test_the_stated_limits_are_the_real_ones():
    page = (ROOT / "docs" / "api.md").read_text().partition("## Limits")[2]
    names = ["UTTERANCE_CHARS", "NAME_CHARS", "OUTCOME_CHARS", "STACKS", "ACTIONS", "ACTIONS_EVER", "PAIRS"]
    assert [name for name in names if f" {getattr(limits, name):,} " not in page] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)", page.read_text())
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in ROOT.glob("docs/*.md") if f"](docs/{page.name}" not in readme] == []


def test_the_study_guides_last_step_pays_compares_and_publishes(tmp_path):
    langgame("restore", ROOT / "tests" / "samples" / "study-v1.jsonl", cwd=tmp_path)
    for line in blocks("docs/studies.md", "sh")[2].splitlines():
        langgame(*line.split()[1:], cwd=tmp_path)
    written = {path.name for path in tmp_path.iterdir()}
    assert written >= {"participants.csv", "bonuses.csv", "report.html", "pilot.jsonl"}


def test_every_commands_help_has_an_example():
    found = commands(typer.main.get_command(app))
    assert [path for path, c in found if f"langgame {' '.join(path)}" not in f"{c.help} {c.epilog}"] == []


def test_the_command_box_asks_and_then_knows_even_after_a_restart(tmp_path):
    box = [sys.executable, ROOT / "examples" / "smart_home.py", tmp_path / "data"]
    with subprocess.Popen(box, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1,
                          env=os.environ | {"PYTHONUNBUFFERED": "1"}) as process:  # fmt: skip
        process.stdout.readline()
        for _ in range(10):
            process.stdin.write("iyi geceler\n")
            menu = [process.stdout.readline()]
            if menu[0].startswith("Doing"):
                break
            menu += iter(process.stdout.readline, "Which one? Type 0 for none of these.\n")
            process.stdin.write(
                next(line for line in menu if "turn off the bedroom" in line).split(".")[0] + "\n"
            )
            assert process.stdout.readline() == "Doing: turn off the bedroom lamp\n"
    assert run(*box, input="iyi geceler\n") == "Type a command.\nDoing: turn off the bedroom lamp\n"


def test_the_robot_learns_its_users_language():
    first, last = map(int, re.findall(r"(\d+) of", run(sys.executable, ROOT / "examples" / "robot.py")))
    assert first < 9 <= last


def test_a_client_needs_only_stubs_generated_from_the_protos(server, tmp_path):
    protos = (ROOT / "proto" / "langgame" / "v1").glob("*.proto")
    outputs = [f"--python_out={tmp_path}", f"--grpc_python_out={tmp_path}"]
    run(sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *outputs, *protos)
    (tmp_path / "langgame" / "__init__.py").touch()  # hides the installed package
    example = ROOT / "examples" / "stubs_only.py"
    shown = run(sys.executable, example, server.address, env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert shown.splitlines()[-1] == "First guess: skip"


def test_the_guide_to_values_runs():
    run(sys.executable, "-c", "\n".join(blocks("docs/values.md", "python")))
