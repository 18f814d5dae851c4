"""The rules of an application: from a request to the events that follow. There is no I/O here."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from langgame.errors import InputError, NotFoundError
from langgame.game.own_actions import changing
from langgame.game.progress import Progress
from langgame.history.actions import actions_from
from langgame.history.application import ApplicationHistory
from langgame.learning.table import DEFAULT_LEARNER, set_up
from langgame.protocol import limits
from langgame.protocol.origins import origin_of
from langgame.v1.application_pb2 import DefineApplicationRequest
from langgame.v1.events_pb2 import ActionsChanged, ApplicationDefined, Event
from langgame.worlds.changes import Change


def define(application: ApplicationHistory, request: DefineApplicationRequest) -> list[Event]:
    """The one event that brings an application to what the request gives, or none if it is there."""
    if len(request.command_id) > limits.NAME_CHARS:
        raise InputError(f"the command_id is longer than {limits.NAME_CHARS} characters")
    if request.command_id in application.commands:
        return []
    if not (application.number or request.actions or request.add):
        raise NotFoundError(f"there is no application {application.name!r}: to create it, give its actions")
    defined = _settings(application.defined, request)
    for event in changing(application.world, _change(application, request)):
        defined.change.CopyFrom(event.actions_changed)
    if defined == application.defined:
        return []
    return [Event(application_defined=defined, command_id=request.command_id)]


def follow(game: Progress, application: ApplicationHistory) -> list[Event]:
    """The events that give a user the application's actions as they are now.

    Further actions of the user's own give way to new ones of the same name or tree.
    """
    number = application.changed_at
    following = Event(actions_changed=ActionsChanged(application_event=number))
    if not game.further_actions:
        return [following]
    change = application.change_between(game.followed, number)
    names = {action.name for action in change.added}
    trees = {action.tree.text for action in change.added}
    own = game.further_actions
    displaced = tuple(name for name, action in own.items() if name in names or action.tree.text in trees)
    try:
        game.world.changed(Change(removed=displaced)).changed(change).check()
    except InputError:  # together they pass a limit, or a typed action would share its outcome
        displaced = tuple(own)
    return [*changing(game.world, Change(removed=displaced)), following]


def _change(application: ApplicationHistory, request: DefineApplicationRequest) -> Change:
    world = application.world
    if request.actions and (request.add or request.remove):
        raise InputError("a call that gives the whole set of actions can't also add to it or remove from it")
    if request.actions:
        return world.replacement(actions_from(request.actions))
    change = Change(actions_from(request.add), tuple(request.remove))
    if change.removed and not world.changed(change).actions.trees:
        raise InputError("an application keeps at least one action")
    return change


def _settings(old: ApplicationDefined, request: DefineApplicationRequest) -> ApplicationDefined:
    learner = request.learner or old.learner or DEFAULT_LEARNER
    parameters = request.parameters or (old.parameters if learner == old.learner else {})
    set_up(learner, parameters, None)  # refuses an unknown learner or parameter
    return ApplicationDefined(
        learner=learner,
        parameters=parameters,
        shared=request.shared if request.HasField("shared") else old.shared,
        origins=_origins(request.allowed.origins) if request.HasField("allowed") else old.origins,
        token_generation=old.token_generation + request.new_token,
    )


def _origins(given: Iterable[str]) -> list[str]:
    origins = sorted(set(map(_origin, given)))
    if len(origins) > limits.ORIGINS:
        raise InputError(f"the application has {len(origins):,} origins; the limit is {limits.ORIGINS}")
    return origins


def _origin(text: str) -> str:
    """An origin as a browser spells it. A path or a wildcard is refused."""
    refusal = InputError(
        f"{text[:80]!r} is no origin: give a scheme and a host, as in https://app.example.com"
    )
    try:
        parts = urlsplit(text.strip())
        origin = origin_of(parts)
    except ValueError:
        raise refusal from None
    has_more = parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc
    if not parts.scheme or has_more or set(origin) & set("* ,") or len(text) > limits.NAME_CHARS:
        raise refusal
    return origin
