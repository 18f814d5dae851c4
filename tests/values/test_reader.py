"""The reader of values, used as a game would use it."""

import copy
import random
from datetime import timedelta

import pytest

from langgame.errors import InputError
from langgame.parser.values import frames, tagger
from langgame.parser.values.reader import Utterance, ValueReader
from langgame.protocol.slots import MAX_SLOTS, Duration, Number, Text

ITEM = {"x": Text()}
DEGREES = {"x": Number()}
LENGTH = {"x": Duration()}


def minutes(count):
    return timedelta(minutes=count)


def taught(slots, picks):
    reader = ValueReader()
    for text, value in picks.items():
        reader.learn(Utterance(text), "do", slots, {"x": value})
    return reader


def read(reader, slots, text):
    return reader.read(Utterance(text), "do", slots)


def best(reader, slots, text):
    return read(reader, slots, text)[0].values.get("x")


@pytest.mark.parametrize(
    ("typed", "number"),
    [
        ("21", 21),
        ("21,5", 21.5),
        ("21.5.", 21.5),
        ("-3", -3),
        ("−3,25°", -3.25),
        ("+4", 4),
        (".5", 0.5),
        ("0,500", 0.5),
        ("1,234,567", 1234567),
        ("1.234,5", 1234.5),
        ("1 500", 1500),
        ("1'500.25", 1500.25),
        ("12,34,567", 1234567),
        ("٢١٫٥", 21.5),
        ("२१", 21),
        ("２１．５", 21.5),
        ("调到-5度", -5),
        ("1½", 1.5),
        ("1 1/2", 1.5),
        ("2-1/2", 2.5),
        ("-1/2", -0.5),
    ],
)
def test_digits_are_read_from_the_first_turn(typed, number):
    first = read(ValueReader(), DEGREES, f"heat to {typed}")[0]
    assert first.values == {"x": number}
    assert type(first.values["x"]) is type(number)
    assert first.probability > 0.8


def test_an_ambiguous_numeral_has_both_readings_until_the_user_shows_a_habit():
    readings = read(ValueReader(), DEGREES, "pay 1,500")
    assert [reading.values["x"] for reading in readings[:2]] == [1500, 1.5]
    assert readings[0].probability <= 0.5
    assert best(taught(DEGREES, {"pay 2,5": 2.5}), DEGREES, "pay 1,500") == 1.5
    assert best(ValueReader(), {"x": Number(max=10)}, "pay 1,500") == 1.5


@pytest.mark.parametrize("frame", ["add {} to the list", "note {}", "{} listeye ekle", "把{}加到清单"])
@pytest.mark.parametrize("picks", [2, 3])
@pytest.mark.parametrize(
    "item",
    ["Oat  Milk", "tea", "2 AA batteries (the good ones)", "燕麦奶", " ".join(["very"] * 150) + " big"],
)
def test_a_new_text_comes_out_as_typed_after_a_few_picks(frame, picks, item):
    known = ["牛奶", "鸡蛋", "大米"] if "把" in frame else ["milk", "eggs", "brown rice"]
    reader = taught(ITEM, {frame.format(each): each for each in known[:picks]})
    text = frame.format(item)
    first = read(reader, ITEM, text)[0]
    assert first.values == {"x": item}
    assert text[slice(*first.spans["x"])] == item


def test_a_value_may_hold_the_words_of_its_own_frame():
    reader = taught(ITEM, {f"remind me to {x}": x for x in ["call mum", "buy milk", "water the plants"]})
    assert best(reader, ITEM, "remind me to go to the bank") == "go to the bank"


def test_the_frame_fits_only_the_action_that_it_was_learned_for():
    reader = taught(ITEM, {f"remind me to {x}": x for x in ["call mum", "buy milk"]})
    first = read(reader, ITEM, "remind me to turn off the lamp")[0]
    assert first.values == {"x": "turn off the lamp"}
    assert first.fit == frames.Fit(known=1.0, present=1.0, picks=2)
    assert read(reader, ITEM, "turn off the lamp")[0].fit.present == 0


def test_a_steady_habit_becomes_sure_enough_to_act_on():
    items = ["milk", "eggs", "brown rice", "tea", "olive oil", "soap"]
    reader = taught(ITEM, {f"add {item} to the list": item for item in items})
    assert read(reader, ITEM, "add oat milk to the list")[0].probability > 0.9


@pytest.mark.parametrize(
    ("picks", "text", "length"),
    [
        ({"minutnik 5 minut": 5}, "minutnik 45 minut", 45),
        ({"minutnik 5 minut": 5}, "minutnik 2 minuty", 2),
        ({"timer 2 h": 120}, "timer 1,5 h", 90),
        ({"timer 1 h 30 min": 90}, "timer 2 h 5 min", 125),
        ({"timer 1 h 30 min": 90}, "timer 20min", 20),
        ({"timer 2 h": 120, "timer 5 min": 5}, "timer 1 h and 30 min", 90),
        ({"timer 2 h": 120}, "timer 1h30", 90),
        ({"定时5分钟": 5, "定时2小时": 120}, "定时1小时20分钟", 80),
        ({"timer 30": 0.5}, "timer 90", 1.5),
        ({}, "timer 1:30:00", 90),
        ({"timer five minutes": 5}, "timer five minutes", 5),
        ({"timer five minutes": 5, "timer 2 hours": 120}, "timer five hours", 300),
        ({"timer five minutes": 5, "timer ten minutes": 10}, "timer five minutes", 5),
        ({"timer 2 hour": 120, "timer half an hour": 30}, "timer half an hour", 30),
        ({"timer 5 m": 5, "timer 6 m": 360}, "timer 2 m", 120),
    ],
)
def test_units_and_number_words_are_learned_from_durations(picks, text, length):
    reader = taught(LENGTH, {said: minutes(count) for said, count in picks.items()})
    assert best(reader, LENGTH, text) == minutes(length)


def test_an_unknown_unit_is_never_acted_on():
    reader = taught(LENGTH, {f"timer {count} min": minutes(count) for count in range(1, 9)})
    assert read(reader, LENGTH, "timer 20 min")[0].probability > 0.9
    assert read(reader, LENGTH, "timer 20 hours")[0].probability < 0.9


def test_a_unit_that_changed_is_not_sure_until_the_next_pick():
    reader = taught(
        LENGTH, {**{f"timer {n} min": minutes(n) for n in range(1, 9)}, "timer 9 min": minutes(540)}
    )
    assert read(reader, LENGTH, "timer 20 min")[0].probability < 0.9
    reader.learn(Utterance("timer 2 min"), "do", LENGTH, {"x": minutes(2)})
    assert best(reader, LENGTH, "timer 20 min") == minutes(20)
    reader.learn(Utterance("timer 3 min"), "do", LENGTH, {"x": minutes(3)})
    assert read(reader, LENGTH, "timer 20 min")[0].probability > 0.9


def test_a_unit_that_was_guessed_from_a_number_word_is_not_sure():
    picks = {**{f"timer {n} s": timedelta(seconds=n) for n in range(1, 9)}, "timer sixty min": minutes(60)}
    assert read(taught(LENGTH, picks), LENGTH, "timer 20 min")[0].probability < 0.9


def test_number_words_are_learned_and_joined():
    reader = taught(DEGREES, {"heat to five": 5, "heat to twenty": 20, "heat to 19": 19})
    said = ["five", "twenty", "twenty-five", "twenty five", "nine"]
    assert [best(reader, DEGREES, f"heat to {words}") for words in said] == [5, 20, 25, 25, None]


def test_a_number_that_was_not_said_is_never_acted_on():
    reader = taught(DEGREES, {**{f"heat to {n}": n for n in range(15, 25)}, "heat please": 19})
    assert read(reader, DEGREES, "heat please")[0].probability < 0.9
    assert best(reader, DEGREES, "heat to 22 please") == 22


@pytest.mark.parametrize("wish", ["brr", "it is cold", "好冷", "heat please"])
@pytest.mark.parametrize("earlier", [{}, {"heat to 19": 19}])
def test_one_pick_makes_no_number_word_of_a_wish(wish, earlier):
    assert best(taught(DEGREES, {**earlier, wish: 24}), DEGREES, wish) is None


def test_one_pick_makes_no_duration_of_a_single_word():
    assert best(taught(LENGTH, {"tea": minutes(3)}), LENGTH, "tea") is None


def test_a_number_word_is_learned_from_its_place_or_from_a_second_pick():
    assert best(taught(DEGREES, {"heat to 19": 19, "heat to six": 6}), DEGREES, "six") == 6
    assert best(taught(DEGREES, {"six": 6, "Six": 6}), DEGREES, "heat to six") == 6


@pytest.mark.parametrize(
    ("corrected", "meant", "alike"),
    [
        ("heat to minus 5", -5, "heat to minus 18"),
        ("heat to 70 F", 21, "heat to 60 F"),
        ("heat to 2k", 2000, "heat to 3k"),
        ("heat to 70", 21, "heat to 70"),
    ],
)
def test_a_reading_that_was_corrected_to_an_unsaid_number_is_no_longer_sure(corrected, meant, alike):
    reader = taught(DEGREES, {**{f"heat to {n}": n for n in range(15, 25)}, corrected: meant, "heat to 9": 9})
    assert read(reader, DEGREES, alike)[0].probability <= 0.5
    assert read(reader, DEGREES, "heat to 12")[0].probability > 0.9


def test_a_text_that_was_corrected_is_not_sure_until_it_is_confirmed():
    reader = taught(ITEM, {**{f"add {x}": x for x in ["milk", "eggs", "tea", "soap"]}, "add it": "coffee"})
    assert read(reader, ITEM, "add it")[0].probability <= 0.5
    reader.learn(Utterance("add it"), "do", ITEM, {"x": "it"})
    assert read(reader, ITEM, "add it")[0].probability > 0.9


def test_a_text_that_was_not_said_changes_nothing():
    reader = taught(ITEM, {"add milk to the list": "milk"})
    before = read(reader, ITEM, "add tea to the list")
    assert reader.learn(Utterance("add the usual to the list"), "do", ITEM, {"x": "coffee"}) == {}
    assert read(reader, ITEM, "add tea to the list") == before


def test_slots_of_one_kind_are_told_apart_and_equal_values_get_their_own_spans():
    slots = {"low": Number(), "high": Number(), "room": Text(required=False)}
    reader = ValueReader()
    reader.learn(Utterance("keep hall from 5 to 9"), "do", slots, {"room": "hall", "low": 5, "high": 9})
    spans = reader.learn(Utterance("keep from 7 to 7"), "do", slots, {"low": 7, "high": 7})
    assert spans == {"low": (10, 11), "high": (15, 16)}
    assert read(reader, slots, "keep attic from 1 to 3")[0].values == {"room": "attic", "low": 1, "high": 3}


@pytest.mark.parametrize(("text", "out_of_bounds"), [("heat to 99", ("x",)), ("heat", ()), ("", ())])
def test_a_missing_or_out_of_bounds_value_is_named_and_never_sure(text, out_of_bounds):
    slots = {"x": Number(min=5, max=30)}
    first = read(taught(slots, {f"heat to {n}": n for n in range(15, 25)}), slots, text)[0]
    assert (first.values, first.missing, first.out_of_bounds) == ({}, ("x",), out_of_bounds)
    assert first.probability <= 0.5


@pytest.mark.parametrize(
    ("slot", "values", "message"),
    [
        (Number(), {"y": 1}, "no typed slot 'y'"),
        (Number(), {"x": "1"}, "'x' must be a number"),
        (Number(), {"x": True}, "'x' must be a number"),
        (Number(), {"x": float("nan")}, "'x' must be a number"),
        (Number(), {"x": 10**400}, "'x' must be a number"),
        (Number(max=3), {"x": 4}, "'x' must be at most 3"),
        (Duration(), {"x": 60}, "'x' must be a timedelta"),
        (Duration(min=minutes(2)), {"x": minutes(1)}, "'x' must be at least"),
        (Text(), {"x": " "}, "'x' must not be blank"),
    ],
)
def test_a_bad_value_is_refused_by_name(slot, values, message):
    reader = ValueReader()
    with pytest.raises(InputError, match=message):
        reader.learn(Utterance("set 1"), "do", {"x": slot}, values)
    assert reader.nbytes == 0


def test_bad_slots_are_refused():
    with pytest.raises(InputError, match="max must be at least 5"):
        Number(min=5, max=1)
    with pytest.raises(InputError, match="min must be a timedelta"):
        Duration(min=5)
    with pytest.raises(InputError, match=f"may have {MAX_SLOTS}"):
        read(ValueReader(), {f"s{at}": Text() for at in range(MAX_SLOTS + 1)}, "go")


def test_a_copy_goes_on_alike_and_alone():
    reader = taught(DEGREES, {"heat to five": 5})
    twin = copy.deepcopy(reader)
    before = read(reader, DEGREES, "heat to five")
    twin.learn(Utterance("heat to six"), "do", DEGREES, {"x": 6})
    assert read(reader, DEGREES, "heat to five") == before
    reader.learn(Utterance("heat to six"), "do", DEGREES, {"x": 6})
    assert read(reader, DEGREES, "heat to five") == read(twin, DEGREES, "heat to five") != before


def test_memory_stops_growing(monkeypatch):
    monkeypatch.setattr(tagger, "KEPT_PICKS", 10)
    monkeypatch.setattr(frames, "KEPT_WORDS", 10)
    sizes = [taught(ITEM, {f"add {n} at {-n}": str(n) for n in range(1, end)}).nbytes for end in (30, 90)]
    assert sizes[0] == sizes[1]


def test_any_text_gives_readings_that_can_be_chosen():
    chance = random.Random(0)
    pieces = [
        *"0159,.:-/ ½٣分é\u0301\u200b\n",
        " 1 ",
        " h ",
        " min ",
        "five ",
        "9" * 30,
        "👍🏽",
        "\ud800",
        "000",
    ]
    slots = {"a": Text(max_length=9), "b": Number(min=0), "c": Duration(required=False)}
    reader = ValueReader()
    for _ in range(400):
        utterance = Utterance("".join(chance.choices(pieces, k=chance.choice([1, 4, 12, 200]))))
        readings = reader.read(utterance, "do", slots)
        claims = [reading.probability for reading in readings]
        assert claims == sorted(claims, reverse=True)
        assert 0 < sum(claims) <= 1 + 1e-9
        unsaid = chance.choice([{}, {}, {"b": 7}, {"c": minutes(chance.randrange(3))}])
        reader.learn(utterance, "do", slots, {**chance.choice(readings).values, **unsaid})
