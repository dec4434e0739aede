"""Write api.md from the docstrings: ``python docs/reference.py``."""

from __future__ import annotations

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import causalprism_dash as cp

PAGE = Path(__file__).with_name("api.md")
#: Each section, with the parts of the package whose public names it holds.
SECTIONS = {
    "Tables": ["data"],
    "Effects, subgroups and evidence": ["study", "subgroups", "rules", "effects.estimate", "effects.matching", "app"],
    "Graphs": ["graphs"],
    "Logs and policies": ["events", "effects.individual", "effects.policy"],
    "Temporal causes": ["temporal"],
    "Components": ["components", "callbacks"],
    "Saving and hosting": ["workspace"],
    "Errors": ["errors"],
}


def reference() -> str:
    lines = ["# API reference", "All names are in `causalprism_dash`. `python docs/reference.py` writes this page."]
    for title, parts in SECTIONS.items():
        lines.append(f"## {title}")
        for part in parts:
            for name in cp.__all__:
                if getattr(cp, name).__module__.startswith(f"causalprism_dash.{part}"):
                    lines += _entry(name, getattr(cp, name))
    return "\n\n".join(filter(None, lines)) + "\n"


def _entry(name: str, thing: Any) -> list[str]:
    is_result = inspect.isclass(thing) and (dataclasses.is_dataclass(thing) or issubclass(thing, Exception))
    lines = [f"### {name}", "" if is_result else f"`{name}{_signature(thing)}`", _prose(thing)]
    if dataclasses.is_dataclass(thing):
        fields = (f"`{field.name}`" for field in dataclasses.fields(thing) if not field.name.startswith("_"))
        lines.append(f"Fields: {', '.join(fields)}.")
    for member, value in _members(thing):
        called = "" if isinstance(value, property | cached_property) else _signature(getattr(thing, member))
        lines += [f"#### `{name}.{member}{called}`", _prose(value)]
    return lines


def _members(thing: Any) -> Iterator[tuple[str, Any]]:
    """The class's own documented methods and properties. Its bases serve the package, not its users."""
    for name, value in vars(thing).items() if inspect.isclass(thing) else ():
        is_member = inspect.isroutine(value) or isinstance(value, property)
        if is_member and value.__doc__ and not name.startswith("_") and name not in ("state", "restore"):
            yield name, value


def _signature(function: Callable[..., Any]) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [part.replace(annotation=part.empty) for part in parameters if part.name != "self"]
    return str(inspect.Signature(bare))


def _prose(thing: Any) -> str:
    """A docstring as Markdown, with its arguments as a list."""
    text = inspect.cleandoc(thing.__doc__ or "").replace("``", "`")
    text = re.sub(r"^(\w+):\n", lambda heading: "" if heading[1] == "Args" else f"{heading[0]}\n", text, flags=re.M)
    return re.sub(r"^    (\*{0,2}\w+): ", r"- `\1`: ", text, flags=re.M).replace("\n        ", "\n  ")


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
