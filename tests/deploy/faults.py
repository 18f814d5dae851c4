"""Killing, pausing and cutting off containers, in a seeded order."""

import random
import time
from contextlib import contextmanager

from tests.deploy.images import docker
from tests.system import wait_for

KINDS = ("kill", "pause", "cut")
_LONG = 12  # seconds: past the services' timeout on Redis, and the cluster's on a node


@contextmanager
def broken(stack, service, kind):
    container, network = stack.container(service), f"{stack.project}_default"
    if kind == "kill":
        undo = ["start", container]
        docker("kill", container)
    elif kind == "pause":
        undo = ["unpause", container]
        docker("pause", container)
    else:
        settings = stack.inspect(service)["NetworkSettings"]["Networks"][network]
        options = [f"--alias={alias}" for alias in set(settings["Aliases"])]
        if fixed := (settings["IPAMConfig"] or {}).get("IPv4Address"):
            options.append(f"--ip={fixed}")
        undo = ["network", "connect", *options, network, container]
        docker("network", "disconnect", network, container)
    try:
        yield
    finally:
        docker(*undo)


def wait_until_ready(stack, service):
    check = stack.inspect(service)["Config"]["Healthcheck"]["Test"][1]

    def ready():
        answer = stack.run(service, "sh", "-c", f"{check} >/dev/null && echo yes", check=False)
        return answer == "yes" or time.sleep(1)  # asking is costly

    wait_for(ready, 300, f"{service} to be ready")


def inflict(stack, crowd, seed, rounds=1, long_share=0.0):
    """A round has every kind of fault on every container. Yields each, once all players have gone on."""
    chance = random.Random(seed)
    faults = [(service, kind) for service in stack.services() for kind in KINDS]
    crowd.wait_for_everyone()
    starting = set()  # faults go on meanwhile, in other containers
    for _ in range(rounds):
        for service, kind in chance.sample(faults, len(faults)):
            seconds = _LONG if chance.random() < long_share else chance.uniform(0.2, 2)
            if service in starting:
                wait_until_ready(stack, service)
                starting.remove(service)
            with broken(stack, service, kind):
                time.sleep(seconds)
            healed = time.monotonic()
            crowd.wait_for_everyone()
            resumed = time.monotonic() - healed
            if service.startswith(("redis", "node")):  # a cluster is made to lose one node at a time
                wait_until_ready(stack, service)
            elif kind == "kill":
                starting.add(service)
            yield service, kind, seconds, resumed
    for service in starting:
        wait_until_ready(stack, service)
