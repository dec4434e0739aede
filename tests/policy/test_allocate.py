import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import causalprism_dash as cp
from benchmarks.allocation import KINDS, optimum, problem

amounts = st.integers(-6, 20).map(lambda quarters: quarters / 4)


@given(st.lists(st.tuples(amounts, amounts), max_size=9), st.integers(0, 40))
def test_it_matches_trying_every_allocation_that_harms_nobody(stakes, quarters):
    benefit, cost = np.array(stakes, dtype=float).reshape(-1, 2).T
    policy = cp.allocate(benefit, cost, quarters / 4)
    every = np.array(list(itertools.product([False, True], repeat=len(cost))), dtype=bool)
    allowed = every[(every @ cost <= quarters / 4) & ~(every & (benefit < 0)).any(axis=1)]
    assert cost[policy.treat].sum() <= quarters / 4
    assert (benefit[policy.treat] >= 0).all()
    assert policy.gain == pytest.approx((allowed @ benefit).max())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("share", [0.01, 0.3])
def test_it_gets_99_percent_of_the_exact_optimum(kind, share):
    benefit, cost = problem(kind, 200, np.random.default_rng(1))
    budget = int(share * cost.clip(min=0).sum())
    policy = cp.allocate(benefit, cost, budget)
    assert cost[policy.treat].sum() <= budget
    assert policy.gain >= 0.99 * optimum(benefit, cost, budget)


def test_a_cheap_case_does_not_crowd_out_a_far_better_one():
    assert cp.allocate([2, 99], [1, 100], 100).treat.tolist() == [False, True]


def test_savings_pay_for_others_but_never_excuse_harm():
    assert cp.allocate([1, 5, -0.1, 3], [-2, 2, -9, 0], 0).treat.tolist() == [True, True, False, True]


def test_rounding_does_not_cost_a_case():
    assert cp.allocate([1, 1, 1, 1], 0.1, 0.3).treat.sum() == 3


def test_the_curve_follows_the_ranking():
    curve = cp.allocate([4, -1, 6, 1], [1, 1, 3, 0], np.inf).curve
    assert curve.to_dict("list") == {"treated": [0, 1, 2, 3], "spend": [0, 0, 1, 4], "gain": [0, 1, 5, 11]}


def test_series_are_paired_by_label():
    policy = cp.allocate(pd.Series({"a": 1, "b": 1}), pd.Series({"b": 1, "a": 9}), 1)
    assert policy.listing().index.tolist() == ["b"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, np.nan], 1, 1), "benefit of row 1"),
        (([1, 2], [1, "x"], 1), 'cost of row 1 is "x"'),
        (([1, 2], [1, 2, 3], 1), "3 costs for 2 cases"),
        (([1, 2], 1, -1), "0 or more"),
        (([1, 2], 1, np.nan), "0 or more"),
        (([1, 2], "price", 1), "no table"),
        (([1, 2], 1), "default budget"),
        ((3, 1, 1), "one number for each case"),
        ((pd.Series({"a": 1}), pd.Series({"b": 1}), 1), "different row labels"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(cp.CausalPrismError, match=message):
        cp.allocate(*arguments)
