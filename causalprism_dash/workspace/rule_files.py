"""Lists of rules as files: what the ranking exports, and what it takes back."""

from __future__ import annotations

import csv
import io
import json
import re

import pandas as pd

from causalprism_dash.errors import CausalPrismError
from causalprism_dash.rules.rule import Rule

#: A line in which one cell is "rule", with the separator before or after it.
HEADER = re.compile(r'^(?:[^\n<>=]*([,;\t]))? *"?rule"? *(?:([,;\t])|$)', re.IGNORECASE | re.MULTILINE)
HEADER_WITHIN = 2_000


def as_json(table: pd.DataFrame) -> str:
    rows = json.loads(table.to_json(orient="records", double_precision=15))
    return json.dumps({"subgroups": [row | json.loads(Rule.of(row["rule"]).to_json()) for row in rows]}, indent=2)


def as_sql(table: pd.DataFrame) -> str:
    """One query for each rule."""
    return "\n".join(
        f"-- {' '.join(name.split()) or f'Subgroup {number}'}\nSELECT * FROM data WHERE {Rule.of(rule).to_sql()};\n"
        for number, (name, rule) in enumerate(zip(table["name"], table["rule"], strict=True), 1)
    )


def read_rules(text: str) -> dict[str, str | None]:
    """Rules and their names, from JSON, from CSV with a column "rule", or from one rule on each line."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff").strip())
    if text.startswith(("{", "[")):
        entries = _json_entries(text)
    elif header := HEADER.search(text, endpos=HEADER_WITHIN):
        entries = _csv_entries(text[header.start() :], header[1] or header[2] or "\t")
    else:
        entries = [{"rule": line} for line in text.splitlines() if line.strip()]
    if not entries:
        raise CausalPrismError("There are no rules here. Give one on each line, such as age > 30.")
    for number, entry in enumerate(entries, 1):
        try:
            Rule.of(entry["rule"])
        except CausalPrismError as error:
            raise CausalPrismError(f"Rule {number}: {error}") from None
    return {entry["rule"]: entry.get("name") or None for entry in entries}


def _json_entries(text: str) -> list[dict[str, str]]:
    try:
        document = json.loads(text)
        items = document.get("subgroups", [document]) if isinstance(document, dict) else document
        return [{"rule": item} if isinstance(item, str) else {**item, "rule": item["rule"] + ""} for item in items]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise CausalPrismError('Rules in JSON are a list of texts, or of objects with the text under "rule".') from None


def _csv_entries(text: str, separator: str) -> list[dict[str, str]]:
    """Unlike in a table, a row may stop short of its name."""
    try:
        names, *rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise CausalPrismError(f"The CSV file cannot be split into cells: {error}.") from None
    # An export guards cells that start like a formula with an apostrophe.
    plain = ([re.sub(r"^'(?=[-+=@])", "", cell.strip()) for cell in row] for row in rows)
    entries = (dict(zip((name.strip().lower() for name in names), row, strict=False)) for row in plain)
    return [entry for entry in entries if entry.get("rule")]
