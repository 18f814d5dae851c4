"""Seeded damage to samples, for the tests of readers."""

import copy
import random

from langgame.errors import InputError

ODD_VALUES = [
    *(None, True, 0, -1, 1, 2.5, 2**31, 2**32, 2**63 - 1, 10**30, 1e300, float("inf"), float("nan")),
    *("", " ", "x", "7", "{", "{0}", "a\nb", "\x00", "²", "x" * 2000),
    *([], [[]], [1], ["x"], ["x", "x"], [{}], {}, {"": ""}, {"x": 1}, {"en": "x"}),
]
MARKS = [
    *"\t\n\r \"'<>[]()|~$#&+-=^:;,.*%@_01\x15\x00\x0b\x1c\x85\u2028\ufeff²٣’—İἩ∙ก\u200b\u200f\xad؛😀",
    "[/]",
    "[: ",
    "\n\n",
    "1e999",
]


def mutations(sample, count):
    chance = random.Random(0)
    for _ in range(count):
        text = sample
        for _ in range(chance.randint(1, 4)):
            start, other = chance.randrange(len(text) + 1), chance.randrange(len(sample))
            new = chance.choice(["", chance.choice(MARKS), chance.choice(MARKS), sample[other : other + 12]])
            text = text[:start] + new + text[start + chance.choice([0, 0, 1, 1, 9]) :]
        yield text


def survivors(path, contents, read):
    """What was read from the contents that weren't refused."""
    found = []
    for content in contents:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        try:
            found.append(read(path))
        except InputError as error:
            assert str(error).startswith(str(path)), content
            assert "\n" not in str(error), content
    return found


def altered(sample, count):
    """Copies of nested lists and dictionaries, each with one entry wrong or missing."""
    chance = random.Random(0)
    for _ in range(count):
        parent = whole = copy.deepcopy(sample)
        while True:
            key = chance.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (isinstance(parent[key], dict | list) and parent[key] and chance.random() < 0.85):
                break
            parent = parent[key]
        if chance.random() < 0.15:
            del parent[key]
        else:
            parent[key] = chance.choice(ODD_VALUES)
        yield whole
