"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from langgame.errors import InputError

DEFAULT_DATA = Path("langgame-data")

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...",
        help="A study log (.lisp), an exported log or a commands file (.jsonl), a folder of these, "
        "a data folder or a Redis URL.",
    ),
]
Data = Annotated[
    Path, typer.Option(envvar="LANGGAME_DATA", metavar="DIR", help="The folder of the log and the tokens.")
]
Redis = Annotated[
    str | None,
    typer.Option(envvar="LANGGAME_REDIS", metavar="URL", help="Keep the log and the counts in this Redis."),
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="A parameter of the learner, such as eta=0.5."),
]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="Processes. [default: one for each core]")
]
Labels = Annotated[
    bool, typer.Option("--labels", help="In commands files, use the symbols' own spelling as a hint.")
]
Study = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Only this study. '' takes the games outside any, and '*' pools all."),
]
Simulated = Annotated[
    bool, typer.Option("--simulated", help="Of a log with both, take the simulated games, not people's.")
]


def parameters_from(settings: list[str] | None) -> dict[str, float]:
    parameters = {}
    for setting in settings or ():
        name, _, value = setting.partition("=")
        try:
            parameters[name.strip().lower()] = float(value)
        except ValueError:
            raise InputError(f"--set {setting}: expected a name and a number, such as eta=0.5") from None
    return parameters
