"""Long column names, cut down to the words that tell them apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from itertools import groupby

LONGEST = 28


def cut_to(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def short_names(names: Collection[str]) -> dict[str, str]:
    """A label for each name. One that would be mistaken for another stays whole."""
    words = {name: re.findall(r"[^ _]+[ _]*", name) for name in names if len(name) > LONGEST}
    uses = Counter(word for each in words.values() for word in set(each))
    labels = {}
    for name, each in words.items():
        runs = groupby(each, lambda word: uses[word] > max(2, len(words) / 2))
        label = "".join("…" if is_common else "".join(run).rstrip(" _") for is_common, run in runs)
        labels[name] = label if len(label) <= LONGEST else f"{label[: LONGEST - 11]}…{label[-10:]}"
    repeats = Counter(labels.values())
    return {
        name: labels[name] if repeats[labels.get(name, "")] == 1 and labels[name].strip("…") else name for name in names
    }
