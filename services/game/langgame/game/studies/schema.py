"""The keys of a study file, with their types and defaults.

A key with the same name as a field of its protobuf message needs only its line here.
"""

import math
import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from langgame.errors import InputError
from langgame.files.toml import (
    FilledText,
    Number,
    OneOrMany,
    Section,
    Sections,
    Text,
    at_most,
    between,
    one_of,
)
from langgame.game.studies.wording import FilledWords, Words, language_tag
from langgame.history.design import CHOICE, MOMENTS, NUMBER, SCALE, TEXT
from langgame.learning.table import DEFAULT_LEARNER, LEARNERS, kind_of
from langgame.protocol import limits
from langgame.worlds.blocks.wall import parse_wall

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_WORLDS = ("blocks", "blocks-full")
_LARGEST_SEED = 2**32 - 1
_MOST_CONDITIONS = 1000
_MOST_QUESTIONNAIRES = 50
_MOST_QUESTIONS = 100  # in one questionnaire
_MOST_OPTIONS = 500
_MOST_ATTEMPTS = 10
_LARGEST_TARGET = 1_000_000
_LARGEST_NUMBER = 10**9
_CURRENCY = re.compile(r"[A-Z]{3}")

FIXED = "fixed"
COUNTERBALANCED = "counterbalanced"


def _link_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError("it goes in the link, so use up to 64 of A-Z, a-z, 0-9, - and _")
    return name


def _column_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError("it names a column of the results, so use up to 64 of A-Z, a-z, 0-9, - and _")
    return name


def _finite(number: float) -> float:
    if not (math.isfinite(number) and abs(number) <= _LARGEST_NUMBER):
        raise InputError(f"it must be from -{_LARGEST_NUMBER:,} to {_LARGEST_NUMBER:,}")
    return number


def _positive(number: float) -> float:
    if number <= 0:
        raise InputError("it must be more than 0")
    return number


def _task_range(ends: list[int]) -> list[int]:
    if len(ends) != len(("first", "last")) or not 1 <= ends[0] <= ends[1] <= limits.TASKS:
        raise InputError("give the numbers of the first and the last task, as in [1, 10]")
    return ends


def _currency(code: str) -> str:
    if not _CURRENCY.fullmatch(code.upper()):
        raise InputError("expected three letters, such as GBP or USD")
    return code.upper()


def _learner(name: str) -> str:
    """A built-in learner may be named in any case, but the operator's own must be spelled exactly."""
    if name not in LEARNERS and ":" not in name:
        name = name.lower()
    kind_of(name)
    return name


def _list_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, list) else value


def _wall(text: str) -> str:
    parse_wall(text)
    return text


def _web_address(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return url
    except ValueError:
        pass
    raise InputError("expected an address that starts with https:// or http://")


_Wall = Annotated[FilledText, BeforeValidator(_list_as_text), AfterValidator(_wall)]
_Name = Annotated[FilledText, AfterValidator(_column_name)]
_Finite = Annotated[Number, AfterValidator(_finite)]
_Positive = Annotated[_Finite, AfterValidator(_positive)]
_Target = Annotated[int, between(1, _LARGEST_TARGET)]


class TaskSection(Section):
    start: _Wall
    goal: _Wall
    level: Annotated[int, between(1, limits.TASKS)] = 1


class AidsSection(Section):
    guide: bool = True
    marks: bool = True
    grid: bool = True
    meanings: bool = False  # they would put words in a participant's mouth
    score: bool = True
    undo: bool = True
    skip: bool = False  # it would earn the completion code for nothing


class Settings(Section):
    """What may be set at the top of the file for all conditions, and in a condition for that one."""

    learner: Annotated[Text, AfterValidator(_learner)] = DEFAULT_LEARNER
    parameters: dict[str, Number] = Field(default_factory=dict)
    world: Annotated[Text, one_of(_WORLDS)] = "blocks"
    aids: AidsSection = Field(default_factory=AidsSection)


class Layer(Settings):
    """What the file, a condition and a block may each say about a game."""

    instructions: Words | None = None
    seed: Annotated[int, between(0, _LARGEST_SEED)] | None = None
    tasks: Annotated[Sections[TaskSection], at_most(limits.TASKS)] | None = None
    task_range: Annotated[list[int], AfterValidator(_task_range)] | None = None


class ConditionSection(Layer):
    name: FilledText
    target: _Target | None = None


class BlockSection(Layer):
    name: _Name
    continues: bool = False


class QuestionSection(Section):
    name: _Name
    kind: Annotated[Text, one_of((CHOICE, SCALE, NUMBER, TEXT))]
    text: FilledWords
    required: bool = True
    options: Annotated[list[FilledWords], at_most(_MOST_OPTIONS)] | None = None
    min: _Finite | None = None
    max: _Finite | None = None
    min_label: Words | None = None
    max_label: Words | None = None
    correct: Annotated[OneOrMany[Any], at_most(_MOST_OPTIONS), Field(min_length=1)] | None = None


class QuestionnaireSection(Section):
    name: _Name
    when: Annotated[Text, one_of(MOMENTS)]
    title: Words | None = None
    text: Words | None = None
    conditions: OneOrMany[Text] = Field(default_factory=list)
    attempts: Annotated[int, between(1, _MOST_ATTEMPTS)] = 1
    screen_out: bool = False
    questions: Annotated[Sections[QuestionSection], at_most(_MOST_QUESTIONS)]


class BonusSection(Section):
    base: _Finite = 0.0
    per_task: _Finite = 0.0
    per_first_guess: _Finite = 0.0
    per_scroll: _Finite = 0.0
    max: _Positive  # it is required, since a participant can take as many turns as they like
    currency: Annotated[Text, AfterValidator(_currency)]


class EndingSection(Section):
    code: FilledText = ""
    url: Annotated[FilledText, AfterValidator(_web_address)] = ""
    text: FilledWords | None = None


class CompletionSection(EndingSection):
    withdrew: EndingSection | None = None
    timed_out: EndingSection | None = None
    screened_out: EndingSection | None = None
    gave_up: EndingSection | None = None


class StudyFile(Layer):
    name: Annotated[FilledText, AfterValidator(_link_name)]
    title: Words | None = None
    consent: FilledWords
    debrief: Words | None = None
    language: Annotated[Text, AfterValidator(language_tag)] = ""
    strings: dict[str, FilledWords] = Field(default_factory=dict)
    id_parameter: Text = ""
    target: _Target | None = None
    time_limit_minutes: _Positive | None = None
    idle_minutes: _Positive | None = None
    min_solved: Annotated[int, between(1, limits.TASKS * limits.BLOCKS)] | None = None
    order: Annotated[Text, one_of((COUNTERBALANCED, FIXED))] = COUNTERBALANCED
    conditions: Annotated[Sections[ConditionSection], at_most(_MOST_CONDITIONS)] = Field(default_factory=list)
    blocks: Annotated[Sections[BlockSection], at_most(limits.BLOCKS)] = Field(default_factory=list)
    questionnaires: Annotated[Sections[QuestionnaireSection], at_most(_MOST_QUESTIONNAIRES)] = Field(
        default_factory=list
    )
    bonus: BonusSection | None = None
    completion: CompletionSection = Field(default_factory=CompletionSection)
