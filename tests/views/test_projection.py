import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.manifold import smacof
from sklearn.neighbors import KNeighborsClassifier

import causalprism_dash as cp
from causalprism_dash.subgroups.projection import project


def mixed(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"a": rng.random(rows), "b": 1e6 * rng.random(rows), "kind": rng.choice(list("xyz"), rows)})


def gower(table):
    numbers = table[["a", "b"]]
    low, high = numbers.quantile(0.01), numbers.quantile(0.99)
    scaled = ((numbers - low) / (high - low)).clip(0, 1)
    return (pdist(scaled, "cityblock") + pdist(pd.factorize(table["kind"])[0][:, None], "hamming")) / 3


def test_it_keeps_the_order_of_distances_as_well_as_a_full_fit():
    table = mixed(150)
    distances = gower(table)
    square = np.zeros((150, 150))
    square[np.triu_indices(150, 1)] = distances
    start = smacof(square + square.T, n_init=1, random_state=0)[0]
    reference = smacof(square + square.T, metric=False, init=start, n_init=1)[0]
    ours = spearmanr(pdist(project(table).place(table)), distances).statistic
    assert ours > spearmanr(pdist(reference), distances).statistic - 0.02


def test_rows_outside_the_sample_land_among_their_like():
    table = mixed(3_000)
    points = project(table.iloc[:300]).place(table)
    neighbours = KNeighborsClassifier().fit(points[:300], table["kind"][:300])
    assert neighbours.score(points[300:], table["kind"][300:]) > 0.97
    fitted, placed = (spearmanr(pdist(points[rows]), gower(table[rows])).statistic for rows in np.s_[:300, -300:])
    assert placed > fitted - 0.03


def test_one_column_gives_a_line_with_no_stress():
    table = mixed(400)
    projection = project(table, weights={"a": 1})
    assert projection.stress < 0.01
    assert abs(spearmanr(projection.place(table)[:, 0], table["a"]).statistic) > 0.999


def test_gaps_dates_and_constants_give_the_same_finite_map_each_time(awkward):
    table = awkward.study.table.assign(same=1, empty=np.nan)
    first, second = (project(table, seed=3).place(table.iloc[:200]) for _ in range(2))
    assert np.isfinite(first).all()
    assert np.array_equal(first, second)


@pytest.mark.parametrize("table", [pd.DataFrame(index=range(9)), pd.DataFrame({"a": [1] * 9})])
def test_nothing_to_project_is_refused(table):
    with pytest.raises(cp.CausalPrismError, match="project"):
        project(table)
