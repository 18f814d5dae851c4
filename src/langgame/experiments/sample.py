"""The games that an experiment is about, chosen and replayed so that its figures are fair."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from langgame.errors import InputError
from langgame.experiments.fitting.fingerprints import is_held_out
from langgame.experiments.fitting.shipped_folds import FOLDS
from langgame.experiments.replay import Plan
from langgame.experiments.scores import GROUPS, by_scrolls, means
from langgame.history.participants import Participant
from langgame.learning.table import kind_of
from langgame.learning.weights import Weights
from langgame.log.scope import EVERYTHING, NO_STUDY, chosen_scope, is_in_scope
from langgame.sources.reading import Source
from langgame.sources.record import Record, takes_simulated

T = TypeVar("T")
Progress = Callable[[str, float], AbstractContextManager[Callable[[float], None]]]

_NAMED_SOURCES = 5
_OF_EXCLUDED = "of excluded participants"


@contextmanager
def silently(description: str, total: float) -> Iterator[Callable[[float], None]]:
    yield lambda _: None


@dataclass(frozen=True)
class LeftOut:
    """Stands in for a game that is outside a `Scope`."""

    why: str


class Sample:
    """The games with a turn: people's or, if there are none or `simulated` is set, simulated players'."""

    def __init__(
        self,
        records: Iterable[Record],
        *,
        simulated: bool = False,
        study: str | None = EVERYTHING,
        participants: Mapping[str, Sequence[Participant]] | None = None,
    ) -> None:
        """With `study` None, the sample is the only study there is, if any. `participants` are by study."""
        given = list(records)
        participants = participants or {}
        self.scope = chosen_scope(study, {*participants, *(record.study for record in given)} - {NO_STUDY})
        in_scope = [record for record in given if is_in_scope(record.study, self.scope)]
        everyone = _not_excluded(in_scope, participants)
        played = [record for record in everyone if any(turn.is_choice for turn in record.turns)]
        studies = {name: members for name, members in participants.items() if is_in_scope(name, self.scope)}
        # Someone who consented and never took a turn is still counted in their study.
        kinds = {record.simulated for record in played}
        kinds = kinds or {member.simulated for members in studies.values() for member in members}
        self.simulated = takes_simulated(kinds, simulated)
        self.participants = {
            name: [member for member in members if member.simulated == self.simulated]
            for name, members in studies.items()
        }
        chosen = [record for record in played if record.simulated == self.simulated]
        # A game that is in two sources would count twice, and the order of sources would move the intervals.
        # A participant's blocks are different games, even if they were played alike.
        distinct = {
            (r.player, r.study, r.condition, r.learner, r.study and r.game, digest(r)): r for r in chosen
        }
        self.records = [distinct[key] for key in sorted(distinct)]
        self.digests = [key[-1] for key in sorted(distinct)]
        self.hash = sha256(" ".join(sorted(self.digests)).encode()).hexdigest()
        others = "by people" if self.simulated else "by simulated players, which --simulated chooses"
        left_out = {
            _outside(self.scope): len(given) - len(in_scope),
            _OF_EXCLUDED: len(in_scope) - len(everyone),
            "with no feedback": len(everyone) - len(played),
            others: len(played) - len(chosen),
            "that repeat another exactly": len(chosen) - len(distinct),
        }
        self.notes = _notes(left_out)
        scrolls = self.by_player(record.scrolls for record in self.records)
        names = dict.fromkeys(record.player for record in self.records)
        self.players = by_scrolls(names, scrolls)
        # A page is made to be passed on, so it calls a participant by their game's id and not by their own.
        self.shown = {name: name for name in names} | {
            record.player: record.game
            for record in sorted(self.records, key=lambda record: record.game, reverse=True)
            if record.study and record.game
        }
        if len(names) < len(self.records):
            self.notes.append("Games under the same name are one player's, who counts once, with their mean.")
        self.ranked = len(scrolls) == len(names)
        # Table 4's groups. Without recorded scrolls there is no top.
        self.groups = {
            name.replace("_", " "): self.players[:size]
            for name, size in GROUPS.items()
            if size is None or (size < len(names) and size <= len(scrolls))
        }

    def check_played(self) -> None:
        """Refuse a study in which nobody has taken a turn, for work that needs one."""
        if not self.records:
            raise InputError("no game in the sources has a turn with feedback")

    def by_player(self, values: Iterable[float | None]) -> dict[str, float]:
        """Turn a value for each game into one for each player, who gets the mean of their games."""
        return means(zip((record.player for record in self.records), values, strict=True))

    def seen_by(self, plan: Plan) -> dict[str, set[str]]:
        """Return, for each learner whose weights were fitted on some of the games, those games' players."""
        seen = defaultdict(set)
        for learner in filter(lambda learner: kind_of(learner).fitted, plan.learners):
            for record in self.records:
                if not is_held_out(record.turns, plan.setup(record, learner)):
                    seen[learner].add(record.player)
        return dict(seen)

    def fold_weights(self, seen: Mapping[str, set[str]], progress: Progress = silently) -> dict[str, Weights]:
        """Return, for each player that `seen_by` found, weights that were fitted on the other folds."""
        if not seen or len(self.players) < 2:
            return {}
        from langgame.experiments.fitting.folds import held_out_weights

        with progress("Refitting, to hold each player out", FOLDS) as advance:
            weights = held_out_weights(self.records, list(seen), FOLDS, advance)
        return {player: weights[player] for players in seen.values() for player in players}


def _not_excluded(
    records: Iterable[Record], participants: Mapping[str, Sequence[Participant]]
) -> list[Record]:
    """Drop excluded participants' games. The others' blocks get one name, which an anonymous log lacks."""
    owners = {
        block.game_id: member
        for members in participants.values()
        for member in members
        for block in member.blocks
    }
    kept = []
    for record in records:
        owner = owners.get(record.game)
        if owner is None:
            kept.append(record)
        elif owner.exclusion is None:
            kept.append(replace(record, player=owner.id or owner.blocks[0].game_id))
    return kept


class Scope:
    """One study's games, without those of excluded participants. Unlike a `Sample`, it holds none."""

    def __init__(self, study: str | None, participants: Mapping[str, Sequence[Participant]]) -> None:
        self._scope = chosen_scope(study, participants)
        self._excluded = {
            block.game_id
            for members in participants.values()
            for member in members
            if member.exclusion is not None
            for block in member.blocks
        }

    def select(self, record: Record) -> Record | LeftOut:
        if not is_in_scope(record.study, self._scope):
            return LeftOut(_outside(self._scope))
        return LeftOut(_OF_EXCLUDED) if record.game in self._excluded else record


def without_left_out(games: Iterable[T | LeftOut], tell: Callable[[str], None]) -> Iterator[T]:
    """Yield the games that were selected, or their results, and then say what was left out."""
    left_out: Counter[str] = Counter()
    for game in games:
        if isinstance(game, LeftOut):
            left_out[game.why] += 1
        else:
            yield game
    for note in _notes(left_out):
        tell(note)


def _outside(scope: str) -> str:
    return f"outside the study {scope}" if scope else "of studies"


def _notes(left_out: Mapping[str, int]) -> list[str]:
    return [f"Left out: games {why} ({count:,})." for why, count in left_out.items() if count]


def digest(record: Record) -> str:
    """Hash what the player did, whatever format it was read from."""
    hashed = sha256(ascii(record.player).encode())
    worlds = {id(turn.world): turn.world for turn in record.turns}
    actions = {
        key: sha256(
            ascii(
                [(n.symbol, n.label, *n.labels[1:]) for t in world.actions.trees for n in t.nodes()]
            ).encode()
        )
        for key, world in worlds.items()
    }
    for turn in record.turns:
        said = turn.state, turn.utterance, turn.outcome, list(map(int, turn.allowed)), turn.rank, turn.taught
        hashed.update(actions[id(turn.world)].digest() + ascii(said).encode())
        if turn.forgotten:
            hashed.update(f"forgotten at {turn.forgotten}".encode())
    return hashed.hexdigest()


def source_name(sources: Iterable[Source]) -> str:
    """Name the sources in a way that is fit to publish, with no password and no parent folder."""
    names = [
        "a Redis" if re.match(r"\w+://", str(source)) else Path(source).resolve().name for source in sources
    ]
    shown = ", ".join(names[:_NAMED_SOURCES])
    more = len(names) - _NAMED_SOURCES
    return f"{shown} and {more:,} more" if more > 0 else shown
