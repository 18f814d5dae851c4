"""An application's calls, written once for both kinds of client."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from langgame.client.actions import Actions, Named, action_messages, action_names
from langgame.client.calls import checking_text, new_command_id
from langgame.client.client_calls import ClientCalls
from langgame.v1 import application_pb2

Handle = TypeVar("Handle")
View = TypeVar("View")
Erased = TypeVar("Erased")


class ApplicationCalls(Generic[Handle, View, Erased]):
    """Many users of one set of actions. `view` is the application as the last change left it.

    `token` opens this application and its users, and nothing else. Keep it on your server.
    """

    def __init__(
        self, client: ClientCalls[Any, Any], defined: application_pb2.DefineApplicationResponse
    ) -> None:
        self._client = client
        self.name = defined.application.name
        self._note(defined)

    @checking_text
    def open(self, key: str | int, actions: Actions = (), *, token_seconds: int = 0) -> Handle:
        """Open the game of the user with that key, who is new or not.

        Any `actions` replace the further actions that this user alone has. The game's `token` opens only that
        user, for `token_seconds` or else a day, so a browser may have it.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     home = client.application("home", ["lamp on", "lamp off"])
        ...     home.open("user 42", ["call Oma"]).say("oma").candidates[0].action
        'call Oma'
        """
        request = application_pb2.OpenUserRequest(
            application=self.name, key=str(key), actions=action_messages(actions), token_seconds=token_seconds
        )

        def game_in(opened: application_pb2.OpenUserResponse) -> Any:
            return self._client.game_of(opened.game, opened.token, credential=self.token)

        handle: Handle = self._call(request, game_in)
        return handle

    @checking_text
    def erase(self, key: str | int) -> Erased:
        """Erase a user. It returns the erasure, whose `done` says if the files are clean yet, or else None.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     home = client.application("home", ["lamp on", "lamp off"])
        ...     game = home.open("user 42")
        ...     home.erase("user 42").done, home.erase("user 42")
        (True, None)
        """
        request = application_pb2.EraseUserRequest(application=self.name, key=str(key))
        erased: Erased = self._call(
            request, lambda reply: reply.erasure if reply.HasField("erasure") else None
        )
        return erased

    @checking_text
    def change_actions(self, add: Actions = (), remove: Iterable[Named] = ()) -> View:
        """Add and remove actions for every user.

        >>> from langgame.embedded import in_memory
        >>> with in_memory() as client:
        ...     home = client.application("home", ["lamp on", "lamp off"])
        ...     home.change_actions(add=["fan on"]).actions
        3
        """
        request = application_pb2.DefineApplicationRequest(
            name=self.name,
            add=action_messages(add),
            remove=action_names(remove),
            command_id=new_command_id(),
        )
        view: View = self._call(request, self._note)
        return view

    def _call(self, request: Any, then: Callable[[Any], Any]) -> Any:
        return self._client.manage(request, self.token, then)

    def _note(self, defined: application_pb2.DefineApplicationResponse) -> application_pb2.Application:
        self.token = defined.token
        self.view = defined.application
        return self.view
