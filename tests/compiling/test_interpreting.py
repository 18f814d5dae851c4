"""Interpreted code gives the same bits as machine code, so nobody can tell which of them made a list."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from langgame.numeric.compiled import compiled
from langgame.numeric.interpreted import interpret

TURNS = 12  # of each golden game


def lists(mode):
    command = [sys.executable, Path(__file__).with_name("modes.py"), mode, str(TURNS)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def test_games_give_the_same_lists_in_either_mode_and_when_it_changes_in_mid_game():
    expected = lists("compiled")
    assert len(expected) > 5 * TURNS
    assert lists("interpreted") == expected
    assert lists("switching") == expected


@compiled
def traps(narrow, floats, whole, zero):
    narrow[1] += 1
    total = 0.0
    for number in floats:
        total += number
    wrapped = whole * whole
    return narrow[0] << 42, narrow.max() * narrow[0], total, wrapped, 1.0 / zero, np.log(zero), np.exp(whole)


@pytest.mark.slow
def test_numbers_are_widened_and_wrap_and_overflow_as_in_machine_code():
    def outcome(function):
        narrow = np.array([2**20 + 1, 7], np.int32)
        result = function(narrow, np.full(9, 0.1, np.float32), 3**30, zero=0.0)
        return repr(result), narrow.tolist()

    assert outcome(lambda *arguments, **named: interpret(traps, *arguments, **named)) == outcome(traps)
