"""Installed outside the checkout, with only its declared libraries."""

import os
import re
import subprocess
import sys
import urllib.request
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest

from tests import system as systems
from tests.games import play, spoken_turns
from tests.needs import ROOT, lacking

pytestmark = pytest.mark.timeout(1800)


class Installed(systems.System):
    def wait(self):
        systems.wait_for(self.healthy, 900, "a first start, which compiles")
        return self


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """This installs what is committed."""
    if not (ROOT / ".git").exists():
        lacking("a git clone")
    return f"git+{ROOT.as_uri()}"


def test_the_wheel_has_every_file_of_the_packages(tmp_path):
    files = {
        path.relative_to(root).as_posix()
        for root in [ROOT / "src", *ROOT.glob("services/*")]
        for path in root.glob("langgame/**/*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with ZipFile(wheel(tmp_path)) as archive:
        assert {name for name in archive.namelist() if name.startswith("langgame/")} == files


@pytest.mark.parametrize("source", [wheel, git_url])
def test_serve_runs_with_its_pages_and_weights(environment, source, memory, tmp_path, monkeypatch):
    run(environment / "pip", "uninstall", "--yes", "langgame")
    run(
        environment / "pip",
        "install",
        "--no-compile",
        "--constraint",
        ROOT / "constraints.txt",
        source(tmp_path),
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setattr(systems, "LANGGAME", [os.fspath(environment / "langgame")])
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with Installed(tmp_path) as system, system.client() as client:
        assert system.service("game").cmdline()[0].startswith(str(environment))
        for page in (f"{system.url}/", f"{system.url}/dashboard"):
            assets = re.findall(r'(?:src|href)="([^"#:]+\.(?:js|css))"', fetch(page).read().decode())
            assert assets and all(fetch(urljoin(page, asset)).read() for asset in assets)
        settings = {
            "learner": "community",
            "own_states": True,
            "free_play": True,
        }  # it needs the shipped weights
        assert play(client.start(**settings), spoken_turns(5)) == play(
            memory.start(**settings), spoken_turns(5)
        )
