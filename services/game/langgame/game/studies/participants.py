"""A researcher's calls on a study's participants: listing and excluding them."""

import time
from contextlib import suppress

from langgame.errors import DamagedError, InputError, NotFoundError
from langgame.game.studies.enrolment import Enrolment
from langgame.game.studies.register import Register
from langgame.game.studies.running import preview_key
from langgame.history.participant_messages import described
from langgame.history.participants import participant_of
from langgame.history.study import Assignment
from langgame.protocol import limits
from langgame.v1.participants_pb2 import (
    ExcludeRequest,
    ExcludeResponse,
    Exclusion,
    ListParticipantsRequest,
    ListParticipantsResponse,
)
from langgame.v1.study_events_pb2 import ExclusionLifted, ParticipantExcluded, StudyEvent


class Participants:
    def __init__(self, register: Register, admin_token: str) -> None:
        self._register = register
        self.admin_token = admin_token

    async def listed(self, request: ListParticipantsRequest) -> ListParticipantsResponse:
        enrolment = await self._register.enrolment(request.study)
        assignments = list(enrolment.assignments.values())
        response = ListParticipantsResponse(
            total=len(assignments),
            version=len(enrolment.versions),
            preview_key=preview_key(request.study, self.admin_token),
            conditions=enrolment.versions[-1].conditions,
        )
        size = min(request.limit or limits.USUAL_PAGE, limits.LARGEST_PAGE)
        for assignment in assignments[request.offset : request.offset + size]:
            with suppress(DamagedError):  # the log has named it, and the overview shows that
                if blocks := await enrolment.blocks_of(assignment):
                    response.participants.append(
                        described(participant_of(assignment, blocks, now=time.time()))
                    )
        return response

    async def exclude(self, request: ExcludeRequest) -> ExcludeResponse:
        count = len(request.exclusions)
        if count > limits.EXCLUSIONS:
            raise InputError(f"the call has {count:,} exclusions; the limit is {limits.EXCLUSIONS:,}")
        enrolment = await self._register.enrolment(request.study)

        def decide() -> list[StudyEvent]:
            reasons = {_named(enrolment, one).number: _reason(one) for one in request.exclusions}
            return [
                _exclusion_event(number, reason)
                for number, reason in reasons.items()
                if reason != enrolment.assignments[number].exclusion
            ]

        return ExcludeResponse(changed=await enrolment.record(decide))


def _who(exclusion: Exclusion) -> str:
    return f"number {exclusion.number}" if exclusion.HasField("number") else repr(exclusion.participant[:80])


def _named(enrolment: Enrolment, exclusion: Exclusion) -> Assignment:
    if exclusion.HasField("number"):
        found = enrolment.assignments.get(exclusion.number)
    else:
        found = enrolment.by_game.get(enrolment.game_of(exclusion.participant.strip()))
    if found is None:
        raise NotFoundError(f"the study has no participant {_who(exclusion)}, so nothing was recorded")
    return found


def _reason(exclusion: Exclusion) -> str | None:
    """None if the exclusion is taken back."""
    if exclusion.lift:
        return None
    reason = " ".join(exclusion.reason.split())
    if not 0 < len(reason) <= limits.NAME_CHARS:
        raise InputError(f"excluding {_who(exclusion)} needs a reason of 1 to {limits.NAME_CHARS} characters")
    return reason


def _exclusion_event(number: int, reason: str | None) -> StudyEvent:
    if reason is None:
        return StudyEvent(exclusion_lifted=ExclusionLifted(assignment=number))
    return StudyEvent(participant_excluded=ParticipantExcluded(assignment=number, reason=reason))
