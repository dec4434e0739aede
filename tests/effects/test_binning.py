import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import causalprism_dash as cp
from causalprism_dash.effects.binning import Binned, bins_of
from causalprism_dash.subgroups.space import Space

MAKERS = {
    "normal": lambda rng, n: rng.normal(size=n) * 10.0 ** rng.integers(-8, 9),
    "narrow": lambda rng, n: 1e6 + rng.random(n) / 1e3,
    "counts": lambda rng, n: rng.poisson(rng.choice([1, 40]), n),
    "mostly zero": lambda rng, n: rng.exponential(100, n) * (rng.random(n) < 0.2),
    "infinite": lambda rng, n: np.where(rng.random(n) < 0.1, np.inf, rng.normal(size=n)),
    "two numbers": lambda rng, n: rng.choice([1.5, 2], n),
    "flags": lambda rng, n: rng.choice(["Yes", "no", "YES", "N"], n),
    "booleans": lambda rng, n: rng.random(n) < 0.5,
    "labels": lambda rng, n: rng.choice([f'a "{k}"' for k in range(rng.choice([3, 14]))], n),
    "days": lambda rng, n: pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 900, n), "D"),
    "moments": lambda rng, n: (
        pd.Timestamp("2024-01-01", tz="Europe/Berlin") + pd.to_timedelta(rng.random(n) * 1e5, "s")
    ),
    "spans": lambda rng, n: pd.to_timedelta(rng.integers(0, 900, n), "min"),
}


@given(st.sampled_from(sorted(MAKERS)), st.integers(0, 1_000), st.booleans())
def test_each_condition_covers_the_rows_that_the_search_counted(kind, seed, gaps):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": MAKERS[kind](rng, 300)})
    table = table.mask(rng.random((300, 1)) < 0.2 * gaps)
    space = Space(Binned.of(table), rng.random(300) < 0.5, rng.normal(size=300), 1, 0)
    children = space.children((), space.statistics())
    for place in rng.permutation(len(children.conditions))[:12]:
        candidate = (int(children.conditions[place]),)
        covered = cp.Rule.parse(str(space.rule(candidate))).covers(table)
        assert np.flatnonzero(covered).tolist() == space.rows(candidate).tolist()
        assert covered.sum() == children.sums[0, place]


def test_thresholds_are_round():
    rng = np.random.default_rng(0)
    incomes = bins_of(pd.Series(rng.lognormal(10.5, 0.5, 5_000))).cuts
    assert len(incomes) > 30
    assert all(cut % 500 == 0 for cut in incomes)
    days = bins_of(pd.Series(pd.Timestamp("2015-01-01") + pd.to_timedelta(rng.random(5_000) * 3_650, "D"))).cuts
    assert np.mean([cut.day == 1 for cut in days]) > 0.85
