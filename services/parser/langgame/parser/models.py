"""Each game's literal model, which follows the turns that the game service sends."""

import logging
from dataclasses import asdict, dataclass, field
from weakref import WeakValueDictionary

from langgame.history.actions import change_from
from langgame.learning.halves import Literal
from langgame.learning.phrases import NO_ACTION
from langgame.learning.table import literal_half
from langgame.learning.turn import Example, teach, teach_rejection
from langgame.parser.completions import complete, index_bytes
from langgame.parser.filler import SIGNS, SlotFiller
from langgame.parser.pickling import UnfitError, pickled, unpickled
from langgame.protocol.value_messages import given_in
from langgame.rpc import fillings, readings
from langgame.rpc.projections import Projection, Projections
from langgame.rpc.status import refusal_of
from langgame.runtime.heavy import carry_out
from langgame.v1.parser_pb2 import ParserCall, ParserReply, Utterance
from langgame.worlds.changes import held_change
from langgame.worlds.table import world_named
from langgame.worlds.world import Scene

_UNRESTED_GAMES = 64  # of those with many actions, so many keep what they worked out for their last list

# Within these limits, completing a text takes some milliseconds.
_LIGHT_TEXT = 80  # characters; each of its words is looked for in each pick
_LIGHT_ALLOWED = 200  # actions
_LIGHT_PICKS_BYTES = 300_000  # about 1,000 picks of a few words, and fewer of many


@dataclass
class Model:
    """A game's literal half, and what reads its values. They are snapshotted together."""

    literal: Literal
    filler: SlotFiller = field(default_factory=SlotFiller)

    @property
    def nbytes(self) -> int:
        return self.literal.nbytes + self.filler.nbytes

    def rest(self) -> None:
        """Let go of the workings of the last list, if the half keeps any."""
        if rest := getattr(self.literal, "rest", None):
            rest()


class Models(Projections[Model]):
    """The literal halves of the games in memory."""

    def __init__(self) -> None:
        super().__init__(lambda setup: Model(literal_half(setup)), "parser")
        self._unrested: WeakValueDictionary[bytes, Projection[Model]] = WeakValueDictionary()  # oldest first

    async def answer(self, call: ParserCall, reply: ParserReply) -> None:
        try:
            await self._answer(call, reply)
        except Exception as error:
            reply.Clear()
            reply.refusal.CopyFrom(refusal_of(error))

    async def _answer(self, call: ParserCall, reply: ParserReply) -> None:
        base = call.base
        if base.forget:
            self.held.drop(base.setup)
            return
        game = self.held.get(base.setup) or self.start(base)
        if game is None:
            reply.holdings.lacks_weights = True
            return
        async with game.lock:
            try:
                if base.snapshot:
                    await self.restore(game, base)
                if not (_is_light_keystroke(game, call) and _completes_to_listed(game, call, reply)):
                    await carry_out(lambda: _consult(self, game, call, reply), heavy=base.heavy)
            finally:
                self.held.weigh(base.setup, game.nbytes, game.shared)
        if game.editions[-1].large:
            self._rest_oldest(base.setup, game)

    def _rest_oldest(self, key: bytes, latest: Projection[Model]) -> None:
        """A list may never be answered, and with many actions its workings outweigh all that was learned."""
        self._unrested.pop(key, None)
        self._unrested[key] = latest
        if len(self._unrested) > _UNRESTED_GAMES:
            oldest = self._unrested.pop(next(iter(self._unrested)), None)
            if oldest:
                oldest.half.model.rest()

    def _dump(self, game: Projection[Model]) -> bytes | None:
        model = game.half.model
        model.rest()
        try:
            state = model.literal, model.filler, game.picks
            return pickled(state, game.editions, self._weights[game.about.weights])
        except UnfitError as error:
            logging.getLogger(__name__).info("a game gets no snapshot: %s", error)
            return None

    def _load(self, game: Projection[Model], data: bytes) -> Model:
        literal, filler, game.picks = unpickled(data, game.editions, self._weights[game.about.weights])
        return Model(literal, filler)


def _consult(models: Models, game: Projection[Model], call: ParserCall, reply: ParserReply) -> None:
    """Learn the call's turns and answer its question, or say which earlier state this service holds."""
    game.enter(call.base.epoch)
    half = game.half
    editions = game.editions
    if not editions:
        editions.append(world_named(game.about.world))
    if call.edition == len(editions):
        change = change_from(call.change) if call.HasField("change") else held_change(call.change_digest)
        if change:
            editions.append(editions[-1].changed(change))
            _weigh_world(game)
    if call.base.probe or call.edition >= len(editions) or not half.reach(call.base.head):
        reply.holdings.heads.extend(half.heads)
        reply.holdings.edition = len(editions) - 1
        return
    game.picks.back_to(call.base.head)
    if call.base.save:
        reply.snapshot = models.snapshot(game, call.base)
    try:
        _learn(game, call, reply)
    except Exception:
        half.restart()  # it may be half changed
        raise
    if call.fill:
        _fill(game, call, reply)
    elif call.HasField("question"):
        _read(game, call, reply)
    if call.meanings:
        for meaning in half.model.literal.meanings():
            if meaning.word not in SIGNS.values():
                reply.meanings.add(**asdict(meaning))


def _read(game: Projection[Model], call: ParserCall, reply: ParserReply) -> None:
    """Give the reading of the question, and its completions if it may be half typed."""
    text = call.question.text
    if call.typing:
        if _completes_to_listed(game, call, reply):
            return
        text = reply.completions.utterance
    scene = _scene(game, call.question)
    model = game.half.model
    readings.pack(model.literal.parse(model.filler.masked(text, scene), scene), reply.reading)


def _completes_to_listed(game: Projection[Model], call: ParserCall, reply: ParserReply) -> bool:
    """Give the question's completions, and say whether the caller has the list for the completed text."""
    if not reply.HasField("completions"):
        scene = _scene(game, call.question)
        completions = complete(call.question.text, scene, game.picks.all)
        _weigh_world(game, scene)  # the first completion builds an index
        reply.completions.weights = completions.weights.astype("<f8", copy=False).tobytes()
        reply.completions.known = completions.known
        reply.completions.finished = completions.finished
        reply.completions.utterance = completions.utterance
    return reply.completions.utterance == call.listed


def _is_light_keystroke(game: Projection[Model], call: ParserCall) -> bool:
    """Whether the call only asks for a short text's completions, for which all is at hand."""
    base = call.base
    question = call.question
    if not call.listed or call.turns or base.snapshot or base.save:
        return False
    if (base.epoch, base.head, question.edition) != (game.epoch, game.half.head, len(game.editions) - 1):
        return False
    picks = game.picks.all
    if picks and picks[-1].number > base.head:  # the half has started again, and they have yet to go
        return False
    if len(question.text) > _LIGHT_TEXT or len(question.allowed) > _LIGHT_ALLOWED:
        return False
    if game.picks.nbytes > _LIGHT_PICKS_BYTES:
        return False
    world = game.editions[-1]
    return not world.slow and index_bytes(world.actions) > 0


def _fill(game: Projection[Model], call: ParserCall, reply: ParserReply) -> None:
    scene = _scene(game, call.question)
    for at, action in enumerate(call.fill):
        ways = reply.fillings.add().ways
        for filling in game.half.model.filler.fill(
            call.question.text, scene, action, varied=at < call.varied
        ):
            fillings.pack(filling, ways.add(probability=filling.probability))


def _learn(game: Projection[Model], call: ParserCall, reply: ParserReply) -> None:
    for turn in call.turns:
        example = None if turn.forgotten else _take(game, turn)
        game.learned(turn.number)
        if turn.number > call.examples_after:
            message = reply.examples.add(number=turn.number)
            if example:
                readings.pack(example.reading, message.reading)
                message.chosen = example.chosen or 0
                message.rejected = example.chosen is None


def _take(game: Projection[Model], turn: Utterance) -> Example | None:
    scene = _scene(game, turn)
    chosen = None if turn.rejected else scene.find(turn.outcome)
    game.picks.add(turn.number, _action_giving(chosen, scene), turn.text)
    model = game.half.model
    text = model.filler.learn(turn.text, scene, chosen, given_in(turn))
    if turn.rejected:
        return teach_rejection(model.literal, text, scene)
    return teach(model.literal, text, scene, chosen)


def _action_giving(outcome: int | None, scene: Scene) -> int:
    """The id of the outcome's first action. Where there are states, an outcome doesn't single one out."""
    if outcome is None or scene.state:
        return NO_ACTION
    return scene.action_giving(outcome)


def _scene(game: Projection[Model], utterance: Utterance) -> Scene:
    scene = game.editions[utterance.edition].scene(utterance.state, list(utterance.allowed))
    _weigh_world(game, scene)
    return scene.with_vector(utterance.vector, utterance.token_vectors)


def _weigh_world(game: Projection[Model], scene: Scene | None = None) -> None:
    """Note the memory of the game's editions, and of the tables of the scene's actions."""
    world = game.editions[-1]
    tables = scene.actions.nbytes if scene else 0
    index = index_bytes(scene.actions) if scene else 0
    game.world_bytes = world.nbytes + tables + index
    game.shared = world.shared
    if scene and tables:
        game.shared = {**game.shared, (id(scene.actions), tables): tables}
    if scene and index:
        game.shared = {**game.shared, (id(scene.actions), "index"): index}
