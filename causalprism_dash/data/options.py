"""What a caller may say about a file, the limits on its size, and the error for a file that needs saying more."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from causalprism_dash.errors import CausalPrismError

#: The options of ``read_table``: those that say where a file's cells are, and those that say what the cells mean.
LAYOUT_OPTIONS = ("sheet", "header", "separator", "encoding")
VALUE_OPTIONS = ("kinds", "missing", "decimal", "day_first")
READING_OPTIONS = (*VALUE_OPTIONS, *LAYOUT_OPTIONS)


def as_list(values: Any) -> list[Any]:
    """The values of an option that takes none, one or several."""
    if values is None:
        return []
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


class AmbiguousFile(CausalPrismError):
    """The file can be read in several ways. ``choices`` maps each, in words, to the ``read_table`` options for it."""

    def __init__(self, message: str, choices: Mapping[str, dict[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.choices = dict(choices or {})

    def choices_with(self, given: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """The choices, each together with the options that were ``given`` already."""

        def joined(options: dict[str, Any]) -> dict[str, Any]:
            by_column = {name: given[name] | options[name] for name in {"kinds", "missing"} & {*given} & {*options}}
            return {**given, **options, **by_column}

        return {label: joined(options) for label, options in self.choices.items()}


@dataclass(frozen=True)
class TableLimits:
    """The largest table that ``read_table`` accepts. ``megabytes`` counts the file once it is unpacked."""

    megabytes: float = 2_000
    rows: int = 20_000_000
    columns: int = 5_000
    cells: int = 500_000_000
    remedy: str = field(default="raise the limit with limits=cp.TableLimits({name}=...)", repr=False)

    @property
    def bytes(self) -> int:
        return int(self.megabytes * 1_000_000)

    def check_size(self, size: int) -> None:
        if size > self.bytes:
            raise self._too_large(f"{self.megabytes:,g} MB unpacked", "megabytes")

    def check_shape(self, rows: int, columns: int) -> None:
        for name, count in {"columns": columns, "rows": rows, "cells": rows * columns}.items():
            if count > getattr(self, name):
                raise self._too_large(f"{getattr(self, name):,} {name}", name)

    def check_parquet(self, facts: Any) -> None:
        """Check a Parquet file by its metadata, before any of it is unpacked."""
        self.check_shape(facts.num_rows, facts.num_columns)
        self.check_size(sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups)))

    def _too_large(self, limit: str, name: str) -> CausalPrismError:
        remedy = self.remedy.format(name=name)
        return CausalPrismError(f"The table is larger than the limit of {limit}. Use a part of it, or {remedy}.")


@dataclass(frozen=True)
class Reading:
    """One call's options about the file's layout, and the notes on what was done to it."""

    sheet: str | None = None
    header: bool | None = None
    separator: str | None = None
    encoding: str | None = None
    limits: TableLimits = field(default_factory=TableLimits)
    #: Columns whose kind the caller gave, and whose cells must therefore arrive as written.
    verbatim: Collection[str] = ()
    notes: list[str] = field(default_factory=list)
    #: For each option with which the file could be read otherwise, its values, starting with the one used.
    alternatives: dict[str, list[str]] = field(default_factory=dict)

    def offer(self, option: str, values: list[str]) -> None:
        if len(distinct := list(dict.fromkeys(values))) > 1:
            self.alternatives[option] = distinct
