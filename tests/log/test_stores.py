"""One contract for both back ends."""

import asyncio

import pytest

from langgame.errors import ConflictError, InputError
from langgame.log.location import open_log
from langgame.log.store import PAGE, StoredCounts
from langgame.log.streams import stamped
from langgame.v1.events_pb2 import Event, UtteranceReceived


def said(stream, after, *texts):
    return stamped(stream, after, [Event(utterance_received=UtteranceReceived(utterance=t)) for t in texts])


async def fed(log, cursor=""):
    events = []
    while True:
        page, following = await log.feed(cursor)
        if following == cursor:
            return events, cursor
        events, cursor = events + page, following


async def test_events_come_back_as_they_were_appended_even_after_reopening(log, place):
    events = said("game/a", 0, "ένα", "\x00", "三")
    await log.append(events[:2])
    await log.append(events[2:])
    async with open_log(place) as again:
        assert await again.read("game/a") == events
        assert await again.read("game/a", 2) == events[2:]
        assert await again.read("game/b") == []


@pytest.mark.parametrize("after", [0, 2])
async def test_an_append_anywhere_but_the_end_adds_nothing(log, after):
    await log.append(said("game/a", 0, "one"))
    with pytest.raises(ConflictError):
        await log.append(said("game/a", after, "two", "three"))
    assert len(await log.read("game/a")) == len((await fed(log))[0]) == 1


async def test_of_racing_writers_exactly_one_wins(log, place):
    async with open_log(place) as other:
        appends = [writer.append(said("game/a", 0, "x", "y")) for writer in (log, other) * 5]
        results = await asyncio.gather(*appends, return_exceptions=True)
    assert results.count(None) == 1
    assert sum(isinstance(result, ConflictError) for result in results) == 9


async def test_long_streams_and_many_streams_come_whole(log):
    await log.append(said("study/long", 0, *["x"] * (2 * PAGE)))
    names = [f"game/{at}" for at in range(PAGE + 5)]
    await asyncio.gather(*[log.append(said(name, 0, "x")) for name in names])
    assert len(await log.read("study/long")) == 2 * PAGE
    assert sorted([name async for name in log.streams("game/")]) == sorted(names)
    assert len((await fed(log))[0]) == 3 * PAGE + 5


async def test_the_feed_gives_each_event_once_and_each_stream_in_order(log):
    seen, cursor = [], ""
    for after in range(0, 6, 2):
        for name in "abc":
            await log.append(said(f"game/{name}", after, "x", "y"))
        events, cursor = await fed(log, cursor)
        seen += events
    for name in "abc":
        assert [event.number for event in seen if event.stream == f"game/{name}"] == [1, 2, 3, 4, 5, 6]
    with pytest.raises(InputError, match="no cursor"):
        await log.feed("yesterday")


async def test_counts_are_never_replaced_by_those_of_an_earlier_event(counts):
    later, undone = StoredCounts("i", 9, 8, 3, b"\x00later"), StoredCounts("i", 10, 4, 2, b"")
    for put, kept in ((later, later), (StoredCounts("i", 5, 4, 2, b"old"), later), (undone, undone)):
        await counts.put({"a": put})
        assert await counts.get("a") == kept
    await counts.put({"a": (other := StoredCounts("another game", 2, 2, 1, b"new"))})
    assert await counts.get("a") == other
