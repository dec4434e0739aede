"""A bounded memory of recent values."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

SMALL_VALUE_BYTES = 64


class Cache:
    """Keeps the values used last, up to a count and a total size. Callers who miss together compute only once."""

    def __init__(self, most_values: int, most_bytes: float = float("inf")) -> None:
        self._most_values, self._most_bytes = most_values, most_bytes
        self._values: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._turns: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
        self._lock = Lock()

    def get(self, key: Hashable, compute: Callable[[], tuple[Any, int]]) -> Any:
        """The value for ``key``. ``compute`` returns a missing value with its size in bytes."""
        with self._lock:
            turn = self._turns.setdefault(key, Lock())
        with turn:
            with self._lock:
                if key in self._values:
                    self._values.move_to_end(key)
                    return self._values[key][0]
            value, size = compute()
            with self._lock:
                self._values[key] = value, size
                while len(self._values) > 1 and self._overfull():
                    self._values.popitem(last=False)
            return value

    def key_where(self, wanted: Callable[[Any], bool]) -> Any:
        """The key of the last used value that is wanted, or None."""
        with self._lock:
            entries = list(self._values.items())
        return next((key for key, (held, _) in reversed(entries) if wanted(held)), None)

    def discard(self, unwanted: Callable[[Any], bool]) -> None:
        with self._lock:
            for key in list(filter(unwanted, self._values)):
                del self._values[key]

    def keep_last(self, count: int) -> None:
        with self._lock:
            while len(self._values) > count:
                self._values.popitem(last=False)

    def _overfull(self) -> bool:
        size = sum(size for _, size in self._values.values())
        return len(self._values) > self._most_values or size > self._most_bytes


def size_of(value: object, depth: int = 4) -> int:
    """Roughly how many bytes a value holds in arrays, tables, text and lists."""
    if isinstance(value, pd.DataFrame):
        return int(value.memory_usage().sum())
    if isinstance(value, np.ndarray | pd.Series):
        return value.nbytes
    if isinstance(value, str | bytes):
        return len(value)
    if depth and isinstance(value, list | tuple):
        sample = value[:20]
        return sum(size_of(item, depth - 1) for item in sample) * len(value) // max(len(sample), 1)
    members = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    return SMALL_VALUE_BYTES + (sum(size_of(member, depth - 1) for member in list(members.values())) if depth else 0)
