"""Fitting what `semantic` adds to `align`: its mixture for each world, and its second deciding network."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random

import numpy as np

from langgame.encoding.shared import shared_encoder
from langgame.experiments.fitting.deciding import decision_examples, usable_applications
from langgame.experiments.fitting.descent import Example, Schedule, descend
from langgame.experiments.fitting.examples import relabelled, shuffled
from langgame.experiments.fitting.fingerprints import fingerprint, world_of
from langgame.experiments.fitting.mixing import Picks, fit_mixture
from langgame.experiments.fitting.users import Application, Request, users
from langgame.experiments.vectors import Encode, encoded, encoded_world
from langgame.learning.evidence import DECISION
from langgame.learning.table import set_up
from langgame.learning.turn import Turn
from langgame.learning.weights import ANY, Model, Network, Weights, encode
from langgame.numeric.compiled import Flags, Floats
from langgame.parser.align.learner import Align
from langgame.parser.semantic.learner import EVIDENCE, FEATURE, FEATURES, VectorAdviser, semantic
from langgame.parser.semantic.mixture import MIXTURE, Mixture, mixture_network
from langgame.pragmatics.decision import DecidingListener
from langgame.pragmatics.semantic import OWN_FEATURES, SecondDecider
from langgame.sources.record import Record
from langgame.worlds import custom

SEMANTIC = "semantic"

_MOST_GAMES = 20  # of a world
_LABELLED_TURNS = 300
_PLAIN_TURNS = 150
_ENCIPHERED_TURNS = 100
_REQUESTS = 20_000
_LENGTH_POWER = 0.4  # an example's weight is divided by its user's number of requests to this power
_TEACHER = Schedule(units=31, epochs=20.0, rate=0.01, decay=0.1, dropout=0.1)
_STUDENT = Schedule(units=31, epochs=20.0, rate=0.01, decay=0.01, dropout=0.0, imitation=0.8)
# The deciding network's scores are multiplied by this. Otherwise it acts on many more new phrases than
# `align` does, and so makes more wrong automatic actions.
_CONFIDENCE = 0.8

_ALIGN_ALONE = np.eye(len(FEATURE))[FEATURE.align]


def fit_semantic(
    records: Iterable[Record],
    base: Weights,
    advance: Callable[[float], None] = lambda _: None,
    encode_text: Encode | None = None,
) -> Weights:
    """`base`, with models of `semantic` for the games' worlds. `advance` is told of one step in all."""
    once = cache(encode_text or shared_encoder().encode)
    by_world = defaultdict(list)
    for turns in sorted([record.turns for record in records if record.turns], key=fingerprint):
        by_world[world_of(turns)].append([turn._replace(vector=b"") for turn in turns])

    models = dict(base.models)
    for world, all_games in sorted(by_world.items()):
        games = all_games[:_MOST_GAMES]
        copies = [_picks(encoded(copy, once), base) for turns in games for copy in _copies(turns)]
        if picks := [found for found in copies if found]:
            mixture = mixture_network(FEATURES, *fit_mixture(picks, _ALIGN_ALONE))
            model = Model({MIXTURE: mixture}, None, frozenset(map(fingerprint, games)))
            if world == ANY:
                kept = models[SEMANTIC, ANY].networks.get(DECISION) if (SEMANTIC, ANY) in models else None
                undecided = encode({**models, (SEMANTIC, ANY): model})
                if decision := _decision(games, undecided, once) or kept:
                    model = replace(model, networks={**model.networks, DECISION: decision})
            models[SEMANTIC, world] = model
        advance(1 / len(by_world))
    return encode(models)


def enciphered(turns: Sequence[Turn]) -> list[Turn]:
    """The same game in a language that no encoder knows: its letters are swapped for one another."""
    letters = sorted({letter for turn in turns for letter in turn.utterance.lower() if letter.isalpha()})
    cipher = dict(zip(map(ord, letters), Random(0).sample(letters, len(letters)), strict=True))
    return [turn._replace(utterance=turn.utterance.lower().translate(cipher), values=None) for turn in turns]


def _copies(turns: Sequence[Turn]) -> list[Sequence[Turn]]:
    if not turns[0].world.changes:
        return [turns[:_PLAIN_TURNS]]
    return [
        relabelled(turns[:_LABELLED_TURNS], 1.0),
        relabelled(shuffled(turns, 0)[:_PLAIN_TURNS], 0.0),
        relabelled(enciphered(shuffled(turns, 1)[:_ENCIPHERED_TURNS]), 1.0),
    ]


class _Recorder(Mixture):
    """It leaves the lists to `align`, and keeps what a mixture would have learned from."""

    def __init__(self) -> None:
        super().__init__(mixture_network(FEATURES, _ALIGN_ALONE, np.eye(len(FEATURES))), FEATURES)
        self.shortlists: list[tuple[Floats, Flags]] = []

    def learn(self, x: Floats, right: Flags) -> None:
        self.shortlists.append((x, right))


def _picks(turns: Sequence[Turn], base: Weights) -> Picks | None:
    recorder = _Recorder()
    parser = Align(set_up("align", None, base), VectorAdviser({ANY: recorder}, None))
    for turn in turns:
        scene = turn.scene()
        if not turn.forgotten and (chosen := turn.chosen_in(scene)) is not None:
            parser.learn(turn.utterance, scene, chosen)
    return Picks(recorder.shortlists) if recorder.shortlists else None


def _decision(games: Sequence[Sequence[Turn]], weights: Weights, encode_text: Encode) -> Network | None:
    """`weights` lack the network that this fits. There is none if the games are too small."""
    applications = usable_applications([Application([t for t in turns if not t.state]) for turns in games])
    first = weights.models["align", ANY].networks.get(DECISION)
    if not (applications and first):
        return None
    decider = SecondDecider(first, None)
    weighted: list[tuple[Example, float]] = []
    for seed, application in enumerate(applications, 1):
        chance = Random(seed)
        for requests in users(application, applications, chance):
            parser = semantic(set_up(SEMANTIC, None, weights))
            listener = DecidingListener(set_up("align", None, weights))
            heard = _encoded_requests(requests, encode_text)
            found = decision_examples(heard, parser, listener, chance, decider.second_options)
            weighted += [(one, len(found) ** -_LENGTH_POWER) for one in found]
            if len(weighted) >= _REQUESTS * seed / len(applications):
                break
    network = descend([*EVIDENCE, *OWN_FEATURES], weighted, teacher=_TEACHER, student=_STUDENT)
    return replace(network, output=_CONFIDENCE * network.output)


def _encoded_requests(requests: Sequence[Request], encode_text: Encode) -> list[Request]:
    """All of one user's requests have the same actions, though some may be off offer."""
    world = encoded_world(custom.world_of(requests[0].scene.actions.trees), encode_text)
    heard = []
    for request in requests:
        old = request.scene
        scene = world.scene("", old.actions.ids[old.outcome_of >= 0].tolist() if old.limited else ())
        heard.append(request._replace(scene=scene.with_vector(encode_text(request.utterance))))
    return heard
