"""A study file's questionnaires, checked and turned into the fields of their messages."""

import math
from collections.abc import Sequence
from typing import Any

from langgame.errors import InputError
from langgame.game.studies.schema import QuestionnaireSection, QuestionSection
from langgame.history.design import CHOICE, NUMBER, SCALE, TEXT

_KEYS_OF_KINDS = {
    CHOICE: ("options",),
    SCALE: ("min", "max", "min_label", "max_label"),
    NUMBER: ("min", "max"),
    TEXT: (),
}
_COMMON_KEYS = ("name", "kind", "text", "required", "correct")
_FEWEST_OPTIONS = 2
_MOST_SCALE_POINTS = 11


def questionnaires_from(
    sections: Sequence[QuestionnaireSection], conditions: Sequence[str]
) -> list[dict[str, Any]]:
    """Raise an `InputError` that names the key of any mistake."""
    questionnaires = []
    for number, section in enumerate(sections, 1):
        try:
            _check_questionnaire(section, sections[: number - 1], conditions)
            questionnaires.append(dict(section) | {"questions": _questions(section, sections[: number - 1])})
        except InputError as error:
            raise InputError(f"questionnaires[{number}].{error}") from None
    return questionnaires


def _check_questionnaire(
    section: QuestionnaireSection, earlier: Sequence[QuestionnaireSection], conditions: Sequence[str]
) -> None:
    if any(other.name == section.name for other in earlier):
        raise InputError(f"name: another questionnaire is called {section.name!r}")
    for name in section.conditions:
        if name not in conditions:
            raise InputError(f"conditions: there is no condition {name[:80]!r}")
    if not any(question.correct for question in section.questions):
        for key in sorted(section.model_fields_set & {"attempts", "screen_out"}):
            raise InputError(f"{key}: it needs a check, which is a question with the key correct")


def _questions(
    section: QuestionnaireSection, earlier: Sequence[QuestionnaireSection]
) -> list[dict[str, Any]]:
    """Two questions may share a name, and so a column, only if no participant gets both."""
    taken = {question.name for other in earlier if _overlap(section, other) for question in other.questions}
    questions = []
    for number, question in enumerate(section.questions, 1):
        try:
            if question.name in taken:
                raise InputError(f"name: another question is called {question.name!r}")
            taken.add(question.name)
            _check_question(question)
            correct = [_right_answer(question, value) for value in question.correct or ()]
            questions.append(dict(question) | {"correct": correct})
        except InputError as error:
            raise InputError(f"questions[{number}].{error}") from None
    return questions


def _overlap(one: QuestionnaireSection, other: QuestionnaireSection) -> bool:
    return not (one.conditions and other.conditions and set(one.conditions).isdisjoint(other.conditions))


def _check_question(question: QuestionSection) -> None:
    for key in sorted(question.model_fields_set - {*_COMMON_KEYS, *_KEYS_OF_KINDS[question.kind]}):
        raise InputError(f"{key}: a question of the kind {question.kind} doesn't take it")
    if question.kind == CHOICE and len(question.options or ()) < _FEWEST_OPTIONS:
        raise InputError(f"options: a choice needs at least {_FEWEST_OPTIONS}")
    low = question.min
    high = question.max
    if low is not None and high is not None and low >= high:
        raise InputError("max: it must be more than min")
    if question.kind == SCALE:
        if low is None or high is None or not (low.is_integer() and high.is_integer()):
            raise InputError("min: a scale needs whole numbers for min and max")
        if high - low >= _MOST_SCALE_POINTS:
            raise InputError(
                f"max: a scale has at most {_MOST_SCALE_POINTS} points; ask for a number instead"
            )


def _right_answer(question: QuestionSection, value: Any) -> dict[str, Any]:
    """The fields of an `Answer`. An option is named by its text, in any of its languages."""
    shown = repr(value)[:40]
    if question.kind in (SCALE, NUMBER):
        if type(value) not in (int, float):
            raise InputError(f"correct: expected a number, without quotes; found {shown}")
        number = float(str(value))
        too_low = question.min is not None and number < question.min
        too_high = question.max is not None and number > question.max
        off_scale = question.kind == SCALE and not number.is_integer()
        if too_low or too_high or off_scale or not math.isfinite(number):
            raise InputError(f"correct: {shown} can't be given as an answer")
        return {"number": number}
    if not (isinstance(value, str) and value.strip()):
        raise InputError(f"correct: expected text in quotes; found {shown}")
    if question.kind == TEXT:
        return {"text": value.strip()}
    for index, option in enumerate(question.options or ()):
        if value.strip() in option.by_language.values():
            return {"option": index}
    raise InputError(f"correct: {shown} is none of the options")
