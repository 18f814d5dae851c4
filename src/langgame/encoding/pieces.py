"""Cutting a text into a model's tokens.

The `tokenizers` library takes 360 MB for the default model's vocabulary. So a vocabulary that came from
SentencePiece is turned back into that library's format, which takes a fraction of it.
"""

from base64 import b64decode
from pathlib import Path
from typing import Any

import orjson
import regex
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]
from tokenizers import Tokenizer

from langgame.encoding.tokens import Place

TOKENIZER = "tokenizer.json"

_SENTENCEPIECE = "sentencepiece.model"
_WORD = regex.compile(r"[\w--\p{Han}]+|\S", regex.V1)  # as BERT cuts a text, before it cuts each word


def prepare_tokenizer(model: Path, prepared: Path) -> None:
    """Write what `Pieces` reads, from a model's own tokenizer."""
    described = orjson.loads((model / TOKENIZER).read_bytes())
    described.update(padding=None, truncation=None)
    normalizer = described["normalizer"] or {}
    if described["model"].get("type") == "Unigram" and normalizer.get("type") == "Precompiled":
        (prepared / _SENTENCEPIECE).write_bytes(_sentencepiece_model(described))
        # What is left tells only which tokens mark a text's ends.
        described.update(model={"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}, added_tokens=[])
    (prepared / TOKENIZER).write_bytes(orjson.dumps(described))


def _sentencepiece_model(described: dict[str, Any]) -> bytes:
    message = ModelProto()
    message.normalizer_spec.precompiled_charsmap = b64decode(described["normalizer"]["precompiled_charsmap"])
    for piece, score in described["model"]["vocab"]:
        message.pieces.add(piece=piece, score=score)
    for token in described["added_tokens"]:
        message.pieces[token["id"]].type = ModelProto.SentencePiece.CONTROL
    message.pieces[described["model"]["unk_id"]].type = ModelProto.SentencePiece.UNKNOWN
    return bytes(message.SerializeToString())


class Pieces:
    def __init__(self, prepared: Path, most: int) -> None:
        """A text has at most `most` tokens, with the two that mark its ends."""
        self._tokenizer = Tokenizer.from_file(str(prepared / TOKENIZER)).compile()
        self._first, self._last = self._tokenizer.encode("").ids
        self._most = most - 2
        own = prepared / _SENTENCEPIECE
        self._sentencepiece = SentencePieceProcessor(model_file=str(own)) if own.exists() else None

    def ids(self, text: str) -> list[int]:
        """The ids of the text's tokens. Those past the limit are left out."""
        if self._sentencepiece is None:
            inner = self._tokenizer.encode(text, add_special_tokens=False).ids
        else:
            inner = self._sentencepiece.encode(text)
        return [self._first, *inner[: self._most], self._last]

    def places(self, text: str) -> list[Place]:
        """Where the tokens between the two ends stand. Without SentencePiece, each gets its word's place."""
        if self._sentencepiece is None:
            places = [
                word.span()
                for word in _WORD.finditer(text)
                for _ in self._tokenizer.encode(word[0], add_special_tokens=False).ids
            ]
        else:
            places = self._sentencepiece.encode(text, out_type="offset_mapping")["offsets"]
        return places[: self._most]
