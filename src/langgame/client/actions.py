"""The ways in which a client may give or name its own actions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from langgame.client.calls import checking_text
from langgame.errors import InputError
from langgame.protocol.tree import Tree
from langgame.protocol.tree_messages import tree_from, tree_message
from langgame.v1 import world_pb2

Named: TypeAlias = str | Tree | world_pb2.Action
"""One of your own actions, or its name."""
Actions: TypeAlias = Iterable[Named] | Mapping[str, Tree | str]
"""A mapping gives each action a name. Otherwise a tree's name is its text, and a string is its own label."""


@checking_text
def action(tree: Tree, name: str = "", outcome: str = "") -> world_pb2.Action:
    """Make an action with a name of your own, or with an outcome that it shares with others.

    >>> action(Tree("mute"), outcome="silence").outcome
    'silence'
    """
    if not isinstance(tree, Tree):
        place = f"the action {name!r}" if name else "an action"
        raise InputError(f"{place} is a {type(tree).__name__}; give a string, a Tree or intent(name, slots)")
    return world_pb2.Action(tree=tree_message(tree), name=name, outcome=outcome)


def action_messages(actions: Actions) -> list[world_pb2.Action]:
    if isinstance(actions, Mapping):
        return [
            action(_bare(tree) if isinstance(tree, str) else tree, name) for name, tree in actions.items()
        ]
    return [_action(named) for named in _several(actions)]


def _bare(symbol: str) -> Tree:
    """A bare string is its own label."""
    return Tree(symbol, label=symbol)


def _action(named: Named) -> world_pb2.Action:
    if isinstance(named, str):
        return action(_bare(named), name=named)
    return named if isinstance(named, world_pb2.Action) else action(named)


def action_name(named: Named) -> str:
    if isinstance(named, world_pb2.Action):
        return named.name or tree_from(named).text
    return named if isinstance(named, str) else named.text


def _several(named: Named | Iterable[Named]) -> Iterable[Named]:
    """Take a lone action as a list of one, so that a string isn't read letter by letter."""
    return [named] if isinstance(named, str | Tree | world_pb2.Action) else named


def action_names(named: Iterable[Named]) -> list[str]:
    return [action_name(one) for one in _several(named)]
