"""Saved models: a NumPy .npz archive of integer arrays, one of which holds a JSON header. No pickle."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from langgame.categories.models import Model, create
from langgame.categories.models.model import State
from langgame.errors import InputError
from langgame.files.archives import DAMAGE
from langgame.files.writing import replacing

FORMAT = "langgame categories"
VERSION = 2


def save(model: Model, path: Path, *, private: bool = False, entries: State | None = None) -> None:
    """Write the model whole or not at all. `entries` add to its state, or take the place of parts of it."""
    state = model.state() | (entries or {})
    arrays = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
    header = {"format": FORMAT, "version": VERSION, "model": model.name, "ceiling": model.ceiling}
    header |= {key: value for key, value in state.items() if key not in arrays}
    arrays["header"] = np.frombuffer(json.dumps(header, ensure_ascii=False).encode(), np.uint8)
    with replacing(path, binary=True, private=private) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: Path) -> Model:
    """A saved model, ready to label or to go on learning."""
    return restored(read(path), path)


def read(path: Path) -> State:
    """All that the file holds."""
    if path.is_dir():
        raise InputError(f"{path}: a folder is no category model; the model comes before the corpus")
    with path.open("rb") as file, _named(path):
        if file.read(2) != b"PK":
            raise InputError("not a category model; make one with: langgame categories train -o")
        file.seek(0)
        state: State = dict(np.load(file, allow_pickle=False))
        state |= json.loads(state["header"].tobytes())
        if state["format"] != FORMAT or state["version"] not in (1, VERSION):
            raise InputError(f"saved in version {state['version']!r} of the format; upgrade langgame")
        return _from_version_1(state) if state["version"] == 1 else state


def _from_version_1(state: State) -> State:
    """Add what version 1 didn't record: the text's language, words' capitals, and the reach of `parisien`."""
    added: State = {"language": ""}
    if state["model"] == "coarse":
        added["word_capitals"] = np.zeros_like(state["word_counts"])
    if state["model"] == "parisien":
        added["reach"] = 2
    return state | added


def restored(state: State, path: Path) -> Model:
    """The model in the state that was read from `path`."""
    with _named(path):
        model = create(state["model"], state["ceiling"])
        model.restore(state)
        return model


@contextmanager
def _named(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except DAMAGE as error:
        raise InputError(f"{path}: damaged, or not a category model ({error})") from None
