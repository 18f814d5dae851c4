"""What tests need from the machine, and what happens when it's missing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
LANGGAME = [sys.executable, "-m", "langgame.cli"]


def lacking(what):
    """Skip the test, or in CI fail it."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"needs {what}")


def langgame(*args, check=True, **options):
    """Run the command as a user would."""
    done = subprocess.run([*LANGGAME, *map(str, args)], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert not check or done.returncode == 0, done.stderr
    return done
