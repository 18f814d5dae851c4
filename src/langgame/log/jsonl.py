"""Files with one JSON object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from langgame.errors import InputError
from langgame.files import reading

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Empty lines, and title lines above the first object, are passed over."""
    found = False
    with reading(path) as file:
        for number, line in enumerate(file, 1):
            if line.isspace() or not (found or "{" in line or line.lstrip().startswith("[")):
                continue
            found = True
            try:
                value = json.loads(line)
                if "\\u" in line and _SURROGATE.search(line):
                    json.dumps(value, ensure_ascii=False).encode()
            except json.JSONDecodeError as error:
                cause = "not one JSON object" if line.endswith("\n") else "the last line is cut short"
                raise InputError(
                    f"{path}:{number}: {cause} ({error.msg}, at column {error.pos + 1})"
                ) from None
            except UnicodeEncodeError:
                raise InputError(f"{path}:{number}: a \\u escape holds half of a character") from None
            except (RecursionError, ValueError):
                raise InputError(
                    f"{path}:{number}: the JSON nests too deeply, or a number is too long"
                ) from None
            if not isinstance(value, dict):
                raise InputError(f"{path}:{number}: expected one JSON object a line")
            yield number, value
    if not found and path.stat().st_size:
        raise InputError(f"{path}: no line holds a JSON object")
