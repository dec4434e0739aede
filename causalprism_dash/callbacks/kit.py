"""What every view may ask for: jobs, saved settings and the glossary."""

from __future__ import annotations

from typing import Any

from causalprism_dash.callbacks.wiring import JOBS, action, look_up, shared_action
from causalprism_dash.figures.glossary import glossary
from causalprism_dash.figures.theme import TEMPLATE
from causalprism_dash.workspace.desk import Desk
from causalprism_dash.workspace.jobs import Job
from causalprism_dash.workspace.visitor import current_workspace


@action
def start_job(desk: Desk, name: str, slot: str, arguments: dict[str, Any]) -> dict[str, Any]:
    function = look_up(JOBS, name, 2, arguments)
    return Job.start(desk, current_workspace().executor, function, arguments, str(slot)).status()


@action
def retry_job(desk: Desk, job: str) -> dict[str, Any]:
    return start_job(desk, **Job.find(desk, job).request())


@action
def job_in_slot(desk: Desk, name: str, slot: str) -> dict[str, Any] | None:
    found = Job.in_slot(desk, name, str(slot))
    return found.status() if found else None


@action
def job_status(desk: Desk, job: str) -> dict[str, Any]:
    return Job.find(desk, job).status()


@action
def dismiss_job(desk: Desk, job: str) -> None:
    Job.find(desk, job).dismiss()


@action
def check_upload(desk: Desk, size: int) -> None:
    """Refuse a file that is too large before the browser sends it."""
    desk.quotas.require_upload(size)
    desk.quotas.require_storage(desk.used_bytes() + size)


@action
def recall(desk: Desk, key: str) -> Any:
    return desk.recall(f"view {key}")


@action
def remember(desk: Desk, key: str, value: object = None) -> None:
    desk.remember(f"view {key}", value)


@shared_action
def terms(desk: Desk) -> dict[str, str]:
    return glossary()


@shared_action
def plot_template(desk: Desk) -> dict[str, Any]:
    """The look for figures that a view builds in the browser."""
    return TEMPLATE
