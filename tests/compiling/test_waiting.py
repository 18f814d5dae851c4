"""With an empty cache, light work goes on while another process compiles, and all who wait are told."""

import os
import subprocess
import sys

import psutil
import pytest

from langgame.client import Client
from langgame.numeric.waiting import COMPILE_FIRST
from tests.system import System, wait_for

LOOPS = """
from langgame.numeric.compiled import compiled

@compiled
def doubled(x):
    return 2 * x

def work():
    doubled(1)

def report():
    result = doubled(21)
    stats = doubled.dispatcher.stats
    print(result, "loaded" if stats.cache_hits else "compiled" if stats.cache_misses else "interpreted")
"""
START = "import time, loops; from langgame.numeric import waiting\n"
LIGHT = "waiting.interpret_while_compiling()\n"
REPORT = "loops.report()\n"
WAITS = "langgame: compiling its inner loops, which takes some seconds. It is usually needed only once.\n"
GOES_ON = "langgame: compiling its inner loops in the background. Turns are slower until that is done.\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A folder with one compiled function and an empty cache. No compiler outlives the test."""
    (tmp_path / "loops.py").write_text(LOOPS)
    monkeypatch.delenv(COMPILE_FIRST)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield tmp_path
    for process in compilers(tmp_path):
        process.kill()


def compilers(install):
    commands = (
        (process, " ".join(process.info["cmdline"] or [])) for process in psutil.process_iter(["cmdline"])
    )
    return [process for process, command in commands if f"numeric.background {install}/" in command]


def run(*lines):
    done = subprocess.run([sys.executable, "-c", "".join([START, *lines])], capture_output=True, text=True)
    return done.stdout.strip(), done.stderr


def test_a_short_program_ends_at_once_and_the_cache_is_filled_after_it(install):
    assert run(LIGHT, REPORT) == ("42 interpreted", GOES_ON)
    assert len(compilers(install)) == 1  # so it held no pipe of the program's
    wait_for(lambda: not compilers(install))
    assert run(LIGHT, REPORT) == ("42 loaded", "")


def test_a_program_changes_to_machine_code_once_that_is_there(install):
    until_loaded = "while not loops.doubled.dispatcher.overloads: loops.work(); time.sleep(0.1)\n"
    assert run(LIGHT, REPORT, until_loaded, REPORT) == ("42 interpreted\n42 loaded", GOES_ON)


def test_forked_processes_share_one_compiler(install):
    forks = "loops.doubled.dispatcher; import os; os.fork(); os.fork()\n"
    assert run(LIGHT, forks, "loops.work()")[1] == GOES_ON


def test_other_work_waits_and_is_told_so(install):
    assert run(REPORT) == ("42 compiled", WAITS)
    assert run(REPORT) == ("42 loaded", "")


def test_a_program_that_has_interpreted_for_long_compiles_instead(install):
    tired = "waiting._interpreted_seconds = waiting._PATIENCE_SECONDS\n"
    assert run(LIGHT, tired, REPORT) == ("42 compiled", WAITS)


def test_a_warm_up_leaves_compiling_to_the_background_and_loads_what_is_cached(install):
    warm_up = "waiting.warm_up(loops.work); print(len(loops.doubled.dispatcher.overloads))"
    assert run(warm_up) == ("0", GOES_ON)
    wait_for(lambda: not compilers(install))
    assert run(warm_up) == ("1", "")


def test_one_can_ask_for_everything_to_be_compiled_first(install, monkeypatch):
    monkeypatch.setenv(COMPILE_FIRST, "1")
    assert run("waiting.warm_up(loops.work)\n", LIGHT, REPORT) == ("42 compiled", "")


def test_with_a_cache_that_cannot_be_written_a_program_compiles_for_itself(install):
    # Only the folder of jobs is in the way here. A whole read-only install is tested with the damage.
    blocked = (
        "from langgame.numeric.compiled_cache import jobs_folder\njobs_folder().write_text('not a folder')\n"
    )
    assert run(blocked, LIGHT, REPORT) == ("42 compiled", WAITS)


@pytest.mark.parametrize(
    "host", ["sys.frozen = True", "sys.executable = '/bin/true'", "sys.executable = None"]
)
def test_an_application_with_python_inside_it_is_not_started_again(install, host):
    assert run("loops.doubled.dispatcher\n", f"import sys; {host}\n", LIGHT, REPORT) == ("42 compiled", WAITS)


def test_the_first_turns_in_memory_wait_for_no_compiler(install):
    turns = (
        "from langgame.embedded import in_memory\n"
        "game = in_memory().start(['lights on', 'lights off'])\n"
        "game.say('dunkel'); game.choose('lights off'); print(game.say('dunkel').candidates[0].action)"
    )
    assert run(turns) == ("lights off", GOES_ON)


def test_the_first_server_answers_before_it_has_compiled(install):
    with System(install) as system, Client(system.address) as client:
        assert client.start().say("remove red").candidates
        assert compilers(install)
    assert GOES_ON in system.output.read_text()
    assert WAITS not in system.output.read_text()
