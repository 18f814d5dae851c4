"""Fitting a listener by AdamW, on the log of the probability that it gives to each chosen outcome."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from langgame.compiled import Flags
from langgame.learning.weights import Network

Singles = NDArray[np.float32]

_BATCH = 32


class Example(NamedTuple):
    features: Singles  # shortlist × features
    right: Flags  # which of the shortlist give the chosen outcome


def descend(
    weighted: Sequence[tuple[Example, float]], units=64, epochs=8, rate=0.005, decay=0.3, seed=0, drop=0.0
) -> Network:
    examples, weights = [example for example, _ in weighted], np.array([weight for _, weight in weighted])
    random = np.random.default_rng(seed)
    sample = np.concatenate([example.features for example in examples[:: 1 + len(examples) // 2000]])
    mean, spread = sample.mean(0, np.float64), sample.std(0, np.float64)
    scale = np.where(spread > 1e-6, 1 / np.maximum(spread, 0.05), 0.0)
    width = len(mean)
    # The last unit has no threshold: it is the linear part.
    u = random.normal(0, width**-0.5, (width, units + 1))
    u[:, -1] = 0.0
    parameters = [u, np.zeros(units + 1), np.append(random.normal(0, 0.1, units), 1.0)]
    floor = np.append(np.zeros(units), -np.inf).astype(np.float32)
    firsts, seconds = [np.zeros_like(p) for p in parameters], [np.zeros_like(p) for p in parameters]
    usual = weights.mean()
    steps = max(200, int(epochs * len(examples) / _BATCH))
    order = np.concatenate(
        [random.permutation(len(examples)) for _ in range(steps * _BATCH // len(examples) + 1)]
    )
    for step in range(steps):
        picked = order[step * _BATCH : (step + 1) * _BATCH]
        batch = [examples[at] for at in picked]
        u, d, v = parameters
        sc = scale * (random.random(width) >= drop) / (1 - drop) if drop else scale
        folded = u * sc[:, None]
        x = np.concatenate([example.features for example in batch])
        sizes = np.array([len(example.right) for example in batch])
        starts = np.cumsum(sizes) - sizes
        h = x @ folded.astype(np.float32)
        h += (d - mean @ folded).astype(np.float32)
        np.maximum(h, floor, out=h)
        scores = (h @ v.astype(np.float32)).astype(np.float64)
        p = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts).repeat(sizes), -60.0))
        q = p * np.concatenate([example.right for example in batch])
        errors = p / np.add.reduceat(p, starts).repeat(sizes) - q / np.add.reduceat(q, starts).repeat(sizes)
        live = np.flatnonzero(np.abs(errors) > 3e-4)
        errors *= weights[picked].repeat(sizes) / (usual * _BATCH)
        g, h = errors[live].astype(np.float32), h[live]
        back = (h > floor) * g[:, None]
        by_unit = back.sum(0) * v
        gradients = [((x[live].T @ back) * v - np.outer(mean, by_unit)) * sc[:, None], by_unit, g @ h]
        size = rate * (1 - step / steps)
        for parameter, gradient, first, second in zip(parameters, gradients, firsts, seconds, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.001 * (gradient * gradient - second)
            parameter *= 1 - size * decay
            parameter -= (
                size / (1 - 0.9 ** (step + 1)) * first / (np.sqrt(second / (1 - 0.999 ** (step + 1))) + 1e-8)
            )
        v[-1] = 1.0
    u, d, v = parameters
    folded = u * scale[:, None]
    return Network(folded.T.copy(), d - mean @ folded, v)
