import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import causalprism_dash as cp
from benchmarks import worlds


def study_of(propensity, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"t": rng.permutation(len(propensity)) % 3 == 0, "y": rng.normal(size=len(propensity)), "e": propensity}
    )
    return cp.Study(table.set_axis(rng.permutation(len(table)) + 1_000), "t", "y", propensity="e")


@given(st.integers(0, 10_000), st.sampled_from([0.005, 0.05, 1]))
def test_pairs_equal_a_plain_closest_first_matching(seed, caliper):
    study = study_of(np.random.default_rng(seed).uniform(0.3, 0.7, 90), seed)
    scores, free, expected = study.table["e"], set(study.table.index), set()
    gaps = [
        (abs(scores[a] - scores[b]), a, b)
        for a in scores.index[study.table["t"]]
        for b in scores.index[~study.table["t"]]
    ]
    for gap, a, b in sorted(gaps):
        if gap <= caliper and {a, b} <= free:
            free -= {a, b}
            expected.add((a, b))
    assume(len(expected) >= 5)
    pairs = study.match(caliper=caliper).pairs
    assert set(zip(pairs["treated"], pairs["control"], strict=True)) == expected


@given(st.integers(0, 10_000))
def test_tied_scores_stay_inside_the_caliper_and_use_no_row_twice(seed):
    study = study_of(np.random.default_rng(seed).choice([0.2, 0.21, 0.5], 120), seed)
    matched, table = study.match(caliper=0.001), study.table
    treated, control = (table.loc[matched.pairs[arm]] for arm in ("treated", "control"))
    assert (treated["e"].to_numpy() == control["e"].to_numpy()).all()
    assert treated.index.append(control.index).is_unique
    assert len(treated) == pd.crosstab(table["e"], table["t"]).min(axis=1).sum()
    assert (matched.unmatched_treated, matched.unmatched_control) == (40 - len(treated), 80 - len(treated))


def test_the_interval_and_the_balance_equal_plain_formulas():
    table = worlds.simulate("same", rows=3_000, columns=8).table
    matched = cp.Study(table, "t", "y").match()
    treated, control = (table.loc[matched.pairs[arm]] for arm in ("treated", "control"))
    paired = stats.ttest_rel(treated["y"], control["y"]).confidence_interval()
    assert (matched.estimate.low, matched.estimate.high) == pytest.approx(paired)
    worst = matched.balance.iloc[0]
    arms = table.groupby("t")[worst["covariate"]]
    spread = np.sqrt(arms.var(ddof=0).mean())
    assert worst["before"] == pytest.approx(arms.mean().diff()[1] / spread)
    assert worst["after"] == pytest.approx(
        (treated[worst["covariate"]].mean() - control[worst["covariate"]].mean()) / spread
    )
    assert abs(worst["after"]) < 0.1 < 0.4 < abs(worst["before"])
