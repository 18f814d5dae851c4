"""Saved models: a NumPy .npz archive of integer arrays, one of which holds a JSON header. No pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from langgame.categories.models import Model, create
from langgame.errors import InputError
from langgame.files import replacing

FORMAT = "langgame categories"
VERSION = 1


def save(model: Model, path: Path, *, private: bool = False, notes: dict[str, Any] | None = None) -> None:
    """Write the model whole or not at all. Equal models give equal files."""
    state = model.state()
    arrays = {key: value for key, value in state.items() if isinstance(value, np.ndarray)}
    header = {"format": FORMAT, "version": VERSION, "model": model.name, "ceiling": model.ceiling}
    header |= {"notes": notes or {}} | {key: value for key, value in state.items() if key not in arrays}
    arrays["header"] = np.frombuffer(json.dumps(header, ensure_ascii=False).encode(), np.uint8)
    with replacing(path, binary=True, private=private) as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: Path) -> Model:
    """A saved model, ready to label or to go on learning."""
    return load_with_notes(path)[0]


def load_with_notes(path: Path) -> tuple[Model, dict[str, Any]]:
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise InputError(f"{path}: not a category model; make one with: langgame categories train -o")
        file.seek(0)
        try:
            state: dict[str, Any] = dict(np.load(file, allow_pickle=False))
            state |= json.loads(state["header"].tobytes())
            if (state["format"], state["version"]) != (FORMAT, VERSION):
                raise InputError(f"saved in version {state['version']} of the format; upgrade langgame")
            model = create(state["model"], state["ceiling"])
            model.restore(state)
            return model, dict(state["notes"])
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except _DAMAGE as error:
            raise InputError(f"{path}: damaged, or not a category model ({error})") from None


_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),  # in the archive
    *(ValueError, LookupError, TypeError, AttributeError),  # in what it holds
)
