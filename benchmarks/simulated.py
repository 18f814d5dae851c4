"""The figures of docs/experiments.md for simulated players.

python benchmarks/simulated.py dials
python benchmarks/simulated.py memory
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from langgame.experiments import resampling
from langgame.experiments.replay import Plan, replay_games
from langgame.experiments.scores import score
from langgame.experiments.simulation import Dials, simulated_games

LANGGAME = [sys.executable, "-m", "langgame.cli"]
LEARNERS = ["memorize", "full+prag", "align"]
DIALS = {"synonyms": (2, 4, 8), "compositionality": (0.75, 0.5, 0), "noise": (0.1, 0.3), "free_order": (1,)}
GAME_TURNS = 100


def dials(players: int) -> None:
    print(f"| Language | {' | '.join(f'`{name}`' for name in LEARNERS)} |\n| --- |{' --- |' * len(LEARNERS)}")
    for setting in [{}, *({dial: value} for dial, values in DIALS.items() for value in values)]:
        games = replay_games(simulated_games(players, dials=Dials(**setting)), Plan(LEARNERS))
        means = [
            resampling.mean([score(game).accuracy for game in some]) for some in zip(*games, strict=True)
        ]
        name = (
            "".join(f"`--{dial.replace('_', '-')} {value}`" for dial, value in setting.items()) or "regular"
        )
        print(
            f"| {name} | {' | '.join('{:.1f} [{:.1f}, {:.1f}]'.format(*mean) for mean in means)} |",
            flush=True,
        )


def memory(turns: int) -> None:
    """The peak memory of `langgame replay`, on a log and on its first tenth and hundredth."""
    with TemporaryDirectory() as folder:
        log, part = Path(folder, "log.jsonl"), Path(folder, "part.jsonl")
        sizes = ["--players", str(turns // GAME_TURNS), "--turns", str(GAME_TURNS)]
        subprocess.run([*LANGGAME, "simulate", *sizes, "-o", log], check=True)
        print("| Turns | Games | Peak memory, MB |\n| --: | --: | --: |")
        for games in (turns // GAME_TURNS // share for share in (100, 10, 1)):
            with log.open() as whole, part.open("w") as file:
                file.writelines(
                    line for _, line in zip(range(games * (1 + 2 * GAME_TURNS)), whole, strict=False)
                )
            command = [*LANGGAME, "replay", part, "--learner", "full+prag", "--jobs", "1", "--json"]
            with subprocess.Popen(command, stdout=subprocess.PIPE) as replay:
                row = json.load(replay.stdout)["learners"]["full+prag"]
                peak = os.wait4(replay.pid, 0)[2].ru_maxrss
            print(f"| {row['turns']:,} | {row['players']:,} | {peak / 1024:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["dials", "memory"])
    parser.add_argument("--players", type=int, default=40, help="for each setting of the dials")
    parser.add_argument("--turns", type=int, default=1_000_000, help="in the largest log")
    arguments = parser.parse_args()
    if arguments.what == "dials":
        dials(arguments.players)
    else:
        memory(arguments.turns)
