"""Weights fitted offline. Outside the learner that reads them they are bytes, known by their hash.

The bytes are a NumPy archive with no pickles. Its `index` is JSON:

    {"version": 2, "models": [{
        "learner": …, "world": …, "games": [fingerprint, …],
        "networks": [{"name": …, "features": [name, …], "arrays": key}, …],
        "prior": null or {"words": […], "aligners": [{"name": …, "concepts": counts, "roles": counts}, …]}
    }, …]}

A network's arrays are `key.hidden`, `key.bias` and `key.output`. Each `counts` is
`{"names": […], "arrays": key}`, and its arrays are `key.cells` and `key.values`.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from hashlib import sha256
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from langgame.errors import InputError
from langgame.files.archives import DAMAGE
from langgame.learning import weights_v1
from langgame.numeric.compiled import Floats, Ints
from langgame.worlds.world import Immutable

VERSION = 2
ANY = "any"  # the world of a model that needs nothing but trees
ACTIONS = "actions"  # the name of the network that scores actions
MAX_BYTES = 16 * 2**20
_MAX_UNPACKED = 16 * MAX_BYTES
_MAX_WEIGHT = 1e9
_LAYERS = ("hidden", "bias", "output")

_Arrays = Mapping[str, Any]
_Entry = dict[str, Any]  # a part of the index


@dataclass(frozen=True, eq=False)
class Network(Immutable):
    """Features x score output · relu(hidden · x + bias), but the last unit has no relu."""

    features: tuple[str, ...]  # their names
    hidden: Floats  # units × features
    bias: Floats
    output: Floats

    def scores(self, x: Floats) -> Floats:
        """A score for each row of features."""
        units = x @ self.hidden.T + self.bias
        np.maximum(units[:, :-1], 0, out=units[:, :-1])
        return units @ self.output

    def inputs_among(self, computed: Sequence[str], *, but: str | None = None) -> Ints:
        """Where each of the network's features is among those that are `computed`. The rest have weight 0.

        Features whose names begin with `but` are left out.
        """
        needed = [name for name in self.features if not (but and name.startswith(but))]
        row_of = {name: row for row, name in enumerate(computed)}
        unknown = [name for name in needed if name not in row_of]
        if unknown:
            others = f" and {len(unknown) - 1} more" if len(unknown) > 1 else ""
            raise InputError(
                f"the weights need the feature {unknown[0][:80]!r}{others}, which this release doesn't "
                "compute; upgrade langgame, or fit them again with `langgame fit`"
            )
        return np.array([row_of[name] for name in needed], np.int32)


class SparseCounts(NamedTuple):
    """The cells of a matrix, in order of their rows. `columns` are places in `names`."""

    names: tuple[str, ...]
    rows: Ints
    columns: Ints
    values: Floats


class AlignerCounts(NamedTuple):
    concepts: SparseCounts  # words × concepts
    roles: SparseCounts  # word contexts × roles


class Prior(NamedTuple):
    """What earlier players' words meant."""

    words: tuple[str, ...]  # numbered from 1
    aligners: Mapping[str, AlignerCounts]  # by the name of the aligner's feature group


@dataclass(frozen=True, eq=False)
class Model(Immutable):
    """What one learner needs in one kind of world."""

    networks: Mapping[str, Network]  # by name
    prior: Prior | None
    games: frozenset[str]  # the fingerprints of those that it was fitted on

    def network(self, name: str) -> Network:
        if name not in self.networks:
            raise InputError(f"the weights have no network {name!r}; fit them again with `langgame fit`")
        return self.networks[name]


Models = Mapping[tuple[str, str], Model]
"""By learner and world."""


@dataclass(frozen=True)
class Weights(Immutable):
    data: bytes = field(repr=False, compare=False)
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "digest", sha256(self.data).hexdigest())

    @property
    def models(self) -> Models:
        try:
            return _decode(self.data)
        except InputError:
            raise
        except DAMAGE:
            raise InputError("these are no weights from `langgame fit`, or they are damaged") from None

    def world_for(self, learner: str, grounding: str) -> str:
        """The grounding's own name if the learner has a model for it, and otherwise ANY."""
        for world in (grounding, ANY):
            if (learner, world) in self.models:
                return world
        raise InputError(f"the weights have no model for {learner}")


@cache
def shipped() -> Weights:
    return Weights(files("langgame.learning").joinpath("weights.npz").read_bytes())


def read_weights(path: Path) -> Weights:
    with path.open("rb") as file:
        weights = Weights(file.read(MAX_BYTES + 1))
    try:
        _ = weights.models
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return weights


def encode(models: Models) -> Weights:
    """The same models give the same bytes."""
    arrays: dict[str, Any] = {}

    def store(**parts: Any) -> str:
        key = str(len(arrays))
        arrays.update({f"{key}.{name}": array for name, array in parts.items()})
        return key

    def network_entry(name: str, network: Network) -> _Entry:
        key = store(**{layer: getattr(network, layer).astype("<f4") for layer in _LAYERS})
        return {"name": name, "features": network.features, "arrays": key}

    def counts_entry(counts: SparseCounts) -> _Entry:
        key = store(cells=np.array([counts.rows, counts.columns], "<i4"), values=counts.values.astype("<f4"))
        return {"names": counts.names, "arrays": key}

    def prior_entry(prior: Prior) -> _Entry:
        aligners = [
            {"name": name, "concepts": counts_entry(counts.concepts), "roles": counts_entry(counts.roles)}
            for name, counts in sorted(prior.aligners.items())
        ]
        return {"words": prior.words, "aligners": aligners}

    entries = [
        {
            "learner": learner,
            "world": world,
            "games": sorted(model.games),
            "networks": [network_entry(name, network) for name, network in sorted(model.networks.items())],
            "prior": prior_entry(model.prior) if model.prior else None,
        }
        for (learner, world), model in sorted(models.items())
    ]
    index = json.dumps({"version": VERSION, "models": entries}).encode()
    buffer = BytesIO()
    np.savez_compressed(buffer, index=np.frombuffer(index, np.uint8), **arrays)
    return Weights(buffer.getvalue())


@lru_cache(maxsize=32)
def _decode(data: bytes) -> Models:
    if len(data) > MAX_BYTES:
        raise InputError(f"weights can take at most {MAX_BYTES >> 20} MiB")
    _require(sum(entry.file_size for entry in ZipFile(BytesIO(data)).infolist()) <= _MAX_UNPACKED)
    arrays = np.load(BytesIO(data), allow_pickle=False)
    index = json.loads(arrays["index"].tobytes())
    if index["version"] == 1:
        entries = weights_v1.upgraded(index["models"], arrays)
    elif index["version"] == VERSION:
        entries = index["models"]
    else:
        found = repr(index["version"])[:20]
        raise InputError(
            f"the weights have format {found}, and this release reads up to {VERSION}; upgrade langgame"
        )
    _require_own_arrays(entries)
    return {(entry["learner"], entry["world"]): _model(entry, arrays) for entry in entries}


def _require_own_arrays(entries: list[_Entry]) -> None:
    """An index that named one array many times could fill the memory, however small the archive."""
    parts = []
    for entry in entries:
        parts += entry["networks"]
        for aligner in entry["prior"]["aligners"] if entry["prior"] else ():
            parts += aligner["concepts"], aligner["roles"]
    _distinct_texts([part["arrays"] for part in parts])


def _model(entry: _Entry, arrays: _Arrays) -> Model:
    _require(isinstance(entry["learner"], str) and isinstance(entry["world"], str))
    _distinct_texts([network["name"] for network in entry["networks"]])
    networks = {network["name"]: _network(network, arrays) for network in entry["networks"]}
    prior = _prior(entry["prior"], arrays) if entry["prior"] else None
    return Model(networks, prior, frozenset(_distinct_texts(entry["games"])))


def _network(entry: _Entry, arrays: _Arrays) -> Network:
    features = _distinct_texts(entry["features"])
    hidden, bias, output = (_floats(arrays[f"{entry['arrays']}.{layer}"]) for layer in _LAYERS)
    _require(hidden.size > 0 and hidden.shape == (len(bias), len(features)))
    _require(bias.shape == output.shape == (len(hidden),))
    return Network(features, hidden, bias, output)


def _prior(entry: _Entry, arrays: _Arrays) -> Prior:
    words = _distinct_texts(entry["words"])
    _distinct_texts([aligner["name"] for aligner in entry["aligners"]])
    most_rows = 4 * len(words) + 64  # more than there are words or word contexts
    aligners = {
        aligner["name"]: AlignerCounts(
            concepts=_counts(aligner["concepts"], arrays, most_rows),
            roles=_counts(aligner["roles"], arrays, most_rows),
        )
        for aligner in entry["aligners"]
    }
    return Prior(words, aligners)


def _counts(entry: _Entry, arrays: _Arrays, most_rows: int) -> SparseCounts:
    """Check every row and column here, since compiled code follows them unchecked."""
    names = _distinct_texts(entry["names"])
    rows, columns = arrays[f"{entry['arrays']}.cells"].astype(np.int32, order="C")
    values = _floats(arrays[f"{entry['arrays']}.values"])
    _require(values.ndim == 1 and rows.shape == values.shape)
    _require((values >= 0).all())
    _require((np.diff(rows) >= 0).all())
    _require(((rows >= 0) & (rows < most_rows)).all())
    _require(((columns >= 0) & (columns < len(names))).all())
    return SparseCounts(names, rows, columns, values)


def _floats(array: Any) -> Floats:
    _require(array.dtype.kind == "f" and (np.abs(array) < _MAX_WEIGHT).all())
    return np.ascontiguousarray(array, np.float64)


def _distinct_texts(items: list[Any]) -> tuple[str, ...]:
    _require(all(isinstance(item, str) for item in items) and len(set(items)) == len(items))
    return tuple(items)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError
