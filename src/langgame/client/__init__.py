"""The Python client: `Client` for synchronous code and `AsyncClient` for asyncio.

`langgame.embedded` gives the same clients with no server, as here:

>>> from langgame.embedded import in_memory
>>> with in_memory() as client:
...     game = client.start(["lamp on", "lamp off"])
...     offer = game.say("hell")
...     view = game.choose("lamp on")
...     game.say("hell").candidates[0].action
'lamp on'
"""

from langgame.client.actions import action
from langgame.client.asynchronous import AsyncApplication, AsyncClient, AsyncGame
from langgame.client.calls import DEFAULT_ADDRESS
from langgame.client.offers import Candidate, Offer
from langgame.client.synchronous import Application, Client, Game
from langgame.protocol.slots import Duration, Number, Text
from langgame.protocol.tree import Tree, intent

__all__ = [
    "DEFAULT_ADDRESS",
    "Application",
    "AsyncApplication",
    "AsyncClient",
    "AsyncGame",
    "Candidate",
    "Client",
    "Duration",
    "Game",
    "Number",
    "Offer",
    "Text",
    "Tree",
    "action",
    "intent",
]
