"""Converting a model's safetensors to the files that `Encoder` reads."""

from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from safetensors import SafetensorError, safe_open

from langgame.encoding.encoder import ABOUT, GRAPH, POSITIONS, TABLE
from langgame.encoding.graph import graph_of
from langgame.encoding.pieces import TOKENIZER, prepare_tokenizer
from langgame.encoding.preparing import CONFIG, WEIGHTS
from langgame.encoding.tokens import MOST_TOKENS
from langgame.errors import InputError
from langgame.protocol import limits

_CHUNK_ROWS = 8192  # of the token table, so that it is never in memory as a whole
_FINGERPRINT_CHARS = 16


def convert(model: Path, prepared: Path) -> None:
    try:
        config = orjson.loads((model / CONFIG).read_bytes())
        _check(config)
        prepare_tokenizer(model, prepared)
        with safe_open(model / WEIGHTS, "numpy") as file:
            _convert_weights(config, file, prepared)
    except (ValueError, LookupError, TypeError, SafetensorError) as error:
        raise InputError(
            f"{model} holds no encoder that langgame can run ({error}); "
            "set LANGGAME_ENCODER to a sentence encoder of the BERT family, or fetch its files again"
        ) from None
    (prepared / ABOUT).write_bytes(orjson.dumps({"fingerprint": _fingerprint(model)}))


def _check(config: dict[str, Any]) -> None:
    for field, wanted in (("model_type", "bert"), ("hidden_act", "gelu")):
        if config[field] != wanted:
            raise ValueError(f"its {field} is {config[field]!r}, and not {wanted!r}")
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("its positions aren't absolute")
    if config["hidden_size"] > limits.VECTOR_BYTES:
        raise ValueError(f"its vectors have more than {limits.VECTOR_BYTES:,} components")


def _convert_weights(config: dict[str, Any], file: Any, prepared: Path) -> None:
    stored = {name.removeprefix("bert."): name for name in file.keys()}  # noqa: SIM118 (it is no dict)

    def tensor(name: str) -> Any:
        return file.get_tensor(stored[name]).astype(np.float32)

    (prepared / GRAPH).write_bytes(graph_of(config, tensor))
    positions = tensor("embeddings.position_embeddings.weight")[:MOST_TOKENS]
    np.save(prepared / POSITIONS, positions + tensor("embeddings.token_type_embeddings.weight")[0])

    words = file.get_slice(stored["embeddings.word_embeddings.weight"])
    table = np.lib.format.open_memmap(prepared / TABLE, "w+", np.float16, tuple(words.get_shape()))
    for start in range(0, len(table), _CHUNK_ROWS):
        end = min(start + _CHUNK_ROWS, len(table))
        table[start:end] = words[start:end]
    table.flush()


def _fingerprint(model: Path) -> str:
    """It is the same wherever the model's files are."""
    total = sha256()
    for name in (WEIGHTS, TOKENIZER):
        with (model / name).open("rb") as file:
            total.update(file_digest(file, "sha256").digest())
    return total.hexdigest()[:_FINGERPRINT_CHARS]
