"""Which covariates the predicted effect turns on."""

from __future__ import annotations

import numpy as np
import pandas as pd

from causalprism_dash.effects.individual.predictor import Predictor

ROWS = 300
CELLS_AT_ONCE = 4_000_000
#: The benefit rises or falls with a number if the moves one way outweigh the others by this share of all.
STEADY = 0.8


def find_drivers(predictor: Predictor, x: np.ndarray, sign: float, seed: int) -> pd.DataFrame:
    """Swap one covariate at a time between rows, and see how far the predicted effects move."""
    rng = np.random.default_rng([seed, 5])
    own, other = (x[rng.permutation(len(x))[:ROWS]] for _ in range(2))
    sources, labels = np.array(predictor.encoder.sources), np.array(predictor.encoder.labels)
    names = list(dict.fromkeys(predictor.encoder.sources))
    base = predictor.by_fold(own)[0].mean(axis=0)
    changes = []
    for batch in np.array_split(names, min(len(names), len(names) * own.size // CELLS_AT_ONCE + 1)):
        swapped = np.vstack([np.where(sources == name, other, own) for name in batch])
        changes.extend(predictor.by_fold(swapped)[0].mean(axis=0).reshape(len(batch), -1) - base)
    moved = np.mean(np.square(changes), axis=1) / 2
    moved[moved < 1e-18 * predictor.scale**2] = 0
    patterns = [
        _pattern(name, labels[sources == name], (other - own)[:, sources == name], sign * change) if size else ""
        for name, change, size in zip(names, changes, moved, strict=True)
    ]
    columns = {"covariate": names, "importance": moved / (moved.sum() or 1), "spread": np.sqrt(moved)}
    drivers = pd.DataFrame(columns | {"pattern": patterns})
    return drivers.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def _pattern(name: str, labels: np.ndarray, steps: np.ndarray, change: np.ndarray) -> str:
    """In words, how the benefit moves with the covariate's most telling feature."""
    agreement = change @ steps / (np.linalg.norm(change) * np.linalg.norm(steps, axis=0) + 1e-300)
    best = np.abs(agreement).argmax()
    if labels[best] != name:
        level = labels[best].removeprefix(f"{name} is ")
        return f"{'higher' if agreement[best] > 0 else 'lower'} where it is {level}"
    rising = change**2 @ np.sign(change * steps[:, best]) / (change @ change)
    return "no steady direction" if abs(rising) < STEADY else "rises with it" if rising > 0 else "falls with it"
