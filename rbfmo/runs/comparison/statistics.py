"""Tests between variants."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from rbfmo.arrays import Array

ALPHA = 0.05
NO_DIFFERENCE, TOO_FEW = "no difference shown", "too few seeds to tell"
BySeed = Mapping[int, float]  # seed: value, higher is better


@dataclass(frozen=True)
class Test:
    name: str
    seeds: int
    effect: float  # rank-biserial correlation: 1 if the first always wins, -1 if it always loses
    p: float
    least_p: float  # what a perfect separation would give with this many seeds


def two_sample_test(first: BySeed, second: BySeed) -> Test:
    """Wilcoxon's signed ranks on shared seeds; Mann-Whitney where most seeds are not shared."""
    shared = sorted(first.keys() & second.keys())
    if 2 * len(shared) > min(len(first), len(second)):
        differences = np.array([first[seed] - second[seed] for seed in shared])
        unequal = differences[differences != 0]
        ranks = stats.rankdata(np.abs(differences))  # as in Pratt's method, ties count
        effect = float(ranks @ np.sign(differences) / ranks.sum())
        p = float(stats.wilcoxon(unequal).pvalue) if len(unequal) else 1.0
        return Test("paired", len(shared), effect, p, 2.0 ** (1 - len(shared)))
    m, n = len(first), len(second)
    arrangements = math.comb(m + n, m)
    # With ties, SciPy's default is an approximation that fails on few seeds.
    exact = stats.PermutationMethod(np.inf) if min(m, n) > 1 and arrangements <= 20_000 else "auto"
    result = stats.mannwhitneyu(list(first.values()), list(second.values()), method=exact)
    effect = float(2 * result.statistic / (m * n) - 1)
    p = max(float(np.nan_to_num(result.pvalue, nan=1.0)), 2 / arrangements)
    return Test("unpaired", min(m, n), effect, p, 2 / arrangements)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down adjustment, which SciPy lacks."""
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(
        np.array(p_values)[order] * np.arange(len(order), 0, -1)
    )
    return np.minimum(adjusted, 1.0).tolist()


def pairwise(samples: Mapping[str, BySeed]) -> pd.DataFrame:
    """Test every pair of variants, as one family."""
    pairs = list(combinations(samples, 2))
    tests = [two_sample_test(samples[first], samples[second]) for first, second in pairs]
    rows = []
    for (first, second), test, p in zip(
        pairs, tests, holm([test.p for test in tests]), strict=True
    ):
        verdict = _verdict(test, p, len(tests), ("first is better", "second is better"))
        rows.append((first, second, verdict, test.effect, p, test.seeds, test.name))
    return pd.DataFrame(
        rows, columns=["first", "second", "verdict", "effect", "p_holm", "seeds", "test"]
    )


def against(samples: Mapping[str, BySeed], baseline: str) -> dict[str, str]:
    """Each other variant's verdict against the baseline, as one family of tests."""
    others = [label for label in samples if label != baseline and baseline in samples]
    tests = [two_sample_test(samples[label], samples[baseline]) for label in others]
    return {
        label: _verdict(test, p, len(tests), ("better", "worse"))
        for label, test, p in zip(others, tests, holm([test.p for test in tests]), strict=True)
    }


def _verdict(test: Test, p: float, tests: int, words: tuple[str, str]) -> str:
    if p < ALPHA:
        return words[test.effect <= 0]
    return TOO_FEW if test.least_p * tests >= ALPHA else NO_DIFFERENCE


def friedman(ranks: Array) -> float | None:
    """The p of Friedman's test on (problems, variants); for two variants, of the sign test."""
    if min(ranks.shape) < 2:
        return None
    if not (unequal := np.ptp(ranks, axis=1) > 0).any():
        return 1.0
    if ranks.shape[1] == 2:
        wins = int((ranks[:, 0] < ranks[:, 1]).sum())
        return float(stats.binomtest(wins, int(unequal.sum())).pvalue)
    return float(stats.friedmanchisquare(*ranks.T).pvalue)


def seeds_needed(pairs: int) -> int:
    """The fewest paired seeds with which any of this many tests can pass."""
    return math.floor(1 + math.log2(pairs / ALPHA)) + 1
