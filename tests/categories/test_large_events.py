"""The players' model reads the log a few megabytes at a time, however large the games' events are."""

from langgame.categories.service.catalogue import Catalogue
from langgame.log.location import open_log
from langgame.log.store import PAGE_BYTES
from langgame.log.streams import GAME, stamped
from langgame.v1.events_pb2 import Event, GameStarted, UtteranceReceived
from tests.categories.test_projections import LINES, offline, state

TURNS = 10
LONG_LIST = ["x" * 200] * (PAGE_BYTES // 400)  # just over half a page


async def test_large_events_are_read_in_small_pages_and_all_learned(place, tmp_path, monkeypatch):
    stream = GAME + "large"
    async with open_log(place) as log:
        await log.append(stamped(stream, 0, [Event(game_started=GameStarted())]))
        for after, line in enumerate(LINES[:TURNS], 1):
            said = UtteranceReceived(utterance=line, allowed=LONG_LIST)
            await log.append(stamped(stream, after, [Event(utterance_received=said)]))
        assert [len(page) async for page in log.pages(stream, 1)] == [2] * (TURNS // 2)
        events, _ = await log.feed()
        assert len(events) == 3

        read_whole = []
        read = log.read

        async def noting(name, after=0):
            read_whole.append(name)
            return await read(name, after)

        monkeypatch.setattr(log, "read", noting)
        assert await state(Catalogue(log, tmp_path)) == offline(LINES[:TURNS])
        assert await state(Catalogue(log, tmp_path)) == offline(LINES[:TURNS])
        assert stream not in read_whole
