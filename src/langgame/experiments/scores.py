"""Table 4: online accuracy, averaged over the players who scrolled least."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from langgame.experiments.replay import Replayed

GROUPS = {"top_10": 10, "top_20": 20, "top_50": 50, "all": None}


class Score(NamedTuple):
    """One game under one learner."""

    player: str
    learner: str
    recorded_scrolls: float | None
    turns: int
    accuracy: float  # in percent
    scrolls: float | None  # the mean rank of the chosen outcomes that were in the list
    held_out: bool = True


class Summary(NamedTuple):
    """One learner's row."""

    top_10: float
    top_20: float
    top_50: float
    all: float
    scrolls: float | None
    players: int
    turns: int
    held_out: bool = True  # false if the learner's weights were fitted on any of the games


def score(game: Replayed) -> Score:
    """The game must have a turn."""
    ranks, listed = game.ranks, [rank for rank in game.ranks if rank is not None]
    accuracy = 100 * ranks.count(0) / len(ranks)
    return Score(
        game.player, game.learner, game.recorded_scrolls, len(ranks), accuracy, _mean(listed), game.held_out
    )


def by_scrolls(scores: Iterable[Score]) -> list[Score]:
    """Fewest recorded scrolls first. Players with no record of them follow, by name."""
    return sorted(scores, key=lambda s: (s.recorded_scrolls is None, s.recorded_scrolls or 0, s.player))


def summarise(scores: Iterable[Score]) -> Summary:
    ranked = by_scrolls(scores)
    groups = {name: fmean(s.accuracy for s in ranked[:size]) for name, size in GROUPS.items()}
    scrolls = _mean([s.scrolls for s in ranked if s.scrolls is not None])
    turns, held_out = sum(s.turns for s in ranked), all(s.held_out for s in ranked)
    return Summary(**groups, scrolls=scrolls, players=len(ranked), turns=turns, held_out=held_out)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
