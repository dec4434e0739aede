"""Jobs on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from importlib.util import find_spec
from threading import Lock, get_ident
from typing import Any

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.work import Cancel
from causalprism_dash.workspace.executors import Parts

CONNECT_SECONDS = 5


class ClusterParts(Parts):
    """The parts of a job that runs on a Dask worker. They spread over the cluster if any of it is idle.

    On a busy cluster they stay where their data is. A job that keeps its place never waits for another worker, and one
    that waits has given up its place, so jobs cannot block each other.
    """

    def __init__(self, cancel: Cancel) -> None:
        super().__init__(cancel)
        self._job_thread = get_ident()
        self._here = ThreadPoolExecutor(1, thread_name_prefix="causalprism-part")
        self._spread: Executor | None = None
        self._is_finished = False

    def finish(self) -> None:
        super().finish()
        self._here.shutdown()
        self._is_finished = True

    def _place(self) -> Executor:
        from distributed import get_client, secede

        # A study keeps the executor that it was made with, and a later job may find that study in memory.
        if self._is_finished:
            return super()._place()
        if self._spread is None and get_ident() == self._job_thread:
            client = get_client()
            tasks = client.processing()
            if any(len(tasks.get(worker, ())) < threads for worker, threads in client.nthreads().items()):
                secede()
                self._spread = client.get_executor(pure=False)
        return self._spread or self._here


class Cluster(Executor):
    """A Dask cluster, as the ``executor`` of a workspace or of any long call. It connects again after a lost scheduler.

    Args:
        address: The scheduler's, such as ``"tcp://10.0.0.5:8786"``. For a workspace, the workers must see its folder
            at the same path.
    """

    parts = ClusterParts

    def __init__(self, address: str) -> None:
        if find_spec("distributed") is None:
            raise CausalPrismError('A cluster needs Dask. Install it with: pip install "causalprism-dash[cluster]"')
        self.address = address
        self._client: Any = None
        self._connecting = Lock()

    def submit(self, function: Callable[..., Any], /, *args: Any, **options: Any) -> Future[Any]:
        return self._connected().get_executor(pure=False).submit(function, *args, **options)

    def workers(self) -> int:
        return len(self._connected().nthreads())

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Disconnect. The cluster itself goes on."""
        if self._client is not None:
            self._client.close()

    def _connected(self) -> Any:
        from distributed import Client

        with self._connecting:
            if self._client is None or self._client.status != "running":
                self.shutdown()
                try:
                    self._client = Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
                except (OSError, ValueError) as error:
                    raise CausalPrismError(
                        f'The Dask scheduler at "{self.address}" does not answer. Start it, and try again.'
                    ) from error
            return self._client
