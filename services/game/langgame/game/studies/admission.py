"""Inviting and admitting a study's participants."""

import secrets
import time
from collections.abc import Mapping

from langgame.errors import DeniedError, ExistsError, InputError, StateError
from langgame.game.games import Games
from langgame.game.progress import Progress
from langgame.game.studies.blocks import seat_of, start_of
from langgame.game.studies.register import Register
from langgame.game.studies.running import preview_key
from langgame.history.design import best_language, languages_of, limit_seconds, translated
from langgame.history.study import Assignment
from langgame.log.streams import PREVIEW, game_id
from langgame.protocol import limits
from langgame.rpc import tokens
from langgame.v1.events_pb2 import GameStarted
from langgame.v1.study_pb2 import InviteRequest, InviteResponse, JoinRequest, JoinResponse

_MOST_LANGUAGES = 32  # of a reader's that are looked at


class Admission:
    def __init__(self, games: Games, register: Register) -> None:
        self._games = games
        self._register = register

    async def invite(self, request: InviteRequest, token: str) -> InviteResponse:
        enrolment = await self._register.enrolment(request.study)
        is_open = request.study in self._register.running
        if is_open and not enrolment.vacancies():
            await enrolment.review(time.time())
        language = best_language(enrolment.study, request.languages[:_MOST_LANGUAGES])
        study = translated(enrolment.study, language)
        return InviteResponse(
            title=study.title,
            consent=study.consent,
            id_parameters=study.id_parameters,
            open=is_open,
            full=not enrolment.vacancies(),
            language=language,
            languages=languages_of(study),
            strings=study.strings,
            time_limit_minutes=study.time_limit_minutes,
        )

    async def join(self, request: JoinRequest, token: str) -> JoinResponse:
        """The study's stream is written first. If the game's doesn't follow, the next try starts it."""
        token_hash = tokens.hash_of(tokens.check_token(token))
        _check(request)
        if request.preview:
            assignment = await self._admit_preview(
                request, PREVIEW + game_id(f"{request.study} {token_hash}")
            )
            game = await self._start(request, assignment, token_hash)
        else:
            game = await self._first_game(request, token_hash)
        if token_hash not in game.token_hashes:
            raise ExistsError(
                "this id has joined already: go on in the browser where it did, "
                "or ask the researcher for a link to resume"
            )
        return JoinResponse(game_id=game.id)

    async def _first_game(self, request: JoinRequest, token_hash: str) -> Progress:
        enrolment = await self._register.enrolment(request.study)
        name = enrolment.game_of(_participant(request))
        async with self._games.holding(name) as held:
            await held.refresh()
            if held.exists:
                return held.progress
        if request.study not in self._register.running:
            raise StateError("this study takes no more participants")
        self._games.count_start()
        await enrolment.review(time.time())
        assignment = await enrolment.admit(name, simulated=request.simulated)
        return await self._start(request, assignment, token_hash)

    async def _admit_preview(self, request: JoinRequest, name: str) -> Assignment:
        if not tokens.matches(request.preview, preview_key(request.study, self._games.admin_token)):
            raise DeniedError("this isn't the study's preview key")
        enrolment = await self._register.preview(request.study)
        conditions = enrolment.versions[-1].conditions
        if request.condition and request.condition not in conditions:
            raise InputError(f"the study has no condition {request.condition[:80]!r}")
        self._games.count_start()
        return await enrolment.admit(name, condition=request.condition or secrets.choice(conditions))

    async def _start(self, request: JoinRequest, assignment: Assignment, token_hash: str) -> Progress:
        study = assignment.version.study
        language = best_language(study, [request.language])
        seat = seat_of(assignment, 1, language=language, seconds_allowed=limit_seconds(study))
        seat.link.update(request.link)
        start = start_of(assignment.plans()[0], player=_participant(request), simulated=request.simulated)
        part = GameStarted(study=study.name, condition=assignment.condition, seat=seat)
        game, _ = await self._games.open(assignment.game_id, start, token_hash, placing=part)
        return game


def _participant(request: JoinRequest) -> str:
    return request.participant.strip() or (PREVIEW if request.preview else "")


def _check(request: JoinRequest) -> None:
    participant = _participant(request)
    if not (0 < len(participant) <= limits.NAME_CHARS and participant.isprintable()):
        raise InputError(f"the participant's id must have 1 to {limits.NAME_CHARS} printable characters")
    if not request.consent:
        raise InputError("a participant must consent before they join")
    if request.condition and not request.preview:
        raise DeniedError("only a preview may choose its condition")
    _check_link(request.link)


def _check_link(link: Mapping[str, str]) -> None:
    if len(link) > limits.LINK_PARAMETERS:
        raise InputError(f"the link has {len(link):,} parameters; the limit is {limits.LINK_PARAMETERS}")
    for name, value in link.items():
        if max(len(name), len(value)) > limits.NAME_CHARS:
            raise InputError(
                f"the link's parameter {name[:80]!r} is longer than {limits.NAME_CHARS} characters"
            )
