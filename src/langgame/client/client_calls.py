"""What a client can ask, written once for both kinds: a subclass says how a request is sent."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from langgame.client.actions import Actions, action_messages
from langgame.client.calls import checking_text, new_command_id
from langgame.errors import InputError, UnauthenticatedError
from langgame.v1 import application_pb2, game_pb2, world_pb2

_OWN_ACTIONS = "custom"  # the world of a game whose actions the client gives
_TOKEN_BYTES = 20

Handle = TypeVar("Handle")
Managed = TypeVar("Managed")


class ClientCalls(ABC, Generic[Handle, Managed]):
    """The calls that open a game or an application, which `Client` and `AsyncClient` share."""

    def __init__(self, *, admin_token: str | None, timeout: float) -> None:
        self.admin_token = admin_token and admin_token.strip()
        self.timeout = timeout

    @checking_text
    def start(
        self,
        actions: Actions | None = None,
        *,
        key: str | int = "",
        player: str = "",
        world: str = "",
        learner: str = "",
        parameters: Mapping[str, float] | None = None,
        seed: int | None = None,
        tasks: Iterable[tuple[str, str]] = (),
        free_play: bool = False,
        own_states: bool = False,
        own_tasks: bool = False,
        simulated: bool = False,
    ) -> Handle:
        """Start a game: of blocks, or on your own `actions`.

        With a `key`, such as your user's id, the key's game is opened instead if there is one, and `actions`
        replace its set. That needs the client's `admin_token`.

        `learner` and its `parameters` say what learns, and `player` is a name for reports. In a world with
        states, `tasks` are pairs of a start and a goal, or else `seed` chooses them, and with `free_play`
        there are none. `own_states` lets `say` and `teach` bring a state, and `own_tasks` allows `set_task`.
        `simulated` marks a game that no person plays, so that it is kept apart from people's.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"], key="user 42")
        ...     again = client.start(key="user 42")
        >>> again.id == game.id
        True
        """
        start = game_pb2.StartRequest(
            player=player,
            world=world or ("" if actions is None else _OWN_ACTIONS),
            learner=learner,
            parameters=parameters,
            seed=seed,
            rules=world_pb2.Rules(free_play=free_play, own_states=own_states, own_tasks=own_tasks),
            tasks=[world_pb2.Task(start=first, goal=goal) for first, goal in tasks],
            actions=action_messages(actions or ()),
            key=str(key),
            simulated=simulated,
        )
        token = self._admin() if start.key else os.urandom(_TOKEN_BYTES).hex()
        return self._open(game_pb2.PlayRequest(token=token, start=start))

    @checking_text
    def resume(self, game_id: str, token: str | None = None) -> Handle:
        """Open a game by its `id` and `token`, or else with the client's `admin_token`.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.start(["lamp on", "lamp off"])
        ...     offer = game.say("hell")
        ...     view = game.choose("lamp on")
        ...     client.resume(game.id, game.token).view.turns
        1
        """
        return self._open(
            game_pb2.PlayRequest(token=token or self._admin(), get=game_pb2.GetRequest(game_id=game_id))
        )

    @checking_text
    def application(
        self,
        name: str,
        actions: Actions | None = None,
        *,
        shared: bool | None = None,
        origins: Iterable[str] | None = None,
        learner: str = "",
        parameters: Mapping[str, float] | None = None,
        token: str | None = None,
        new_token: bool = False,
    ) -> Managed:
        """Create an application, or open it and change what is given. `actions` replace its set.

        With `shared`, its users learn from each other. `origins` are those of the web pages that may call for
        it, and `learner` is for its new users. Creating it takes the client's `admin_token`, and after that
        its own `token` is enough. `new_token` replaces that token, and ends those of all its users.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     game = client.application("home", ["lamp on", "lamp off"]).open("user 42")
        ...     client.application("home").open("user 42").id == game.id
        True
        """
        request = application_pb2.DefineApplicationRequest(
            name=name,
            actions=action_messages(actions or ()),
            shared=shared,
            learner=learner,
            parameters=parameters,
            new_token=new_token,
            command_id=new_command_id(),
        )
        if actions is not None and not request.actions:  # on the wire, an empty list would keep the set
            raise InputError("an application has at least one action")
        if origins is not None:
            request.allowed.SetInParent()
            request.allowed.origins.extend([origins] if isinstance(origins, str) else origins)
        managed: Managed = self.manage(request, token.strip() if token else self._admin(), self._application)
        return managed

    @abstractmethod
    def manage(self, request: Message, token: str, then: Callable[[Any], Any]) -> Any:
        """Send a request of ApplicationService, with retries, and pass its response through `then`."""

    @abstractmethod
    def game_of(self, view: game_pb2.Game, token: str, *, credential: str = "") -> Any:
        """Make the object for a game. Its calls carry `credential`, or else `token`."""

    @abstractmethod
    def _application(self, defined: application_pb2.DefineApplicationResponse) -> Any: ...

    def _admin(self) -> str:
        if not self.admin_token:
            raise UnauthenticatedError("give the client an admin_token: it is in the server's data folder")
        return self.admin_token

    @abstractmethod
    def _open(self, request: game_pb2.PlayRequest) -> Handle: ...
