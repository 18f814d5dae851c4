"""langgame-client, built as a wheel and used outside the checkout."""

import sys
import tomllib
from pathlib import Path

import pytest

from tests.docs.test_examples import run
from tests.needs import ROOT, lacking

PINNED = ("--constraint", ROOT / "constraints.txt")
WHERE = "import langgame.client; print(langgame.client.__file__)"

# What Windows lacks is taken away once the standard library, which knows its platform, has been imported.
WITHOUT_UNIX = """
import asyncio, importlib, os, pkgutil, sys
del os.fork, os.register_at_fork, os.getuid
sys.modules.update(dict.fromkeys(["fcntl", "grp", "pwd", "resource", "termios", "uvloop"]))
import langgame
for module in pkgutil.walk_packages(langgame.__path__, "langgame."):
    importlib.import_module(module.name)
"""
TURNS = """
from langgame.client import AsyncClient, Client, intent
actions = {name: intent(name, {}) for name in ("lamp", "fan")}
with Client(sys.argv[1]) as client:
    game = client.start(actions)
    game.say("viento")
    game.choose("fan")

async def again():
    async with AsyncClient(sys.argv[1]) as client:
        offer = await (await client.resume(game.id, game.token)).say("viento")
        print(offer.candidates[0].action)

asyncio.run(again())
"""


def pip(*arguments):
    return run(sys.executable, "-m", "pip", *arguments)


def wheel_of(project, folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, project)
    return next(folder.glob("*.whl"))


class Environment:
    def __init__(self, folder):
        run(sys.executable, "-m", "venv", "--without-pip", folder)
        self.folder = folder
        self.python = folder / "bin" / "python"

    def pip(self, *arguments):
        return pip("--python", self.python, *arguments)

    def run(self, code, *arguments):
        return run(self.python, "-I", "-c", code, *arguments, cwd=self.folder).strip()


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return wheel_of(ROOT / "client", tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("client"))
    environment.pip("install", "--no-compile", *PINNED, wheel)
    return environment


def test_its_version_and_libraries_are_the_servers():
    whole, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "client")
    )
    assert (client["version"], client["requires-python"]) == (whole["version"], whole["requires-python"])
    assert set(client["dependencies"]) <= set(whole["dependencies"])


def test_it_plays_with_only_grpc_and_protobuf_and_nothing_of_unix(environment, server):
    assert environment.run(WITHOUT_UNIX + TURNS, server.address) == "fan"


def test_it_installs_from_the_git_url(server, tmp_path):
    if not (ROOT / ".git").exists():
        lacking("a git clone")
    environment = Environment(tmp_path)
    environment.pip("install", "--no-compile", *PINNED, f"git+{ROOT.as_uri()}#subdirectory=client")
    assert environment.run(WITHOUT_UNIX + TURNS, server.address) == "fan"


def test_windows_has_a_wheel_for_all_that_it_needs(wheel, tmp_path):
    pip("download", "--platform", "win_amd64", "--only-binary", ":all:", "--dest", tmp_path, *PINNED, wheel)
    names = {path.name.partition("-")[0] for path in tmp_path.iterdir()}
    assert names == {"langgame_client", "grpcio", "protobuf", "typing_extensions"}  # the last is gRPC's


def test_either_distribution_outlives_the_other(environment, wheel, tmp_path):
    def source():
        """The folder that holds the package in use."""
        return Path(environment.run(WHERE)).parents[2].name

    whole = wheel_of(ROOT, tmp_path)
    add = ("install", "--no-deps", "--no-compile", "--no-index")
    environment.pip(*add, whole)
    assert source() == "site-packages"
    environment.pip("uninstall", "--yes", "langgame-client")
    assert source() == "site-packages"
    environment.pip(*add, wheel)
    assert source() == "site-packages"
    environment.pip("uninstall", "--yes", "langgame")
    assert source() == "langgame-client"
