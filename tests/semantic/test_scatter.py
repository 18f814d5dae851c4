"""The whitened likeness of `semantic`, against the textbook's formulas."""

import numpy as np
import pytest

from langgame.parser.semantic.examples import Examples
from langgame.parser.semantic.labels import direction
from langgame.parser.semantic.scatter import PENALTY, Scatter

WIDTH = 8
IDS = np.arange(4, dtype=np.int32)


def test_online_whitening_equals_that_of_all_examples_at_once():
    """Actions 0 and 2 have labels, and only 0 and 1 are picked."""
    random = np.random.default_rng(0)
    label, other_label, asked, *said = (random.bytes(WIDTH) for _ in range(23))
    labels = np.array([direction(label), np.zeros(WIDTH), direction(other_label), np.zeros(WIDTH)])
    groups = [[labels[0]], [], [labels[2]]]
    examples = Examples(WIDTH)
    scatter = Scatter(WIDTH)
    for at, vector in enumerate(said):
        action = at % 2
        means, counts = examples.means(IDS, labels)
        scatter.learn(direction(vector), means[action], counts[action])
        examples.learn(vector, action, labels[action])
        groups[action].append(direction(vector))

    residuals = np.vstack([group - np.mean(group, axis=0) for group in groups])
    whitening = np.linalg.cholesky(np.linalg.inv(PENALTY * np.eye(WIDTH) + residuals.T @ residuals))
    utterance = direction(asked) @ whitening
    means = np.array([np.mean(group, axis=0) for group in groups]) @ whitening
    cosines = means @ utterance / np.linalg.norm(means, axis=1) / np.linalg.norm(utterance)
    distances = np.linalg.norm(means - utterance, axis=1) / np.linalg.norm(utterance)

    found = scatter.likeness(direction(asked), examples.means(IDS, labels)[0])
    assert found.cosine == pytest.approx([*cosines, 0])
    assert found.discriminant == pytest.approx([*(1 - distances**2) / 2, 0])
