"""The long fault run of docs/deploy.md: python -m benchmarks.faults --rounds 4 replicas cluster"""

import argparse
import statistics
import tempfile
from pathlib import Path

from langgame.sources.reading import read_records
from tests.deploy.crowd import Crowd
from tests.deploy.faults import inflict
from tests.deploy.stack import Stack
from tests.needs import SHARED

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("overrides", nargs="*", help="replicas, cluster, or both")
parser.add_argument("--rounds", type=int, default=12, help="each kills, pauses and cuts off every container")
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--players", type=Path, default=SHARED / "shrdlurn" / "players", help="the study's logs")
given = parser.parse_args()

scripts = [record.turns for record in read_records([given.players], lambda _: None)]
with Stack(*given.overrides) as stack, tempfile.TemporaryDirectory() as folder:
    addresses = [stack.address, *([stack.second_address] if "replicas" in given.overrides else [])]
    with Crowd(addresses, scripts, size=16, pause=0.5) as crowd:
        waits = []
        for service, kind, seconds, resumed in inflict(
            stack, crowd, given.seed, given.rounds, long_share=0.1
        ):
            waits.append(resumed)
            print(
                f"{len(waits):3} {kind} {service} for {seconds:.1f} s; all on again {resumed:.1f} s later",
                flush=True,
            )
        crowd.audit(stack, Path(folder))
print(f"The audit passed. Faults: {len(waits)}. Games: {len(crowd.told):,}. Turns: {crowd.turns:,}.")
print(f"Seconds until every player went on: median {statistics.median(waits):.1f}, longest {max(waits):.1f}.")
