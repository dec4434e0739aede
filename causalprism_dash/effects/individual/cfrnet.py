"""Counterfactual regression (Shalit, Johansson and Sontag 2017): a shared representation, balanced between the arms,
with one head for each arm's outcome."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from causalprism_dash.effects.individual.rows import Rows
from causalprism_dash.effects.individual.settings import NetworkSettings
from causalprism_dash.work import Work

STEPS_PER_CHECK = 50
MOST_VALIDATION_ROWS = 4_000
SINKHORN_STEPS, SINKHORN_SHARPNESS = 10, 10.0
#: The weights that are kept are a running mean of the last steps', which smooths out the noise of small batches.
AVERAGING = 0.98

Layers = dict[str, list[tuple[Any, Any]]]


class CFRNet:
    """Trained until the loss on a part of its rows stops falling."""

    def __init__(self, settings: NetworkSettings, work: Work, rows: Rows, seed: int) -> None:
        rng = np.random.default_rng(seed)
        order = rng.permutation(len(rows))
        aside = int(np.clip(settings.validation * len(rows), 1, MOST_VALIDATION_ROWS))
        validation, training = order[:aside], order[aside:]
        share = rows.treated.mean()
        weights = rows.weights / np.where(rows.treated, 2 * share, 2 * (1 - share))
        data = [np.asarray(part, dtype=np.float32) for part in (rows.x, rows.treated, rows.outcome, weights)]
        noise = np.mean(rows.error**2)
        decay = np.float32(settings.decay * noise / len(training))
        layers = _initial(rows.x.shape[1], settings, rng)
        state = (layers, layers, _optimiser(settings).init(layers))
        least, since = np.inf, 0
        for _ in range(-(-settings.steps // STEPS_PER_CHECK)):
            work.step(0, "")
            batches = rng.choice(training, (STEPS_PER_CHECK, settings.batch))
            state = _train(settings, decay, state, [part[batches] for part in data])
            layers = jax.device_get(state[1])
            guess = _outcomes(layers, data[0][validation], np)[np.arange(aside), rows.treated[validation].astype(int)]
            loss = np.average((guess - rows.outcome[validation]) ** 2, weights=weights[validation])
            since += STEPS_PER_CHECK
            if not loss >= least:
                least, since, self.layers = loss, 0, layers
            if since >= settings.patience:
                break

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return _outcomes(self.layers, x.astype(np.float32), np).astype(float)


def wasserstein(points: jax.Array, treated: jax.Array) -> jax.Array:
    """The cost of moving one arm's points onto the other's, by Sinkhorn's iterations."""
    squares = jnp.sum(points**2, axis=1)
    distance = jnp.sqrt(jnp.maximum(squares[:, None] + squares - 2 * points @ points.T, 1e-6))
    source, sink = _shares(treated), _shares(1 - treated)
    fixed = jax.lax.stop_gradient(distance)
    kernel = jnp.exp(-SINKHORN_SHARPNESS * fixed / (source @ fixed @ sink + 1e-6)) + 1e-12
    pushed = source
    for _ in range(SINKHORN_STEPS):
        pulled = sink / (pushed @ kernel + 1e-30)
        pushed = source / (kernel @ pulled + 1e-30)
    return pushed @ (kernel * distance) @ pulled


def mmd(points: jax.Array, treated: jax.Array) -> jax.Array:
    """The maximum mean discrepancy with a linear kernel: the distance between the arms' means."""
    return jnp.sqrt(jnp.sum(((_shares(treated) - _shares(1 - treated)) @ points) ** 2) + 1e-9)


def _shares(members: jax.Array) -> jax.Array:
    return members / jnp.maximum(members.sum(), 1)


def _initial(width: int, settings: NetworkSettings, rng: np.random.Generator) -> Layers:
    """Both heads start alike, so the arms differ only as far as the data push them apart."""

    def chain(sizes: tuple[int, ...]) -> list[tuple[Any, Any]]:
        return [
            (rng.normal(0, 0.5 / np.sqrt(max(into, 1)), (into, out)).astype(np.float32), np.zeros(out, np.float32))
            for into, out in pairwise(sizes)
        ]

    head = chain((settings.shared[-1], *settings.heads, 1))
    return {"shared": chain((width, *settings.shared)), "control": head, "treated": head}


def _through(layers: list[tuple[Any, Any]], x: Any, xp: Any) -> Any:
    for weight, bias in layers:
        x = x @ weight + bias
        x = xp.where(x > 0, x, xp.exp(xp.minimum(x, 0)) - 1)
    return x


def _heads(layers: Layers, shared: Any, xp: Any) -> Any:
    heads = (layers["control"], layers["treated"])
    return xp.hstack([_through(head[:-1], shared, xp) @ head[-1][0] + head[-1][1] for head in heads])


def _outcomes(layers: Layers, x: Any, xp: Any) -> Any:
    """``xp`` is numpy or jax.numpy. Predicting in numpy spares a compilation for each new number of rows."""
    return _heads(layers, _through(layers["shared"], x, xp), xp)


def _loss(layers: Layers, settings: NetworkSettings, decay: Any, batch: list[jax.Array]) -> jax.Array:
    x, treated, outcome, weights = batch
    shared = _through(layers["shared"], x, jnp)
    both = _heads(layers, shared, jnp)
    loss = jnp.mean(weights * (jnp.where(treated > 0, both[:, 1], both[:, 0]) - outcome) ** 2)
    # Measured at unit length, so that shrinking the representation does not pass for balance.
    points = shared / jnp.sqrt(jnp.mean(jnp.sum(shared**2, axis=1)) + 1e-9)
    imbalance = {"wasserstein": wasserstein, "mmd": mmd}[settings.balance](points, treated)
    penalty = sum(jnp.sum(weight**2) for chain in layers.values() for weight, _ in chain)
    return loss + settings.alpha * imbalance * (jnp.ptp(treated) > 0) + decay * penalty


def _optimiser(settings: NetworkSettings) -> optax.GradientTransformation:
    return optax.adam(settings.learning_rate)


@partial(jax.jit, static_argnums=0)
def _train(settings: NetworkSettings, decay: Any, state: Any, batches: list[jax.Array]) -> Any:
    def step(state: Any, batch: list[jax.Array]) -> tuple[Any, None]:
        layers, mean, memory = state
        updates, memory = _optimiser(settings).update(jax.grad(_loss)(layers, settings, decay, batch), memory)
        layers = optax.apply_updates(layers, updates)
        return (layers, optax.incremental_update(layers, mean, 1 - AVERAGING), memory), None

    return jax.lax.scan(step, state, batches)[0]
