"""The studies that a game service knows, and the previews of them."""

import logging
from collections.abc import Mapping
from contextlib import suppress

from langgame.errors import DamagedError, NotFoundError
from langgame.game.games import Games
from langgame.game.studies.changes import changes_in
from langgame.game.studies.enrolment import Enrolment
from langgame.protocol import limits
from langgame.v1.study_events_pb2 import Study


class Register:
    """Each study's enrolment. That of a preview is in the log that is kept only in memory."""

    def __init__(self, games: Games, running: Mapping[str, Study]) -> None:
        """Only the `running` studies take new participants. Those of any other in the log may finish."""
        self.running = running
        self._games = games
        self._enrolments: dict[str, Enrolment] = {}
        self._previews: dict[str, Enrolment] = {}

    async def define(self) -> None:
        """Log each running study's file if it is new or changed, and say what has changed."""
        for name, study in self.running.items():
            enrolment = self._enrolments.setdefault(name, Enrolment(name, self._games.log))
            with suppress(DamagedError):  # the log has named it, and only this study's calls will fail
                if await enrolment.define(study) and enrolment.versions[-1].previous:
                    logging.getLogger(__name__).warning("%s", changes_in(enrolment.versions[-1]))

    async def enrolment(self, name: str) -> Enrolment:
        """The study as it now stands."""
        enrolment = self._enrolments.get(name) or Enrolment(name[: limits.NAME_CHARS], self._games.log)
        await enrolment.refresh()
        if not enrolment.study.name:
            raise NotFoundError(f"there is no study {name[:80]!r}")
        return self._enrolments.setdefault(name, enrolment)

    async def preview(self, name: str) -> Enrolment:
        """A study like that one, whose participants are all previews."""
        real = await self.enrolment(name)
        preview = self._previews.setdefault(name, Enrolment(name, self._games.preview_log))
        await preview.define(real.study)
        return preview
