"""Simulated players: each speaks a generated language, and plays the blocks curriculum in it."""

from langgame.experiments.simulation.language import Dials
from langgame.experiments.simulation.player import Player, simulated_games

__all__ = ["Dials", "Player", "simulated_games"]
