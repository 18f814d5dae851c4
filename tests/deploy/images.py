"""The project's images, built on a stand-in for the public base images so that no registry is needed."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from functools import cache
from hashlib import sha256
from pathlib import Path

from tests.needs import ROOT, lacking

DEBIAN = "langgame-test-debian"


def docker(*arguments, check=True, **options):
    done = subprocess.run(["docker", *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def needs_docker():
    if not shutil.which("docker") or subprocess.run(["docker", "info"], capture_output=True).returncode:
        lacking("a Docker engine")


@cache
def debian():
    """Debian with Python and Redis."""
    needs_docker()
    if not docker("images", "--quiet", DEBIAN):
        if not shutil.which("debootstrap") or os.geteuid():
            lacking("debootstrap, and root to run it")
        with tempfile.TemporaryDirectory() as folder:
            root, packages = f"{folder}/root", "--include=python3,python3-venv,ca-certificates,redis-server"
            subprocess.run(["debootstrap", "--variant=minbase", packages, "bookworm", root], check=True)
            shutil.rmtree(f"{root}/var/cache/apt")
            with subprocess.Popen(["tar", "-C", root, "-c", "."], stdout=subprocess.PIPE) as archive:
                docker("import", "-", DEBIAN, stdin=archive.stdout)
    return DEBIAN


@cache
def stand_in():
    """The same, with a pip that finds the project's libraries in a folder of wheels."""
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needs += ["hatchling", "async-timeout"]  # redis-py needs the last on Debian's Python 3.11.2
    pins = ROOT / "constraints.txt"
    name = f"langgame-test-base:{sha256(f'{needs}{pins.read_text()}'.encode()).hexdigest()[:12]}"
    base = debian()
    if not docker("images", "--quiet", name):
        with tempfile.TemporaryDirectory() as folder:
            download = ["download", "--quiet", "--python-version", "3.11", "--only-binary", ":all:"]
            wanted = ["--dest", folder, "--constraint", pins, *needs]
            subprocess.run([sys.executable, "-m", "pip", *download, *wanted], check=True)
            Path(folder, "Dockerfile").write_text(
                f"FROM {base}\nCOPY *.whl /wheels/\nENV PIP_NO_INDEX=1 PIP_FIND_LINKS=/wheels\n"
            )
            docker("build", "--tag", name, folder)
    return name
