"""How much one user may bring, keep and run."""

from __future__ import annotations

from dataclasses import asdict, dataclass

from causalprism_dash.data.options import TableLimits
from causalprism_dash.errors import CausalPrismError
from causalprism_dash.limits import configured

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Quotas:
    """What a workspace refuses. A variable such as ``CAUSALPRISM_MAX_UPLOAD_MB`` sets the default for each."""

    upload_mb: int = 2000
    unpacked_mb: int = 4000
    rows: int = 20_000_000
    columns: int = 5000
    cells: int = 500_000_000
    jobs_per_user: int = 6
    storage_mb: int = 20_000
    sign_in_attempts: int = 10

    @classmethod
    def from_environment(cls) -> Quotas:
        return cls(**{name: configured(name, usual) for name, usual in asdict(cls()).items()})

    def require_upload(self, size: int) -> None:
        if size > self.upload_mb * MEGABYTE:
            raise CausalPrismError(
                f"This file has {size / MEGABYTE:,.1f} MB, and the limit is {self.upload_mb:,} MB. "
                "Compress it, or save it as Parquet."
            )

    def require_storage(self, size: int) -> None:
        if size > self.storage_mb * MEGABYTE:
            raise CausalPrismError(
                f"This would take your workspace past its limit of {self.storage_mb:,} MB. "
                "Delete a data set that you no longer need."
            )

    @property
    def table_limits(self) -> TableLimits:
        """The ``limits`` to give ``read_table``."""
        return TableLimits(
            self.unpacked_mb, self.rows, self.columns, self.cells, "ask whoever runs this server to raise the limit"
        )
