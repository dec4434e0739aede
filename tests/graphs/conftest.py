import pytest

import causalprism_dash as cp
from causalprism_dash.data.examples.health import EDGES


@pytest.fixture(scope="session")
def health():
    return cp.fit_model(cp.CausalGraph(EDGES), cp.example("health"), outcome="glucose")
