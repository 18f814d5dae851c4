"""The first release, taken from git."""

import subprocess
import sysconfig
import venv

from tests.docs.test_examples import run
from tests.needs import ROOT, lacking

COMMIT = "dfdfe6d"


def unpack(folder):
    """Write the release's files into the folder, and return it."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], capture_output=True)
    if archive.returncode:
        lacking(f"a git clone whose history has {COMMIT}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def python_for(source, folder):
    """A Python that has our libraries, and the code in `source` in place of ours.

    PYTHONPATH wouldn't do: `langgame` is a namespace package, so our modules would mix with the release's.
    """
    venv.create(folder, symlinks=True)
    paths = [source, source / "src", *source.glob("services/*"), sysconfig.get_path("purelib")]
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "release.pth").write_text("".join(f"{path}\n" for path in paths))
    python = folder / "bin" / "python"
    used = run(python, "-c", "import langgame; print(*langgame.__path__, sep='\\n')").splitlines()
    assert all(path.startswith(str(source)) for path in used), used
    return python
