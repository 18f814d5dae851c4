"""The studies that a server is told to run, and the keys to their previews."""

from collections.abc import Sequence
from pathlib import Path

from langgame.errors import InputError
from langgame.rpc import tokens
from langgame.v1.study_events_pb2 import Study

_KEY_CHARS = 20


def read_studies(paths: Sequence[Path] | None) -> dict[str, Study]:
    """Return the files' studies by name."""
    if not paths:
        return {}
    from langgame.game.studies.file import read_study  # which loads pydantic, and nothing else needs that

    studies: dict[str, Study] = {}
    for path in paths:
        study = read_study(path)
        if studies.setdefault(study.name, study) != study:
            raise InputError(f"{path}: name: another file already describes a study called {study.name}")
    return studies


def preview_key(study: str, admin_token: str) -> str:
    """What lets someone preview a study, and so see all its conditions. It opens nothing else."""
    return tokens.hash_of(f"preview {study} {admin_token}")[:_KEY_CHARS]
