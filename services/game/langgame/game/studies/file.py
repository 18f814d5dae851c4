"""Turns a study file into a `Study`, and checks what depends on more than one of its keys."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from langgame.errors import InputError
from langgame.files.reading import located
from langgame.files.toml import read_toml
from langgame.game.studies.questions import questionnaires_from
from langgame.game.studies.schema import FIXED, BlockSection, EndingSection, Layer, Settings, StudyFile
from langgame.game.studies.wording import Translator, Wording
from langgame.game.tasks import checked_task
from langgame.history.design import DEFAULT_LANGUAGE, BlockPlan, Design
from langgame.learning.table import set_up
from langgame.protocol.catalogue import check_strings
from langgame.v1.study_events_pb2 import Study
from langgame.v1.world_pb2 import Task
from langgame.worlds.blocks.world import BLOCKS
from langgame.worlds.table import world_named

_FILE_CHARS = 1_000_000
_ID_PARAMETERS = ("PROLIFIC_PID", "workerId", "participant", "id")
_ONLY_CONDITION = "all"
_COPIED = ("name", "consent", "debrief", "language", "strings", "target")
_COPIED_RULES = ("time_limit_minutes", "idle_minutes", "min_solved")


def read_study(path: Path) -> Study:
    """Return the file's study, or raise an `InputError` that names the key of a mistake in it."""
    file = read_toml(path, StudyFile, most_chars=_FILE_CHARS)
    with located(path):
        translator = Translator(file.language or DEFAULT_LANGUAGE, file.consent)
        study = Study(**translator.plain(_fields(file)))
        for language, texts in translator.translations.items():
            study.translations[language].texts.update(texts)
        study.title = study.title or study.name
        for condition in study.conditions:
            _check_design(Design(study, condition.name))
    return study


def _fields(file: StudyFile) -> dict[str, Any]:
    """The fields of the `Study`, with each text still in all its languages."""
    _check_unique(file.conditions, "conditions", "condition")
    _check_unique(file.blocks, "blocks", "block")
    _check_strings(file.strings)
    conditions = _conditions(file)
    return {
        **{key: getattr(file, key) for key in (*_COPIED, *_COPIED_RULES)},
        **_layer(file, ""),
        "title": file.title,
        "id_parameters": [file.id_parameter] if file.id_parameter else _ID_PARAMETERS,
        "conditions": conditions,
        "blocks": [_block(block, f"blocks[{number}].") for number, block in enumerate(file.blocks, 1)],
        "fixed_order": file.order == FIXED,
        "questionnaires": questionnaires_from(file.questionnaires, [one["name"] for one in conditions]),
        "bonus": dict(file.bonus) if file.bonus else None,
        "completion": _completion(file),
    }


def _check_unique(sections: Sequence[Any], key: str, noun: str) -> None:
    names = set()
    for number, section in enumerate(sections, 1):
        if section.name in names:
            raise InputError(f"{key}[{number}].name: another {noun} is called {section.name[:80]!r}")
        names.add(section.name)


def _check_strings(strings: dict[str, Wording]) -> None:
    for key, wording in strings.items():
        for text in wording.by_language.values():
            with located("strings"):
                check_strings({key: text})


def _completion(file: StudyFile) -> dict[str, Any]:
    if not (file.completion.code or file.completion.url):
        raise InputError("completion: give a code, a url to return to, or both, under a line [completion]")
    fields = {key: getattr(file.completion, key) for key in EndingSection.model_fields}
    endings = {key: dict(value) for key, value in file.completion if isinstance(value, EndingSection)}
    return fields | {"endings": endings}


def _layer(layer: Layer, prefix: str) -> dict[str, Any]:
    """The fields that a study, a condition and a block have alike. `prefix` leads the keys in a message."""
    return {
        "instructions": layer.instructions,
        "seed": layer.seed,
        "tasks": _tasks(layer, prefix),
        "task_range": layer.task_range,
    }


def _tasks(layer: Layer, prefix: str) -> list[Task]:
    if layer.tasks is None:
        return []
    if layer.seed is not None:
        raise InputError(f"{prefix}seed: give tasks or a seed, not both")
    if not layer.tasks:
        raise InputError(f"{prefix}tasks: the list is empty")
    tasks = []
    for number, task in enumerate(layer.tasks, 1):
        with located(f"{prefix}tasks[{number}].goal"):
            tasks.append(checked_task(BLOCKS, task.start, task.goal, level=task.level, number=number))
    return tasks


def _conditions(file: StudyFile) -> list[dict[str, Any]]:
    shared = _settings(file)
    _check_parameters(shared["learner"], shared["parameters"], "parameters")
    conditions = []
    for number, section in enumerate(file.conditions, 1):
        prefix = f"conditions[{number}]."
        settings = _settings(file, section)
        _check_parameters(settings["learner"], settings["parameters"], f"{prefix}parameters")
        conditions.append(
            {"name": section.name, "target": section.target, **settings, **_layer(section, prefix)}
        )
    return conditions or [{"name": _ONLY_CONDITION, **shared}]


def _block(section: BlockSection, prefix: str) -> dict[str, Any]:
    return {
        "name": section.name,
        "continues": section.continues,
        **_given(section),
        **_layer(section, prefix),
    }


def _given(layer: Settings) -> dict[str, Any]:
    return layer.model_dump(include=set(Settings.model_fields), exclude_unset=True)


def _settings(*layers: Settings) -> dict[str, Any]:
    """Start from the defaults, and let each layer replace what it sets. Tables are merged key by key."""
    fields = Settings().model_dump()
    for layer in layers:
        for key, value in _given(layer).items():
            fields[key] = fields[key] | value if isinstance(value, dict) else value
    return fields


def _check_parameters(learner: str, parameters: dict[str, float], key: str) -> None:
    for name, value in sorted(parameters.items()):
        with located(f"{key}.{name[:80]}"):
            set_up(learner, {name: value})


def _check_design(design: Design) -> None:
    """Check what comes of putting the file, a condition and each block together."""
    where = f"in the condition {design.condition.name[:80]!r}"
    worlds = {plan.world for plan in design.blocks}
    total = 0
    for number, plan in enumerate(design.blocks, 1):
        prefix = f"blocks[{number}]." if plan.name else ""
        _check_parameters(plan.learner, plan.parameters, f"{prefix}parameters")
        if plan.continues and len(worlds) > 1:
            raise InputError(f"{prefix}continues: {where} the blocks differ in their world")
        with located(f"{prefix}task_range: {where}"):
            total += _task_count(plan)
    if design.min_solved > total:
        raise InputError(f"min_solved: {where} there are only {total:,} tasks")


def _task_count(plan: BlockPlan) -> int:
    count = len(plan.tasks) or world_named(plan.world).task_count
    first, last = plan.task_range or (1, count)
    if last > count:
        raise InputError(f"there are only {count:,} tasks")
    return last - first + 1
