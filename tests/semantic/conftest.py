import pytest

from langgame.encoding.shared import VARIABLE
from tests.tiny_encoder import write_encoder


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    write_encoder(tmp_path / "model")
    monkeypatch.setenv(VARIABLE, str(tmp_path / "model"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
