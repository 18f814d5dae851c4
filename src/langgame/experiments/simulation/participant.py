"""A simulated player who takes part in a study, through its questionnaires and blocks."""

from collections import defaultdict
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, NamedTuple

import grpc

from langgame.client import AsyncClient
from langgame.errors import ExistsError
from langgame.experiments.simulation.live import play_game
from langgame.experiments.simulation.player import Player
from langgame.game.studies.file import read_study
from langgame.history.design import CHOICE, SCALE, TEXT
from langgame.protocol.channels import async_channel, metadata
from langgame.protocol.status import error_of
from langgame.rpc.tokens import new_token
from langgame.v1.study_events_pb2 import Answer, Question
from langgame.v1.study_pb2 import BriefRequest, JoinRequest, SubmitRequest
from langgame.v1.study_pb2_grpc import StudyServiceStub

if TYPE_CHECKING:
    from langgame.v1.study_pb2_grpc import StudyServiceAsyncStub

_FREE_TEXT = "simulated"


class Pilot(NamedTuple):
    """A study to take part in."""

    study: str
    right_answers: dict[str, dict[str, Answer]]  # to its checks, by condition and question


def pilot_of(study: str) -> Pilot:
    """`study` is a name or a study file. Only a file tells the right answers, which a server never sends."""
    if not study.lower().endswith(".toml"):
        return Pilot(study, {})
    defined = read_study(Path(study))
    everyone = [condition.name for condition in defined.conditions]
    right_answers: dict[str, dict[str, Answer]] = defaultdict(dict)
    for questionnaire in defined.questionnaires:
        checks = {one.name: one.correct[0] for one in questionnaire.questions if one.correct}
        for condition in questionnaire.conditions or everyone:
            right_answers[condition] |= checks
    return Pilot(defined.name, right_answers)


async def take_part(
    client: AsyncClient, address: str, player: Player, pilot: Pilot, *, turns: int | None = None
) -> int:
    """Go through the study to its end, or leave after that many turns. Return how many were played."""
    async with async_channel(address) as channel:
        try:
            return await _take_part(client, StudyServiceStub(channel), player, pilot, turns)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.ALREADY_EXISTS:
                raise ExistsError(
                    f"{player.name} has joined {pilot.study} already; choose another seed"
                ) from None
            raise error_of(error, address) from None


async def _take_part(
    client: AsyncClient, service: "StudyServiceAsyncStub", player: Player, pilot: Pilot, turns: int | None
) -> int:
    token = new_token()
    access = metadata(token)
    random = Random(f"answers of {player.name}")
    joining = JoinRequest(study=pilot.study, participant=player.name, consent=True, simulated=True)
    joined = await service.Join(joining, metadata=access, timeout=client.timeout)
    played = 0
    while True:
        brief = await service.Brief(
            BriefRequest(game_id=joined.game_id), metadata=access, timeout=client.timeout
        )
        if brief.HasField("completion") or played == turns:
            return played
        game = await client.resume(brief.game_id, token)
        if brief.HasField("form"):
            known = pilot.right_answers.get(game.view.condition, {})
            answers = [
                _answer(question, known.get(question.name), random) for question in brief.form.questions
            ]
            submitting = SubmitRequest(game_id=joined.game_id, step=brief.form.step, answers=answers)
            await service.Submit(submitting, metadata=access, timeout=client.timeout)
        else:
            played += (await play_game(game, player, turns and turns - played)).turns


def _answer(question: Question, right: Answer | None, random: Random) -> Answer:
    """The right answer if it is known, or else any that the question allows."""
    answer = Answer(question=question.name)
    if right is not None:
        answer.MergeFrom(right)
    elif question.kind == CHOICE:
        answer.option = random.randrange(len(question.options))
    elif question.kind == TEXT:
        answer.text = _FREE_TEXT
    elif question.kind == SCALE:
        answer.number = random.randint(int(question.min), int(question.max))
    else:
        answer.number = question.min if question.HasField("min") else question.max
    return answer
