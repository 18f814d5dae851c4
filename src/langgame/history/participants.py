"""The one fold of a study's stream and its games into participants.

Admission, the participants table and the report all read a participant through `participant_of`.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

from langgame.history.attendance import Attendance
from langgame.history.design import AFTER_BLOCK, Design, idle_seconds, languages_of
from langgame.history.fold import Fold
from langgame.history.records import Position
from langgame.history.study import Assignment, Status, StudyHistory
from langgame.log.streams import GAME, STUDY, fingerprint_of
from langgame.v1.events_pb2 import Event
from langgame.v1.study_events_pb2 import Answer, Bonus, Question, Questionnaire

_HUNDREDTH = Decimal("0.01")


@dataclass(frozen=True)
class PlayedBlock:
    """One of a participant's games."""

    name: str  # empty in a study without blocks
    game_id: str
    fingerprint: str
    tasks: int
    position: Position


@dataclass(frozen=True)
class Participant:
    """Someone who consented. Times are in seconds since 1970."""

    number: int  # of the event that assigned them; nobody else in the study ever has it
    id: str  # on the recruiting platform; empty in an anonymous export
    condition: str
    version: int  # of the study's file when they joined
    treatment: int  # the first version that treated their condition alike
    simulated: bool
    language: str
    link: dict[str, str]  # the parameters of the link that they came by
    status: Status
    joined: float
    active: float
    ended: float | None
    order: tuple[str, ...]  # the names of all their blocks; empty in a study without blocks
    blocks: tuple[PlayedBlock, ...]  # those that they have begun
    answers: dict[str, str]  # by question, as "age" or, if it follows each block, as "easy.effort"
    free_text: frozenset[str]  # the keys of the answers that they worded themselves
    checks: dict[str, bool]  # whether each was passed in the end, by the same keys
    bonus: Decimal | None  # 0 unless they finished; None if the study has no bonus
    currency: str
    exclusion: str | None  # the reason, if they are excluded

    @property
    def solved(self) -> int:
        return sum(block.position.completed for block in self.blocks)

    @property
    def skipped(self) -> int:
        return sum(block.position.skipped for block in self.blocks)

    @property
    def turns(self) -> int:
        return sum(block.position.turns for block in self.blocks)

    @property
    def correct(self) -> int:
        """The turns whose first guess was accepted."""
        return sum(block.position.correct for block in self.blocks)

    @property
    def scrolls(self) -> int:
        return sum(block.position.scrolls for block in self.blocks)


class BlockHistory:
    """Takes the events of one game of a study, one by one."""

    def __init__(self, first: Event, later: Iterable[Event] = ()) -> None:
        from langgame.worlds.table import world_named  # here, so that the web service starts without NumPy

        self.game_id = first.stream.removeprefix(GAME)
        self.fingerprint = fingerprint_of(first)
        self.started = first.game_started
        self.tasks = len(self.started.tasks) or world_named(self.started.world).task_count
        self.fold = Fold(first, keep_states=False)
        self.attendance = Attendance(first)
        for event in later:
            self.apply(event)

    def apply(self, event: Event) -> None:
        self.fold.apply(event)
        self.attendance.apply(event)

    @property
    def finished(self) -> bool:
        return self.fold.position.is_past(self.tasks)


def participants_of(events: Iterable[Event], *, now: float) -> list[Participant]:
    """The participants of the one study whose stream is among the events, in the order of joining.

    Streams may come in any order, and other games are passed over. `now` tells who is idle or out of time.
    """
    study = StudyHistory()
    games: dict[str, BlockHistory] = {}
    for event in events:
        if event.stream.startswith(STUDY):
            study.apply(event)
        elif event.game_started.study:
            games[event.stream] = BlockHistory(event)
        elif event.stream in games:
            games[event.stream].apply(event)

    blocks: dict[int, list[BlockHistory]] = defaultdict(list)
    for game in sorted(games.values(), key=lambda game: game.started.seat.position):
        if game.started.study == study.study.name:
            # A game from before seats were logged is known only by its id.
            assigned = study.by_game.get(game.game_id)
            blocks[game.started.seat.assignment or (assigned.number if assigned else 0)].append(game)
    return [
        participant_of(assignment, blocks[number], now=now)
        for number, assignment in study.assignments.items()
        if number in blocks
    ]


def participant_of(assignment: Assignment, blocks: Sequence[BlockHistory], *, now: float) -> Participant:
    """`blocks` are the games that they have begun, in the order of play. There is at least one."""
    design = assignment.version.design(assignment.condition)
    first = blocks[0]
    latest = blocks[-1]
    language = first.started.seat.language or languages_of(design.study)[0]
    status = _status(design, blocks, now)
    active = latest.fold.active or 0.0
    ended = active if status.is_ending else None
    answers, free_text, checks = _answers(design, blocks)
    bonus = _bonus(design.study.bonus, blocks) if status is Status.FINISHED else Decimal("0.00")
    return Participant(
        number=assignment.number,
        id=first.started.player,
        condition=assignment.condition,
        version=assignment.version.number,
        treatment=assignment.version.treatment(assignment.condition, language),
        simulated=first.started.simulated,
        language=language,
        link=dict(sorted(first.started.seat.link.items())),
        status=status,
        joined=first.attendance.began,
        active=active,
        ended=latest.attendance.deadline if status is Status.TIMED_OUT else ended,
        order=tuple(design.blocks[index].name for index in assignment.order),
        blocks=tuple(_played(block) for block in blocks),
        answers=answers,
        free_text=free_text,
        checks=checks,
        bonus=bonus if design.study.HasField("bonus") else None,
        currency=design.study.bonus.currency,
        exclusion=assignment.exclusion,
    )


def due_questionnaire(design: Design, blocks: Sequence[BlockHistory]) -> Questionnaire | None:
    """The questionnaire that the participant is to answer now, if there is one."""
    latest = blocks[-1]
    asked = design.asked_before(len(blocks))
    if latest.finished:
        asked += design.asked_after(len(blocks))
    done = latest.attendance.questionnaires_done
    return asked[done] if done < len(asked) else None


def is_block_over(design: Design, blocks: Sequence[BlockHistory]) -> bool:
    """Whether the latest game is finished, and so are the questionnaires that follow it."""
    return blocks[-1].finished and due_questionnaire(design, blocks) is None


def _status(design: Design, blocks: Sequence[BlockHistory], now: float) -> Status:
    latest = blocks[-1]
    if any(block.attendance.withdrew for block in blocks):
        return Status.WITHDREW
    if latest.attendance.screened_out:
        return Status.SCREENED_OUT
    if len(blocks) == len(design.blocks) and is_block_over(design, blocks):
        solved = sum(block.fold.position.completed for block in blocks)
        return Status.FINISHED if solved >= design.min_solved else Status.GAVE_UP
    if latest.attendance.is_late(now):
        return Status.TIMED_OUT
    if now - (latest.fold.active or 0.0) >= idle_seconds(design.study):
        return Status.ABANDONED
    return Status.ACTIVE


def _played(block: BlockHistory) -> PlayedBlock:
    return PlayedBlock(
        name=block.started.seat.block,
        game_id=block.game_id,
        fingerprint=block.fingerprint,
        tasks=block.tasks,
        position=block.fold.position,
    )


def _answers(
    design: Design, blocks: Sequence[BlockHistory]
) -> tuple[dict[str, str], frozenset[str], dict[str, bool]]:
    """The latest answers, the keys of those that are free text, and how the checks went."""
    questionnaires = {one.name: one for one in design.questionnaires}
    answers: dict[str, str] = {}
    free_text: set[str] = set()
    checks: dict[str, bool] = {}
    for block in blocks:
        latest_attempts = {attempt.questionnaire: attempt for attempt in block.attendance.attempts}
        for name, attempt in latest_attempts.items():
            questions = {question.name: question for question in questionnaires[name].questions}
            is_repeated = questionnaires[name].when == AFTER_BLOCK and block.started.seat.block
            prefix = f"{block.started.seat.block}." if is_repeated else ""
            for answer in attempt.answers:
                answers[prefix + answer.question] = _worded(answer, questions[answer.question])
                if answer.HasField("text"):
                    free_text.add(prefix + answer.question)
            checks |= {prefix + question: True for question in attempt.passed}
            checks |= {prefix + question: False for question in attempt.failed}
    return answers, frozenset(free_text), checks


def _worded(answer: Answer, question: Question) -> str:
    """An option is given in the study's own language, whichever the participant read it in."""
    if answer.HasField("option"):
        return question.options[answer.option]
    if answer.HasField("number"):
        return repr(answer.number).removesuffix(".0")
    return answer.text


def _bonus(rule: Bonus, blocks: Sequence[BlockHistory]) -> Decimal:
    """Amounts are added as the decimals that the file has, since floats would round some halves down."""
    earned = Decimal(str(rule.base))
    for block in blocks:
        position = block.fold.position
        earned += Decimal(str(rule.per_task)) * position.completed
        earned += Decimal(str(rule.per_first_guess)) * position.first_guesses
        earned += Decimal(str(rule.per_scroll)) * position.scrolls
    kept = min(max(Decimal(0), earned), Decimal(str(rule.max)))
    return kept.quantize(_HUNDREDTH, ROUND_HALF_UP)
