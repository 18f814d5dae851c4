"""Checking and marking a participant's answers to a questionnaire. There is no I/O here."""

import math
import unicodedata
from collections.abc import Sequence

from langgame.errors import InputError
from langgame.history.design import CHOICE, NUMBER, SCALE, TEXT
from langgame.protocol import limits
from langgame.v1.study_events_pb2 import Answer, Question, Questionnaire, QuestionnaireAnswered

_FIELDS = {CHOICE: "option", SCALE: "number", NUMBER: "number", TEXT: "text"}  # of an Answer, by the kind


def marked(questionnaire: Questionnaire, answers: Sequence[Answer], *, attempt: int) -> QuestionnaireAnswered:
    """The record of an attempt, counted from 1. An answer that the question doesn't allow is refused."""
    given = _by_question(questionnaire, answers)
    record = QuestionnaireAnswered(questionnaire=questionnaire.name)
    for question in questionnaire.questions:
        answer = given.get(question.name)
        if answer is not None:
            _check(question, answer)
            record.answers.append(answer)
        elif question.required:
            raise InputError(f"the question {question.name} needs an answer")
        if question.correct:
            is_right = answer is not None and _value(answer) in map(_value, question.correct)
            (record.passed if is_right else record.failed).append(question.name)
    record.done = not record.failed or attempt >= questionnaire.attempts
    record.screened_out = bool(record.done and record.failed and questionnaire.screen_out)
    return record


def _by_question(questionnaire: Questionnaire, answers: Sequence[Answer]) -> dict[str, Answer]:
    """The answers that aren't blank."""
    unanswered = {question.name for question in questionnaire.questions}
    given = {}
    for answer in answers:
        if answer.question not in unanswered:
            raise InputError(
                f"the questionnaire has no question {answer.question[:80]!r}, or it is answered twice"
            )
        unanswered.remove(answer.question)
        if answer.HasField("option") or answer.HasField("number") or answer.text.strip():
            given[answer.question] = answer
    return given


def _check(question: Question, answer: Answer) -> None:
    field = _FIELDS[question.kind]
    about = f"the answer to {question.name}"
    if answer.WhichOneof("value") != field:
        raise InputError(f"{about} must be given as {field}")
    if question.kind == CHOICE and answer.option >= len(question.options):
        raise InputError(f"{about} must be an option from 0 to {len(question.options) - 1}")
    if len(answer.text) > limits.ANSWER_CHARS:
        raise InputError(f"{about} is longer than {limits.ANSWER_CHARS:,} characters")
    if not math.isfinite(answer.number):
        raise InputError(f"{about} must be a finite number")
    if question.kind == SCALE and not answer.number.is_integer():
        raise InputError(f"{about} must be a whole number")
    if question.HasField("min") and answer.number < question.min:
        raise InputError(f"{about} must be at least {question.min:g}")
    if question.HasField("max") and answer.number > question.max:
        raise InputError(f"{about} must be at most {question.max:g}")


def _value(answer: Answer) -> tuple[int, float, str]:
    """What is compared with a right answer. In a text, letter case and spacing don't count."""
    text = " ".join(unicodedata.normalize("NFKC", answer.text).casefold().split())
    return answer.option, answer.number, text
