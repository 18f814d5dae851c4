"""What a study's definition means for one participant: their texts, blocks and questionnaires."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from google.protobuf.message import Message

from langgame.v1.study_events_pb2 import Aids, Block, Condition, Questionnaire, Study
from langgame.v1.world_pb2 import Task

BEFORE = "before"
AFTER_INSTRUCTIONS = "after-instructions"
AFTER_BLOCK = "after-block"
AFTER = "after"
MOMENTS = (BEFORE, AFTER_INSTRUCTIONS, AFTER_BLOCK, AFTER)
"""When a questionnaire may be asked."""

# The kinds of question.
CHOICE = "choice"
SCALE = "scale"
NUMBER = "number"
TEXT = "text"

DEFAULT_LANGUAGE = "en"
PATH_SEPARATOR = "/"

_DEFAULT_IDLE_MINUTES = 30
_DEFAULT_MIN_SOLVED = 1
_SECONDS_A_MINUTE = 60


@dataclass(frozen=True)
class BlockPlan:
    """One game of a participant, with what the study, the condition and the block say put together."""

    name: str
    learner: str
    parameters: dict[str, float]
    world: str
    aids: Aids
    instructions: str
    seed: int | None
    tasks: list[Task]
    task_range: list[int]
    continues: bool


class Design:
    """One condition of one version of a study, in one language."""

    def __init__(self, study: Study, condition: str, language: str = "") -> None:
        self.study = translated(study, language)
        self.condition = next(one for one in self.study.conditions if one.name == condition)
        self.blocks = [
            _planned(self.study, self.condition, block) for block in self.study.blocks or [Block()]
        ]
        self.questionnaires = [
            one for one in self.study.questionnaires if not one.conditions or condition in one.conditions
        ]

    @property
    def min_solved(self) -> int:
        """The fewest tasks that a participant must solve to finish."""
        return self.study.min_solved if self.study.HasField("min_solved") else _DEFAULT_MIN_SOLVED

    def asked_before(self, position: int) -> list[Questionnaire]:
        """The questionnaires that come before a participant's game. Their first game has position 1."""
        return self._asked(BEFORE) + self._asked(AFTER_INSTRUCTIONS) if position == 1 else []

    def asked_after(self, position: int) -> list[Questionnaire]:
        """The questionnaires that follow a participant's game."""
        return self._asked(AFTER_BLOCK) + (self._asked(AFTER) if position == len(self.blocks) else [])

    def treats_like(self, other: "Design") -> bool:
        """Whether participants meet the same between consenting and the end, so that they may be pooled."""
        return self._treatment() == other._treatment()

    def _asked(self, moment: str) -> list[Questionnaire]:
        return [one for one in self.questionnaires if one.when == moment]

    def _treatment(self) -> list[object]:
        study = self.study
        asked = [
            (one.name, one.when, one.title, one.text, list(one.questions), one.attempts, one.screen_out)
            for one in self.questionnaires
        ]
        rules = [study.fixed_order, study.time_limit_minutes, study.bonus, self.min_solved]
        return [self.blocks, asked, rules, dict(study.strings)]


def idle_seconds(study: Study) -> float:
    """How long a participant may do nothing before they count as having abandoned the study."""
    minutes = study.idle_minutes if study.HasField("idle_minutes") else _DEFAULT_IDLE_MINUTES
    return minutes * _SECONDS_A_MINUTE


def limit_seconds(study: Study) -> float | None:
    """How long a participant has from joining, if there is a limit."""
    return study.time_limit_minutes * _SECONDS_A_MINUTE or None


def languages_of(study: Study) -> list[str]:
    """The languages that the study's texts come in, with its own first."""
    return [study.language or DEFAULT_LANGUAGE, *sorted(study.translations)]


def best_language(study: Study, wanted: Sequence[str]) -> str:
    """The first of a reader's languages that the study has, or else its own. "de-AT" finds "de"."""
    offered = languages_of(study)
    for tag in wanted:
        exact = [one for one in offered if one.lower() == tag.lower()]
        related = [one for one in offered if _primary(one) == _primary(tag)]
        if found := exact or related:
            return found[0]
    return offered[0]


def translated(study: Study, language: str) -> Study:
    """The study with its texts in that language, if it has them."""
    if language not in study.translations:
        return study
    copy = Study()
    copy.CopyFrom(study)
    for path, text in study.translations[language].texts.items():
        *steps, last = path.split(PATH_SEPARATOR)
        holder: Any = copy
        for step in steps:
            holder = getattr(holder, step) if isinstance(holder, Message) else holder[_index(holder, step)]
        if isinstance(holder, Message):
            setattr(holder, last, text)
        else:
            holder[_index(holder, last)] = text
    return copy


def _index(container: object, step: str) -> str | int:
    return step if isinstance(container, Mapping) else int(step)


def _primary(tag: str) -> str:
    return tag.partition("-")[0].lower()


def _planned(study: Study, condition: Condition, block: Block) -> BlockPlan:
    layers: list[Block | Condition | Study] = [block, condition, study]
    source = next((layer for layer in layers if layer.tasks or layer.HasField("seed")), study)
    ranges = [list(layer.task_range) for layer in layers if layer.task_range]
    aids = Aids()
    aids.CopyFrom(condition.aids)
    for name, shown in block.aids.items():
        setattr(aids, name, shown)
    general = condition.instructions if condition.HasField("instructions") else study.instructions
    return BlockPlan(
        name=block.name,
        learner=block.learner or condition.learner,
        parameters={**condition.parameters, **block.parameters},
        world=block.world or condition.world,
        aids=aids,
        instructions="\n\n".join(text for text in (general, block.instructions) if text),
        seed=source.seed if source.HasField("seed") else None,
        tasks=list(source.tasks),
        task_range=ranges[0] if ranges else [],
        continues=block.continues,
    )
