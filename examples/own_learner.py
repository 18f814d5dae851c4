"""A learner of your own. From the checkout:

langgame replay players --learner examples.own_learner:Counting --learner examples.own_learner:Counting+prag
"""

import math
from collections import Counter, defaultdict
from functools import cache

import numpy as np


@cache
def symbols(action):
    return tuple(node.symbol for node in action.nodes())


class Counting:
    """Counts which words go with which symbols, and expects each word to stand for a symbol of the action."""

    def __init__(self, smoothing=0.1, brevity=0.5):
        self.smoothing, self.brevity = smoothing, brevity
        self.pairs = defaultdict(Counter)
        self.totals = Counter()

    def score(self, utterance, actions, state):
        fits = [self.fit(word) for word in utterance.lower().split() if word in self.pairs]
        return [
            sum(math.log(sum(fit[s] for s in symbols(action)) / action.size + 1e-3) for fit in fits)
            - self.brevity * action.size
            for action in actions
        ]

    def learn(self, utterance, actions, state, meant):
        scores = np.where(meant, self.score(utterance, actions, state), -np.inf)
        action = actions[scores.argmax()]
        for word in utterance.lower().split():
            self.pairs[word].update(symbols(action))
            self.totals.update(symbols(action))

    def fit(self, word):
        """P(word | symbol), for each symbol."""
        return Counter({s: n / (self.totals[s] + self.smoothing) for s, n in self.pairs[word].items()})
