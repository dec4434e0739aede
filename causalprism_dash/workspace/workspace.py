"""A store, the way to tell its users apart, and the executor for their jobs."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.executors import JOBS_AT_ONCE
from causalprism_dash.workspace.quotas import Quotas
from causalprism_dash.workspace.store import store_at

#: The owner where nobody signs in. No user can have this name.
ONLY_OWNER = ""


class NotSignedIn(CausalPrismError):
    """The host's ``identity`` function knows nobody for this request."""


class Workspace:
    """Where an app keeps its users' tables, results and jobs.

    Args:
        path: A folder, which every worker of the app must share. It is created if need be.
        identity: Called with no arguments during each request. It returns the signed-in user's name, or None to refuse
            the request. Without it, everyone who can open the app is the same user.
        executor: Runs the jobs. The default is a pool of threads; ``cp.Cluster`` names a Dask cluster.
        quotas: How much each user may bring, keep and run.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        identity: Callable[[], object] | None = None,
        executor: Executor | None = None,
        quotas: Quotas | None = None,
    ) -> None:
        self.path = Path(path).expanduser().resolve()
        self.identity = identity
        self.executor = executor or ThreadPoolExecutor(JOBS_AT_ONCE, thread_name_prefix="causalprism-job")
        self.quotas = quotas or Quotas.from_environment()
        try:
            store_at(self.path)
        except OSError as error:
            raise CausalPrismError(
                f'The workspace "{self.path}" cannot be written ({error.strerror}). Name another folder.'
            ) from error

    def desk(self, browser: str = "") -> Desk:
        """The present user's view of the store."""
        if self.identity is None:
            return self.desk_of()
        owner = self.identity()
        if owner is None or owner is False or owner == "":
            raise NotSignedIn("Sign in to see this.")
        return self.desk_of(str(owner))

    def desk_of(self, owner: str = ONLY_OWNER) -> Desk:
        return Desk(self.path, owner, quotas=self.quotas)


class OpenWorkspace(Workspace):
    """What an app gets when it names no workspace: nobody signs in, and each browser has its own settings."""

    def __init__(self) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
        super().__init__(cache / "causalprism")

    def desk(self, browser: str = "") -> Desk:
        return replace(self.desk_of(), browser=browser)
