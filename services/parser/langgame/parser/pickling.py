"""A literal half as bytes: a pickle that can name only listed classes, and refers to what games share.

A half needs no code for this, as long as it holds only built-in containers, arrays, and instances of the
classes in `_MODULES`. Anything else is refused as it is written, so such a half gets no stored snapshots.
"""

import pickle
import sys
from collections.abc import Sequence
from io import BytesIO
from types import FunctionType
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from langgame.learning.weights import Network, Weights
from langgame.protocol import limits
from langgame.worlds.world import Actions, Immutable, Scene, World

# The classes of these modules, and of the packages among them, do no I/O and import nothing.
_MODULES = (
    "langgame.learning.evidence",
    "langgame.learning.fillings",
    "langgame.learning.halves",
    "langgame.learning.phrases",
    "langgame.parser.align",
    "langgame.parser.filler",
    "langgame.parser.grams",
    "langgame.parser.loglinear",
    "langgame.parser.semantic",
    "langgame.parser.templates",
    "langgame.parser.values",
    "langgame.protocol.slots",
    "langgame.worlds.tags",
)
_OTHER_CLASSES = {
    ("builtins", "slice"),
    ("collections", "Counter"),
    ("collections", "deque"),
    ("datetime", "timedelta"),
    ("decimal", "Decimal"),
    ("fractions", "Fraction"),
}
_FUNCTIONS_MODULE = "langgame.parser.grams"  # the paper's learners are made from two of its functions
_RECENT_EDITIONS = 4  # that a half may refer to; looking at an edition may build its index


class UnfitError(Exception):
    """A half is too large, or holds something that a snapshot can't."""


def pickled(state: object, editions: Sequence[World], weights: Weights | None) -> bytes:
    """`editions` and `weights` are the game's, and are left out.

    >>> unpickled(pickled({"uses": np.arange(3)}, [], None), [], None)
    {'uses': array([0, 1, 2])}
    """
    file = _LimitedFile()
    try:
        _Pickler(file, _Shared(editions, weights)).dump(state)
    except (pickle.PicklingError, TypeError, AttributeError) as error:  # how pickle refuses an object
        raise UnfitError(f"pickle refuses it with a {type(error).__name__}") from None
    return file.getvalue()


def unpickled(data: bytes, editions: Sequence[World], weights: Weights | None) -> Any:
    """Take back what `pickled` gave."""
    return _Unpickler(BytesIO(data), _Shared(editions, weights)).load()


class _Shared:
    """What a game has in common with others, and a key for each such thing."""

    def __init__(self, editions: Sequence[World], weights: Weights | None) -> None:
        self._editions = editions
        self._fitted: dict[tuple[str, ...], Weights | Network] = {}
        if weights:
            self._fitted["weights",] = weights
            for (learner, world), model in weights.models.items():
                for name, network in model.networks.items():
                    self._fitted["network", learner, world, name] = network

    def key_of(self, thing: Immutable) -> tuple[Any, ...] | None:
        if isinstance(thing, Actions):
            return "actions", self._edition_of(thing)
        if isinstance(thing, Scene):
            allowed = thing.actions.ids[thing.outcome_of >= 0].tolist() if thing.limited else []
            edition = self._edition_of(thing.actions)
            return "scene", edition, thing.state, allowed, thing.vector, thing.token_vectors
        return next((key for key, fitted in self._fitted.items() if fitted is thing), None)

    def find(self, *key: Any) -> Immutable:
        match key:
            case "actions", int(edition):
                return self._editions[edition].actions
            case "scene", int(edition), state, allowed, vector, token_vectors:
                return self._editions[edition].scene(state, allowed).with_vector(vector, token_vectors)
        return self._fitted[key]

    def _edition_of(self, actions: Actions) -> int:
        for edition in reversed(range(len(self._editions))[-_RECENT_EDITIONS:]):
            if self._editions[edition].actions is actions:
                return edition
        raise UnfitError("it refers to actions that have changed since")


class _LimitedFile(BytesIO):
    def write(self, data: Any) -> int:
        if self.tell() + len(data) > limits.SNAPSHOT_BYTES:
            raise UnfitError(f"it takes more than {limits.SNAPSHOT_BYTES:,} bytes")
        return super().write(data)


class _Pickler(pickle.Pickler):
    def __init__(self, file: BytesIO, shared: _Shared) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._shared = shared

    def reducer_override(self, thing: Any) -> Any:
        """Pickle asks this about all but numbers, texts and the built-in containers."""
        if isinstance(thing, np.ndarray):
            if thing.nbytes > limits.SNAPSHOT_BYTES or thing.dtype.hasobject:
                raise UnfitError("it has an array that is too large, or holds objects")
            order = "F" if thing.flags.fnc else "C"  # sums over another layout could differ in the last bit
            return _array, (thing.tobytes("A"), sys.intern(thing.dtype.str), thing.shape, order)
        if isinstance(thing, np.generic):
            return _scalar, (thing.tobytes(), thing.dtype.str)
        if isinstance(thing, Immutable):
            if key := self._shared.key_of(thing):
                return _shared, key
            return _constant_name(thing) or NotImplemented
        if isinstance(thing, type | FunctionType) and not _is_listed(thing.__module__, thing):
            raise UnfitError(f"it holds {thing.__module__}.{thing.__qualname__}, which isn't listed")
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: BytesIO, shared: _Shared) -> None:
        super().__init__(file)
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        """It imports nothing, and follows no dotted name."""
        found = vars(sys.modules[module]).get(name) if module in sys.modules else None
        if not _is_listed(module, found):
            raise pickle.UnpicklingError("it names something that isn't listed")
        return self._shared.find if found is _shared else found


def _is_listed(module: str, thing: Any) -> bool:
    """Whether a snapshot may name this class, function or constant as a member of that module."""
    if getattr(thing, "__module__", None) != module:  # it is only imported there
        return False
    if isinstance(thing, FunctionType):
        return thing in (_array, _scalar, _shared) or module == _FUNCTIONS_MODULE
    if isinstance(thing, type) and (module, thing.__name__) in _OTHER_CLASSES:
        return True
    is_ours = module in _MODULES or module.rpartition(".")[0] in _MODULES
    return is_ours and isinstance(thing, type | Immutable)


def _constant_name(thing: Immutable) -> str | None:
    """Its name in the module of its class, if it is one of that module's constants."""
    members = vars(sys.modules[thing.__module__])
    return next((name for name, member in members.items() if member is thing), None)


def _array(data: bytes, dtype: str, shape: tuple[int, ...], order: Any) -> NDArray[Any]:
    """Unlike NumPy's own way to unpickle, `frombuffer` refuses to take bytes for pointers."""
    return np.frombuffer(data, dtype).reshape(shape, order=order).copy(order)


def _scalar(data: bytes, dtype: str) -> Any:
    return np.frombuffer(data, dtype)[0]


def _shared(*key: Any) -> NoReturn:
    """Stands in a pickle for `_Shared.find` of the game that loads it."""
    raise NotImplementedError
