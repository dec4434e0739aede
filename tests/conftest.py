import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.browser"]

settings.register_profile(
    "quick", derandomize=True, database=None, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _private_folders(tmp_path_factory):
    """Keep the default workspaces out of the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("CAUSALPRISM_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
        yield


@pytest.fixture(scope="session")
def public_data():
    """The folder of public data sets, which the project does not ship."""
    folder = os.environ.get("CAUSALPRISM_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("Set CAUSALPRISM_DATA to the folder of public data sets to run this test.")
    return Path(folder)
