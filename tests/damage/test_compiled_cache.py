"""numba's cache only saves time: its loss, its damage and a read-only install stop nothing."""

import os
import subprocess
import sys

import pytest

from tests.damage.harm import run_read_only

PROGRAM = """
from langgame.numeric.compiled import compiled

@compiled
def scaled(x):
    return x * 0x1234567

print(scaled(2) == 2 * 0x1234567, "loaded" if scaled.dispatcher.stats.cache_hits else "compiled")
"""


@pytest.fixture
def install(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    return tmp_path


def run(install, *, read_only=False):
    command = [sys.executable, install / "program.py"]
    env = os.environ | {"NUMBA_CACHE_DIR": "", "HOME": str(install), "XDG_CACHE_HOME": str(install)}
    if read_only:
        done = run_read_only(install, command, env=env)
    else:
        done = subprocess.run(command, capture_output=True, text=True, env=env)
    assert done.stderr == ""
    return done.stdout.strip()


def test_a_read_only_install_compiles_in_memory_or_loads_what_was_compiled_before(install):
    assert run(install, read_only=True) == "True compiled"
    assert run(install) == "True compiled"
    assert run(install, read_only=True) == "True loaded"


def test_a_damaged_index_or_damaged_machine_code_is_compiled_again(install):
    run(install)
    (index,) = install.rglob("*.nbi")
    index.write_bytes(index.read_bytes()[:40])
    assert run(install) == "True compiled"

    (code,) = install.rglob("*.nbc")
    constant = (0x1234567).to_bytes(4, "little")
    assert constant in code.read_bytes() or os.uname().machine != "x86_64"
    code.write_bytes(code.read_bytes().replace(constant, bytes(4)).replace(b"scaled", b"sealed"))
    assert run(install) == "True compiled"
    assert run(install) == "True loaded"


@pytest.mark.parametrize("used", ["FACTOR", "other.FACTOR", "other.factor()"])
def test_a_change_in_another_file_is_compiled_in(install, used):
    imports = "from langgame.numeric.compiled import compiled\n"
    (install / "program.py").write_text(
        f"{imports}import other\nfrom other import FACTOR\n@compiled\ndef f(): return {used}\nprint(f())"
    )
    for factor in ("2", "30"):
        other = f"{imports}FACTOR = {factor}\n@compiled\ndef factor(): return FACTOR"
        (install / "other.py").write_text(other)
        assert run(install) == factor


def test_a_program_that_runs_during_an_upgrade_leaves_no_old_code_for_the_new_one(install):
    upgraded = PROGRAM.replace("0x1234567", "0x7654321")
    upgrading = f"import pathlib; pathlib.Path(__file__).write_text({upgraded!r}); print("
    (install / "program.py").write_text(PROGRAM.replace("print(", upgrading))
    assert [run(install) for _ in range(3)] == ["True compiled", "True compiled", "True loaded"]


def test_numba_is_not_imported_until_a_compiled_function_is_called():
    program = "import sys, langgame.parser.align.learner; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)
