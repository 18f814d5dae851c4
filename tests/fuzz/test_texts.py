"""The parsers of short texts, on seeded input whose right reading is known."""

import json
import random
import sys

import pytest
import regex

from langgame.errors import InputError
from langgame.parser.values.durations import Durations
from langgame.parser.values.numbers import Numbers
from langgame.parser.values.numerals import numerals
from langgame.parser.values.words import cut
from langgame.protocol.tree import Tree
from langgame.protocol.tree_messages import tree_from, tree_message
from langgame.rpc import signed_tokens, tokens
from langgame.v1.world_pb2 import Action
from langgame.worlds.blocks.wall import parse_wall
from tests.mutations import MARKS, mutations

DIGITS = regex.findall(r"\d", "".join(map(chr, range(sys.maxunicode + 1))))
STYLES = [("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("\u202f", ","), ("'", "."), ("٬", "٫")]


def whole_numbers(text):
    return [numeral.number for numeral in numerals(cut(text)) if not numeral.partial]


def test_a_number_is_read_in_every_script_and_style():
    chance = random.Random(0)
    for _ in range(1000):
        number = round(chance.uniform(-1, 1) * 10 ** chance.randrange(9), places := chance.randrange(4))
        zero = 10 * chance.randrange(len(DIGITS) // 10)
        group, mark = chance.choice(STYLES)
        spelling = dict(zip("0123456789,.", [*DIGITS[zero : zero + 10], group, mark], strict=True))
        typed = f"{number:,.{places}f}".translate(str.maketrans(spelling))
        assert number in whole_numbers(f"set {typed} now"), typed


@pytest.mark.parametrize(
    ("text", "numbers"), [("1/4-1/2", [0.25, 0.5]), ("¼-½", [0.25, 0.5]), ("5-7", [5, 7])]
)
def test_the_dash_in_a_range_is_no_sign(text, numbers):
    assert whole_numbers(text) == numbers


def test_any_text_gives_amounts_within_it():
    chance = random.Random(0)
    pieces = [*"0012559,.:-/⁄ '½⅞²", " h ", " min ", "000", "9" * 20]
    for _ in range(1000):
        words = cut("".join(chance.choice(chance.choice([pieces] * 6 + [DIGITS, MARKS])) for _ in range(8)))
        numbers = Numbers().find(words)
        for amount in numbers + Durations().find(words, numbers):
            assert 0 <= amount.span[0] < amount.span[1] <= len(words.places), words.text
            assert 0 < amount.share <= 1, words.text


def test_a_control_character_that_python_takes_for_a_space_is_no_word():
    assert cut("5\x1cmin").folded == ("5", "min")


def test_a_damaged_wall_is_refused_or_read_as_json_reads_it():
    for text in mutations("[[2], [1,0], [], [3]]", 2000):
        try:
            wall = parse_wall(text)
        except InputError:
            continue
        assert [list(map(int, stack)) for stack in wall] == json.loads("".join(text.split()))


def test_trees_that_differ_have_different_texts_and_survive_their_messages():
    chance, shapes = random.Random(0), {}

    def grown(depth):
        symbol = "".join(chance.choices('ab(), "\\[:\n', k=chance.randrange(3)))
        return Tree(symbol, tuple(grown(depth - 1) for _ in range(chance.randrange(depth + 1))))

    for _ in range(1000):
        tree = grown(2)
        message = tree_message(tree)
        assert shapes.setdefault(tree.text, message) == message
        assert tree_from(Action(tree=message)) == tree


def test_a_damaged_token_is_read_without_a_fault_and_matches_no_longer():
    token = signed_tokens.user_token(
        "secret", name="home", generation=0, game="7d", fingerprint="f", expiry=9
    )
    for damaged in set(mutations(token, 1000)) - {token}:
        assert signed_tokens.expiry_of(damaged) is None or signed_tokens.application_of(damaged)
        assert not tokens.matches(damaged, token)
