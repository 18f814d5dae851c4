"""The `langgame erase` command."""

from typing import Annotated

import typer

from langgame.cli.arguments import DEFAULT_DATA, Data, Redis
from langgame.cli.terminal import tell
from langgame.errors import InputError


def erase(
    who: Annotated[
        str, typer.Argument(metavar="ID", help="A participant's id, a player's name, or a game's id or key.")
    ],
    study: Annotated[str | None, typer.Option(metavar="NAME", help="Look only in this study.")] = None,
    every: Annotated[bool, typer.Option("--all", help="If several games match, erase them all.")] = False,
    data: Data = DEFAULT_DATA,
    redis: Redis = None,
) -> None:
    """Erase a participant's game for good, with all that was derived from it. The server may be running.

    Example: langgame erase 5f3a9c --study shrdlurn
    """
    import asyncio

    from langgame.log import erasure
    from langgame.log.place import open_counts, open_log

    async def run() -> None:
        async with open_log(redis or data, create=False) as log, open_counts(redis or data) as counts:
            games = await erasure.find(log, who, study)
            if len(games) > 1 and not every:
                some = ", ".join(f"{game} in {name or 'no study'}" for game, name in list(games.items())[:5])
                raise InputError(f"{len(games):,} games match ({some}): give --study, a game's id or --all")
            for game in games:
                await erasure.erase(log, counts, game)
                erasure.drop_snapshots(data)
                tell(f"Erased game {game}: its events, its counts and its words in the categories.")

    asyncio.run(run())
    tell("Earlier exports, backups and fitted weights are untouched.")
