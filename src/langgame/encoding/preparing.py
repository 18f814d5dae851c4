"""Finding a model in a folder or on the Hugging Face hub, and converting it once."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from langgame.encoding.pieces import TOKENIZER
from langgame.errors import InputError

CONFIG = "config.json"
WEIGHTS = "model.safetensors"

_FILES = (CONFIG, TOKENIZER, WEIGHTS)
_FORMAT = 2  # of the converted files; another one is converted anew


def prepared_folder(name: str) -> Path:
    """Where the converted files of a folder's model, or of one on the hub, are. It makes them if need be."""
    model = Path(name).expanduser()
    is_folder = model.exists() or model.is_absolute() or name.startswith(".")
    source = _stamp(model) if is_folder else name
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "langgame" / "encoders"
    prepared = cache / sha256(f"{_FORMAT} {source}".encode()).hexdigest()[:16]
    if not prepared.exists():
        from langgame.encoding.converting import convert  # its libraries take memory, so only now

        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=cache) as scratch:
            unfinished = Path(scratch) / "model"
            unfinished.mkdir()
            convert(model if is_folder else fetched(name), unfinished)
            with suppress(OSError):  # another process was first
                unfinished.rename(prepared)
    return prepared


def fetched(name: str) -> Path:
    """The folder of a model in the hub's cache. The hub's client shows the progress of a download."""
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(name, file) for file in _FILES]
    except Exception as error:  # the client raises those of its HTTP library too
        cause = str(error).strip().partition("\n")[0][:200]
        raise InputError(
            f"the encoder {name} is no folder, and couldn't be fetched from the Hugging Face hub ({cause}); "
            f"check the name and the network, or set LANGGAME_ENCODER to a folder with {', '.join(_FILES)}"
        ) from None
    return Path(paths[0]).parent


def _stamp(model: Path) -> str:
    """A text that changes whenever the folder's files do."""
    if lacking := [file for file in _FILES if not (model / file).is_file()]:
        raise InputError(
            f"the encoder's folder {model} lacks {', '.join(lacking)}; "
            "set LANGGAME_ENCODER to a model's folder, or to its name on the Hugging Face hub"
        )
    states = [(model / file).stat() for file in _FILES]
    return f"{model.resolve()} {[(state.st_size, state.st_mtime_ns) for state in states]}"
