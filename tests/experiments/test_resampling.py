from itertools import product

import numpy as np
import pytest

from langgame.experiments import resampling


@pytest.mark.parametrize("size", [6, 10, 40])
def test_an_interval_covers_the_true_mean_95_times_in_100(size, monkeypatch):
    monkeypatch.setattr(resampling, "RESAMPLES", 1000)
    samples = np.random.default_rng(1).normal(size=(600, size)).tolist()
    covered = [low < 0 < high for _, low, high in map(resampling.mean, samples)]
    assert 0.92 < np.mean(covered) < 0.975


def test_too_few_players_get_no_interval():
    assert resampling.mean([1, 2, 3, 6]) == (3, None, None)
    assert resampling.difference([1, 2], range(10)).low is None
    assert resampling.correlation([1, 1, 1, 1, 1], range(5)) is None


def test_the_paired_test_agrees_with_trying_every_sign():
    gains = np.array([3, -1, 4, 1, -5, 9, 2, 6])
    exact = np.mean([abs(gains @ signs) >= gains.sum() for signs in product((1, -1), repeat=8)])
    assert resampling.paired_test(gains.tolist()) == pytest.approx(exact, abs=0.015)
    assert resampling.paired_test([0] * 8) == 1


def test_the_unpaired_test_finds_that_2_of_20_deals_part_three_from_three():
    assert resampling.unpaired_test([1, 2, 3], [7, 8, 9]) == pytest.approx(0.1, abs=0.01)


def test_correlation_is_of_ranks_with_ties_shared():
    assert resampling.correlation([1, 2, 3, 4, 500], [5, 6, 7, 8, 7]).value == pytest.approx(0.8207827)
