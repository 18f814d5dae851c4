"""Values that a user has corrected aren't acted on."""

from langgame.client import Number, Text, intent

ACTIONS = {
    "off": intent("off", {"device": "lamp"}),
    "pay": intent("pay", {"amount": Number()}),
    "note": intent("note", {"item": Text()}),
}


def test_a_number_that_was_not_said_teaches_the_action_alone(client):
    game = client.start(ACTIONS)
    game.teach([("the rent", "pay", {"amount": 800})])
    best = game.say("the rent").candidates[0]
    assert (best.action, best.values, best.missing) == ("pay", {}, ("amount",))


def test_words_that_changed_what_a_number_meant_make_it_unsure(client):
    game = client.start(ACTIONS)
    game.teach([(f"pay {amount}", "pay", {"amount": amount}) for amount in range(1, 9)])
    game.teach([(f"pay {amount} dozen", "pay", {"amount": 12 * amount}) for amount in range(1, 5)])
    assert game.say("pay 7 dozen").candidates[0].probability <= 0.5
    assert game.say("pay 70").candidates[0].probability > 0.9


def test_one_slip_in_a_value_is_not_acted_on(client):
    game = client.start(ACTIONS)
    right = ("note oat milk", "note", {"item": "oat milk"})
    game.teach([right] * 10 + [("note oat milk", "note", {"item": "milk"})])
    assert game.say("note oat milk").candidates[0].probability < 0.9
    game.teach([right] * 2)
    best = game.say("note oat milk").candidates[0]
    assert best.values == {"item": "oat milk"}
    assert best.probability > 0.9
