"""The health check, which needs no sign-in."""

from __future__ import annotations

from flask.typing import ResponseReturnValue

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.cluster import Cluster
from causalprism_dash.workspace.files import write_json
from causalprism_dash.workspace.workspace import Workspace


def health(workspace: Workspace) -> ResponseReturnValue:
    """200 if the store can be written and the cluster, if there is one, has a worker. Otherwise 503."""
    checks = {"store": _store_works(workspace)}
    if isinstance(workspace.executor, Cluster):
        checks["cluster"] = _cluster_works(workspace.executor)
    is_well = all(checks.values())
    return {"status": "ok" if is_well else "failing", **checks}, 200 if is_well else 503


def _store_works(workspace: Workspace) -> bool:
    try:
        write_json(workspace.path / "health.json", "writable")
    except (OSError, CausalPrismError):
        return False
    return True


def _cluster_works(cluster: Cluster) -> bool:
    try:
        return cluster.workers() > 0
    except (OSError, CausalPrismError):
        return False
