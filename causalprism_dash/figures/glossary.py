"""Statistical terms in plain words. Each file in ``assets/terms`` adds its own."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path

TERMS = Path(__file__).parents[1] / "assets" / "terms"


@cache
def glossary() -> dict[str, str]:
    return {term: text for path in sorted(TERMS.glob("*.json")) for term, text in json.loads(path.read_bytes()).items()}
