"""A game's history, with what only the game service needs: its tokens, its commands and its size."""

from collections.abc import Mapping, Sequence

from langgame.game.tasks import task_count
from langgame.history.attendance import Attendance
from langgame.history.game import History
from langgame.history.records import Feedback, GameRecord, Said, Undone
from langgame.learning.phrases import phrase_of
from langgame.learning.turn import Turn
from langgame.log.streams import fingerprint_of
from langgame.protocol import limits
from langgame.v1.events_pb2 import ActionsChanged, Event, TokenGranted
from langgame.v1.game_pb2 import Game
from langgame.worlds.changes import Action, Change, text_bytes

# Bytes of memory, beside those of the texts.
_GAME_BYTES = 10_000
_TASK_BYTES = 300
_TURN_BYTES = 750
_ENTRY_BYTES = 130  # for a command's id or a token's hash
_VALUE_BYTES = 300
_ID_BYTES = 8  # for an allowed action

_MARK_CHARS = 8  # of the game's fingerprint, in the ids of its lists
_TEXT_SHARE = 0.25  # of the game's budget, for the texts of its latest turns


class Progress(History):
    """A game as the rules see it. In a long game the oldest turns lose their texts, which the log has."""

    def __init__(self, events: Sequence[Event], referred: Mapping[int, Change] | None = None) -> None:
        super().__init__(events[0], referred)
        self.first = events[0]
        self.attendance = Attendance(self.first)
        self.token_hashes = {self.started.token_hash}  # of the tokens that open the game
        self.commands: dict[str, int] = {}  # each command's hash by its id, to recognise a retry
        self.tasks = task_count(self.started)  # how many are scheduled; 0 if the game has no end
        self.letters = 0  # in all the utterances that had feedback
        self.textless_turns = 0  # how many of the first turns have lost their texts
        self.asking = ""  # the command id of the last utterance
        self.stored: set[str] = set()  # the hashes of the stored changes that it refers to
        self.followed = 0  # the last event of its application whose actions it has taken
        self.further_actions: dict[str, Action] = {}  # by name: a user's own, beside their application's
        self._phrases: list[int] = []  # a hash of each turn's phrase, which outlasts the turn's texts
        self._mark = fingerprint_of(self.first)[:_MARK_CHARS]
        self.last = events[0]  # without any actions that it adds
        self._text_bytes = 0
        self._other_bytes = _GAME_BYTES + self.started.ByteSize() + _TASK_BYTES * len(self.started.tasks)
        for event in events[1:]:
            self.apply(event)

    def apply(self, event: Event) -> GameRecord | None:
        last_turn = self.turns[-1] if self.turns else None
        record = super().apply(event)
        self.last = event
        if command := event.command_id:
            self.commands[command] = event.command_hash
            self._other_bytes += _ENTRY_BYTES + text_bytes(command)
        if isinstance(record, Said):
            self.asking = command
        elif isinstance(record, Feedback):
            self._count_in(self.turns[-1])
        elif isinstance(record, Undone) and last_turn:
            self._count_out(last_turn)
        elif isinstance(record, ActionsChanged):
            self.last = _without_actions(event)
            self._note_change(record)
        elif isinstance(record, TokenGranted):
            self.token_hashes.add(record.token_hash)
            self._other_bytes += _ENTRY_BYTES
        elif record is None and event.HasField("participant"):
            self.attendance.apply(event)
            self._other_bytes += _ENTRY_BYTES + event.ByteSize()
        return record

    @property
    def nbytes(self) -> int:
        """The memory that the game takes."""
        return self._other_bytes + self._text_bytes + self.world.nbytes

    @property
    def passed_after_task(self) -> int:
        return self.position.passed_after_task

    @property
    def finished(self) -> bool:
        return self.position.is_past(self.tasks)

    @property
    def has_undoable(self) -> bool:
        """What a study's game was taught from an earlier block is no turn of its own to undo."""
        return bool(self.position.turns if self.started.study else self.turns)

    @property
    def closed(self) -> bool:
        """A study's game ends with its tasks. Any other goes on as free play."""
        return bool(self.started.study) and self.finished

    @property
    def list_id(self) -> str:
        """The id of the list on offer, if there is one."""
        return f"{self._mark}-{self.number}"

    def feedback_on(self, utterance: str) -> list[int]:
        """The event numbers of the feedback on that phrase that is neither undone nor forgotten."""
        phrase = hash(phrase_of(utterance))
        turns = zip(self.turns, self._phrases, strict=True)
        return [turn.number for turn, said in turns if said == phrase and not turn.forgotten]

    def ends_with(self, event: Event) -> bool:
        """Whether this is the game's last event, and not that of a later game with the same id."""
        return _without_actions(event) == self.last

    def describe(self, game: Game) -> Game:
        """Fill in the message that clients see, except for its offer."""
        started = self.started
        game.id = self.id
        game.number = self.number
        game.player = started.player
        game.world = started.world
        game.learner = started.learner
        game.weights = self.weights
        game.study = started.study
        game.application = started.application
        game.condition = started.condition
        game.rules.CopyFrom(started.rules)
        game.tasks = self.tasks
        game.finished = self.finished
        game.can_undo = self.has_undoable and not (started.rules.no_undo or self.closed)

        now = self.position
        game.state = now.state
        game.turns = now.turns
        game.scrolls = now.scrolls
        game.completed = now.completed
        game.skipped = now.skipped
        if now.task:
            game.task.CopyFrom(now.task)
        if now.last_rank is not None:
            game.last_rank = now.last_rank
        return game

    def _note_change(self, message: ActionsChanged) -> None:
        if message.stored:
            self.stored.add(message.stored)
        if message.application_event:
            self.followed = message.application_event
        elif self.started.application:
            change = self.world.changes[-1]
            for name in change.removed:
                self.further_actions.pop(name, None)
            self.further_actions.update({action.name: action for action in change.added})

    def _count_in(self, turn: Turn) -> None:
        self._phrases.append(hash(phrase_of(turn.utterance)))
        self.letters += len(turn.utterance)
        self._other_bytes += _TURN_BYTES
        self._text_bytes += _text_bytes(turn)
        while self._text_bytes > _TEXT_SHARE * limits.GAME_BYTES:
            self._drop_oldest_texts()

    def _count_out(self, turn: Turn) -> None:
        self._phrases.pop()
        self._other_bytes -= _TURN_BYTES
        self._text_bytes -= _text_bytes(turn)
        self.textless_turns = min(self.textless_turns, len(self.turns))

    def _drop_oldest_texts(self) -> None:
        turn = self.turns[self.textless_turns]
        self._text_bytes -= _text_bytes(turn)
        self.turns[self.textless_turns] = turn._replace(
            state="", utterance="", outcome="", allowed=(), values=None, vector=b"", token_vectors=b""
        )
        self.textless_turns += 1


def _text_bytes(turn: Turn) -> int:
    texts = text_bytes(turn.utterance) + text_bytes(turn.state) + text_bytes(turn.outcome)
    if turn.values:
        texts += sum([_VALUE_BYTES + text_bytes(f"{name}{value}") for name, value in turn.values.items()])
    return texts + len(turn.vector) + len(turn.token_vectors) + _ID_BYTES * len(turn.allowed)


def _without_actions(event: Event) -> Event:
    """A message of actions can take as much memory as the set itself, so it isn't held."""
    if not event.HasField("actions_changed"):
        return event
    return Event(stream=event.stream, number=event.number, time=event.time, command_id=event.command_id)
