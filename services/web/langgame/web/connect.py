"""Unary calls by the Connect protocol: https://connectrpc.com/docs/protocol."""

import re
from collections.abc import Awaitable
from http import HTTPStatus

import grpc
from grpc import StatusCode
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from langgame.errors import InputError, LanggameError
from langgame.protocol.status import CODES
from langgame.rpc.signed_tokens import application_of
from langgame.web.backend import CALL_SECONDS, backend_of, fault_of, token_of
from langgame.web.guard import other_origin
from langgame.web.messages import as_json, body_of, from_binary, from_json
from langgame.web.methods import METHODS, PREFIX
from langgame.web.origins import check_origin, preflight, shared_with

_RANK = PREFIX + "GameService/Rank"
_JSON = "application/json"
_BINARY = "application/proto"
_TIMEOUT = re.compile(r"[0-9]{1,10}")
_LONGEST_SECONDS = 600

# The protocol's table. Any other code has the status 500.
_STATUSES = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.FAILED_PRECONDITION: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.ALREADY_EXISTS: 409,
    StatusCode.ABORTED: 409,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNIMPLEMENTED: 501,
    StatusCode.UNAVAILABLE: 503,
    StatusCode.DEADLINE_EXCEEDED: 504,
}


async def endpoint(request: Request) -> Response:
    """Answer any call. A refusal is JSON, whatever the request's format."""
    origin = other_origin(request)
    return await _or_refusal(_answer(request) if origin is None else _answer_other_site(request, origin))


async def _answer_other_site(request: Request, origin: str) -> Response:
    backend = backend_of(request)
    if request.method == "OPTIONS":
        return await preflight(backend, origin)
    token = token_of(request)
    if request.scope["path"] == _RANK and application_of(token):
        # The game service checks this call's origin itself, which saves each keystroke a second call.
        response = await _or_refusal(_answer(request))
        if response.status_code != HTTPStatus.OK:
            await check_origin(backend, origin, token=token)
    else:
        await check_origin(backend, origin, token=token)
        response = await _or_refusal(_answer(request))
    return shared_with(origin, response)


async def _or_refusal(answer: Awaitable[Response]) -> Response:
    try:
        return await answer
    except grpc.RpcError as error:
        if error.code() == StatusCode.DEADLINE_EXCEEDED:
            return _refusal(StatusCode.DEADLINE_EXCEEDED, "the server didn't answer in time")
        fault = fault_of(error)
    except LanggameError as error:
        fault = error
    return _refusal(CODES.get(type(fault), StatusCode.INTERNAL), str(fault))


def _unsupported(request: Request) -> Response | None:
    """Return the refusal of a request that is no call of ours, or is in a format that we don't read."""
    if request.scope["path"] not in METHODS:
        return _refusal(StatusCode.UNIMPLEMENTED, "there is no such call; streams need gRPC", status=404)
    if request.method != "POST":
        return Response(status_code=405, headers={"allow": "POST"})
    if _format_of(request) not in (_JSON, _BINARY):
        refusal = _refusal(StatusCode.INVALID_ARGUMENT, f"send the header Content-Type: {_JSON}", status=415)
        refusal.headers["accept-post"] = f"{_JSON}, {_BINARY}"
        return refusal
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        return _refusal(StatusCode.UNIMPLEMENTED, "the only supported Content-Encoding is identity")
    if request.headers.get("connect-protocol-version", "1") != "1":
        return _refusal(StatusCode.INVALID_ARGUMENT, "Connect-Protocol-Version must be 1")
    return None


async def _answer(request: Request) -> Response:
    if refusal := _unsupported(request):
        return refusal
    path = request.scope["path"]
    is_json = _format_of(request) == _JSON
    read = from_json if is_json else from_binary
    message = read(METHODS[path].input_type, await body_of(request))
    reply = await backend_of(request).pass_on(request, path, message, seconds=_seconds_for(request))
    return Response(as_json(reply) if is_json else reply.SerializeToString(), media_type=_format_of(request))


def _format_of(request: Request) -> str:
    media_type, _, _ = request.headers.get("content-type", "").partition(";")
    return media_type.strip().lower()


def _seconds_for(request: Request) -> float:
    milliseconds = request.headers.get("connect-timeout-ms")
    if milliseconds is None:
        return CALL_SECONDS
    if not _TIMEOUT.fullmatch(milliseconds):
        raise InputError("Connect-Timeout-Ms must be a whole number of at most 10 digits")
    return min(int(milliseconds) / 1000, _LONGEST_SECONDS)


def _refusal(code: StatusCode, message: str, *, status: int | None = None) -> Response:
    return JSONResponse({"code": code.name.lower(), "message": message}, status or _STATUSES.get(code, 500))
