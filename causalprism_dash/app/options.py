"""The options that commands share: how to read a file, and which column is what."""

# Typer reads the annotations at run time, so they are not postponed. Engines are imported only when a command runs.
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import causalprism_dash as cp
from causalprism_dash.data.options import LAYOUT_OPTIONS
from causalprism_dash.errors import CausalPrismError, listing

if TYPE_CHECKING:
    import pandas as pd

Command = Callable[..., None]
Json = Annotated[bool, Option("--json", help="Print JSON in place of a table.")]


def option(metavar: str, purpose: str) -> Any:
    return Option(metavar=metavar, help=purpose)


def _column(purpose: str) -> Any:
    return option("COLUMN", purpose)


def require_apart(inputs: Iterable[Path | None], outputs: Mapping[str, Path | None]) -> None:
    """Refuse to write over a file that the command reads, or to write one twice. ``outputs`` go by their options."""
    taken = [path for path in inputs if path is not None]
    for name, output in outputs.items():
        if output is None:
            continue
        if any(_is_same_file(output, path) for path in taken):
            raise CausalPrismError(f'{name} would overwrite "{output}", which this command uses. Name different files.')
        taken.append(output)


def _is_same_file(one: Path, other: Path) -> bool:
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()


@dataclass(frozen=True)
class FileOptions:
    """A table to read, or a built-in example."""

    file: Annotated[Path | None, Argument(help="CSV or the like, xlsx, Parquet or Stata.")] = None
    example: Annotated[str | None, Option(metavar="NAME", help="Use a built-in example in place of a file.")] = None
    kind: Annotated[list[str] | None, option("COLUMN=KIND", "number, yes/no, category, date or text.")] = None
    missing: Annotated[list[str] | None, Option(metavar="[COLUMN=]CODE", help="A code that means no value.")] = None
    decimal: Annotated[str | None, Option(metavar="MARK", help='"." or ",", where the file leaves a doubt.')] = None
    day_first: Annotated[bool | None, Option("--day-first/--month-first", help="How to read 01/02/2024.")] = None
    header: Annotated[bool | None, Option("--header/--no-header", help="Whether the columns have names.")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    separator: Annotated[str | None, Option(metavar="CHARACTER", help="What parts the cells.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, such as cp1251.")] = None

    def read(self) -> "pd.DataFrame":
        if (self.file is None) == (self.example is None):
            raise CausalPrismError("Give either a file or a built-in example, as in --example campaign.")
        if self.file is None:
            return cp.example(str(self.example))
        from causalprism_dash.data.table import with_kinds

        reading = self.reading()
        table = cp.read_table(self.file, **reading)
        everywhere = [code for code in self.missing or () if "=" not in code]
        return with_kinds(table, missing=everywhere) if everywhere and isinstance(reading["missing"], dict) else table

    def reading(self, columns: Iterable[str] = ()) -> dict[str, Any]:
        """The options of ``read_table``. If some missing codes name a column, the others hold for ``columns`` too."""
        pairs = [code.rpartition("=") for code in self.missing or ()]
        by_column = {
            column: [code for name, _, code in pairs if name in (column, "")] for column, _, _ in pairs if column
        }
        if by_column and (everywhere := [code for name, _, code in pairs if not name]):
            by_column = dict.fromkeys(columns, everywhere) | by_column
        layout = {name: getattr(self, name) for name in ("decimal", "day_first", *LAYOUT_OPTIONS)}
        kinds = {column: kind for column, _, kind in (pair.rpartition("=") for pair in self.kind or ())}
        return {"kinds": kinds, "missing": by_column or [code for _, _, code in pairs] or None, **layout}

    def code(self, table: "pd.DataFrame") -> str:
        """The Python that reads the same table."""
        from causalprism_dash.figures.code import call

        if self.file is None:
            return f"table = cp.example({self.example!r})"
        given = {name: repr(value) for name, value in self.reading(table.columns).items() if value not in (None, {})}
        return call("table = cp.read_table", repr(self.file.name), given)

    @property
    def example_options(self) -> dict[str, Any]:
        """The roles that come with the example, if there is one."""
        from causalprism_dash.data.examples import EXAMPLES

        return EXAMPLES[self.example].options if self.example in EXAMPLES else {}


@dataclass(frozen=True)
class RoleOptions:
    """The arguments of a study."""

    treatment: Annotated[str | None, _column('The treatment, or a rule such as "calls > 2".')] = None
    outcome: Annotated[str | None, _column("The outcome, or a rule.")] = None
    treated: Annotated[list[str] | None, Option(metavar="VALUE", help="The treated level.")] = None
    control: Annotated[list[str] | None, Option(metavar="VALUE", help="The control level.")] = None
    exclude: Annotated[list[str] | None, _column("Leave out a column, such as one measured after treatment.")] = None
    covariate: Annotated[list[str] | None, _column("Use only the columns named in this way.")] = None
    weights: Annotated[str | None, _column("Sample weights.")] = None
    cluster: Annotated[str | None, _column("Groups of dependent rows.")] = None
    propensity: Annotated[str | None, _column("Known chances of treatment.")] = None
    graph: Annotated[Path | None, Option(exists=True, dir_okay=False, help="A causal graph as DAGitty text.")] = None
    better: Annotated[str | None, option("higher|lower", "Which outcome is good. [default: higher]")] = None
    seed: Annotated[int, Option(help="Fixes every random choice.")] = 0

    def study(self, table: "pd.DataFrame", defaults: dict[str, Any], **work: Any) -> "cp.Study":
        """A study of ``table``. ``defaults`` are an example's roles."""
        given = vars(self) | {"covariates": self.covariate, "covariate": None}
        given["graph"] = self.graph and self.graph.read_text("utf-8-sig", "replace")
        known = {name: value for name, value in defaults.items() if name in given}
        roles: dict[str, Any] = known | {name: value for name, value in given.items() if value is not None}
        if lacking := [f"--{role}" for role in ("treatment", "outcome") if role not in roles]:
            raise CausalPrismError(
                f"Name a column with {' and '.join(lacking)}. There are {listing(table.columns, 40)}."
            )
        return cp.Study(table, **roles, **work)


@dataclass(frozen=True)
class SearchOptions:
    """The arguments of a search for subgroups."""

    min_coverage: Annotated[float, Option(help="The least share of the rows in a subgroup.")] = 0.05
    max_length: Annotated[int, Option(help="The most columns in a rule.")] = 4
    max_subgroups: Annotated[int, Option(help="The most rules to list.")] = 20
    direction: Annotated[str | None, Option(metavar="higher|lower|both", help="Which effects to look for.")] = None
    rule_column: Annotated[list[str] | None, _column("Make rules only from the columns named in this way.")] = None
    rule: Annotated[list[str] | None, Option(metavar="TEXT", help="Add a rule of your own.")] = None
    minimize: Annotated[list[str] | None, _column("Trade the effect off against a low mean of this.")] = None
    maximize: Annotated[list[str] | None, _column("Trade the effect off against a high mean of this.")] = None
    search: Annotated[str, Option(metavar="histogram|nsga2", help="How to search.")] = "histogram"
    estimator: Annotated[str, Option(metavar="dr|ipw", help="Doubly robust, or weights alone.")] = "dr"
    holdout: Annotated[float, Option(help="The share of the rows kept from the search.", show_default="1/3")] = 1 / 3

    def mine(self, study: "cp.Study") -> "cp.Subgroups":
        options = dict(vars(self))
        goals = [*map(cp.minimize, options.pop("minimize") or ()), *map(cp.maximize, options.pop("maximize") or ())]
        columns, rules = options.pop("rule_column"), options.pop("rule") or ()
        return study.mine(objectives=["effect", *goals] if goals else None, columns=columns, rules=rules, **options)


GROUPS = (FileOptions, RoleOptions, SearchOptions)


def grouped(command: Command) -> Command:
    """Let a command take whole groups of options: Typer sees their fields, and the command gets one object for each."""
    own = inspect.signature(command).parameters
    groups = {name: parameter.annotation for name, parameter in own.items() if parameter.annotation in GROUPS}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}

    def run(**options: Any) -> None:
        built = {name: groups[name](**{field: options.pop(field) for field in fields[name]}) for name in groups}
        command(**built, **options)

    flat = [part for name, parameter in own.items() for part in fields.get(name, {name: parameter}).values()]
    run.__signature__ = inspect.Signature([part.replace(kind=part.KEYWORD_ONLY) for part in flat])  # type: ignore[attr-defined]
    run.__annotations__, run.__doc__ = {part.name: part.annotation for part in flat}, command.__doc__
    return run
