"""What the token of an application, and that of one of its users, may do."""

import time

from google.protobuf.message import Message

from langgame.errors import DeniedError, InputError, UnauthenticatedError
from langgame.game.progress import Progress
from langgame.history.application import ApplicationHistory
from langgame.log.streams import fingerprint_of
from langgame.protocol import limits
from langgame.rpc import signed_tokens, tokens
from langgame.rpc.rates import Rate
from langgame.v1 import game_pb2

_LOOKING = (game_pb2.GetRequest, game_pb2.RankRequest)
_PLAYING = (
    game_pb2.SayRequest,
    game_pb2.ChooseRequest,
    game_pb2.RejectRequest,
    game_pb2.ForgetRequest,
    game_pb2.UndoRequest,
)


class Access:
    """Issues those tokens, and checks them."""

    def __init__(self, admin_token: str) -> None:
        self._admin_token = admin_token
        self._looks = _rate(limits.USER_LOOKS_A_SECOND, "calls of Get and Rank")
        self._moves = _rate(limits.USER_MOVES_A_SECOND, "changes")

    def application_token(self, application: ApplicationHistory) -> str:
        generation = application.defined.token_generation
        return signed_tokens.application_token(
            self._admin_token, name=application.name, generation=generation
        )

    def user_token(self, application: ApplicationHistory, game: Progress, *, expiry: int) -> str:
        return signed_tokens.user_token(
            self._admin_token,
            name=application.name,
            generation=application.defined.token_generation,
            game=game.id,
            fingerprint=fingerprint_of(game.first),
            expiry=expiry,
        )

    def is_admin(self, token: str) -> bool:
        return tokens.matches(token, self._admin_token)

    def check_owner(self, application: ApplicationHistory, token: str) -> None:
        """Refuse any token but the application's own and the admin's."""
        if not (self.is_admin(token) or self._is_own(application, token)):
            raise DeniedError(f"this call needs the token of the application {application.name!r}")

    def check_play(
        self, application: ApplicationHistory, game: Progress, token: str, request: Message
    ) -> None:
        """Refuse a call on a user's game, unless it has the application's token, or is one for the user's."""
        if self._is_own(application, token):
            return
        expiry = signed_tokens.expiry_of(token)
        if expiry is None or not tokens.matches(token, self.user_token(application, game, expiry=expiry)):
            raise DeniedError(f"the token doesn't open game {game.id}")
        if time.time() >= expiry:
            raise UnauthenticatedError("the user's token has expired: open the user again for a new one")
        if not isinstance(request, _LOOKING + _PLAYING):
            call = type(request).__name__.removesuffix("Request")
            raise DeniedError(f"a user's token doesn't allow {call}: use the application's")
        (self._looks if isinstance(request, _LOOKING) else self._moves).take(game.id)
        if request.ByteSize() > limits.USER_REQUEST_BYTES:
            raise InputError(f"with a user's token, a call has at most {limits.USER_REQUEST_BYTES:,} bytes")
        if max(getattr(request, "limit", 0), getattr(request, "rank", 0) + 1) > limits.USER_CANDIDATES:
            raise InputError(f"with a user's token, a list has at most {limits.USER_CANDIDATES} candidates")

    def _is_own(self, application: ApplicationHistory, token: str) -> bool:
        return application.number > 0 and tokens.matches(token, self.application_token(application))


def check_page(application: ApplicationHistory | None, origin: str | None) -> None:
    """Refuse another site's page, unless the application that the token is from lists its origin."""
    if origin is not None and not (application and origin in application.defined.origins):
        raise DeniedError("the token's application doesn't list this page's origin")


def _rate(per_second: int, what: str) -> Rate:
    return Rate(per_second, f"a user's token allows {per_second} {what} a second")
