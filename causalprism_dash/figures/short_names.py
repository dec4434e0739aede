"""Long column names, cut down to the words that tell them apart."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from causalprism_dash.study import Study

LONGEST, TAIL = 28, 10
#: A number says nothing alone, so it stays with the word before it, as in "item 12".
WORD = re.compile(r"[^ _]+[ _]*(?:\d[^ _]*[ _]*)*")


def cut_to(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def without_middle(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - TAIL - 1]}…{text[-TAIL:]}"


def short_features(study: Study) -> dict[str, str]:
    """A label for each feature of a study, such as "region is north"."""
    labels, encoder = short_names(study.table.columns), study.sample.encoder
    features = zip(encoder.labels, encoder.sources, strict=True)
    return {feature: labels[source] + feature.removeprefix(source) for feature, source in features}


def short_names(names: Collection[str]) -> dict[str, str]:
    """A label for each name. One that would be mistaken for another stays whole."""
    words = {name: WORD.findall(name) for name in names if len(name) > LONGEST}
    uses = Counter(word for each in words.values() for word in set(each))
    labels = {}
    for name, each in words.items():
        runs = groupby(each, lambda word: uses[word] > max(2, len(words) / 5))
        label = "".join("…" if is_common else "".join(run).rstrip(" _") for is_common, run in runs)
        # A name that shares only a word such as "the" with the others reads better with it.
        labels[name] = without_middle(label if len(label) < 0.75 * len(name) else name, LONGEST)
    repeats = Counter(labels.values())
    return {
        name: labels[name] if repeats[labels.get(name, "")] == 1 and labels[name].strip("…") else name for name in names
    }
