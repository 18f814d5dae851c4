"""StudyService over gRPC."""

from collections.abc import Awaitable, Callable
from typing import Any

from langgame.game.studies.admission import Studies
from langgame.rpc import tokens
from langgame.rpc.status import statuses
from langgame.v1 import study_pb2_grpc


def _unary(answer: Callable[[Studies, Any, str], Awaitable[Any]]) -> Any:
    async def method(self: "StudyApi", request: Any, context: Any) -> Any:
        async with statuses(context):
            return await answer(self.studies, request, tokens.present(tokens.bearer(context)))

    return method


class StudyApi(study_pb2_grpc.StudyServiceServicer):
    def __init__(self, studies: Studies) -> None:
        self.studies = studies

    Invite = _unary(Studies.invite)
    Join = _unary(Studies.join)
    Brief = _unary(Studies.brief)
