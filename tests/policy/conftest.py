import pytest

import causalprism_dash as cp
from causalprism_dash.data.examples import EXAMPLES
from causalprism_dash.events.form import table_arguments


@pytest.fixture(scope="session")
def cases():
    """The case table of the example log."""
    form = EXAMPLES["emergency"].options["case_table"]
    return cp.read_log(cp.example("emergency")).case_table(**table_arguments(form))


@pytest.fixture(scope="session")
def effects(cases):
    return cp.Study(cases, "treated", "outcome:returned", better="lower").individual_effects()


@pytest.fixture(scope="session")
def policy(effects):
    return cp.allocate(effects, "outcome:hours", 15_000)
