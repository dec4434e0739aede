"""Every hypothesis about one effect."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from causalprism_dash.temporal.bends import CURVE_COST, curves
from causalprism_dash.temporal.claims import Claim, claims
from causalprism_dash.temporal.doubts import EXPLAINED, NOT_PRIMA_FACIE, doubt, prima_facie
from causalprism_dash.temporal.links import measure_link
from causalprism_dash.temporal.panel import Panel
from causalprism_dash.temporal.products import Products, Window
from causalprism_dash.temporal.search import Search, anchorings
from causalprism_dash.temporal.strength import describe
from causalprism_dash.work import Work

UNCLEAR = "not significant"
FEWEST_ROWS = 15
RUNNERS_UP = 6


class Findings(NamedTuple):
    """One row for each hypothesis, and the single-lag scores of the pairs outside and inside the effect's model."""

    rows: list[dict[str, Any]]
    background: np.ndarray
    foreground: np.ndarray


def study_effects(panel: Panel, products: Products, fdr: float, effects: list[int]) -> list[Findings]:
    return [_study(panel, products, fdr, effect) for effect in effects]


def model_of(
    panel: Panel, products: Products, fdr: float, effect: int, rivals: list[int], extra: tuple[int, ...] = ()
) -> tuple[Search, Search, list[Window]] | None:
    """The search on all steps, the search on the steps where the effect was observed, and the terms that it chose.

    ``extra`` names causes that take no part in the search, and are tested afterwards. The second search and the
    terms may number the variables anew.
    """
    rows = products.rows & ~np.isnan(panel.observed[effect])
    if (count := int(rows.sum())) < FEWEST_ROWS:
        return None
    controls = panel.surroundings(count) + panel.own_past(effect, count)
    entry = float(-ndtri(max(fdr, 0.01) / 2 / windows_tried(panel.grid.max_lag)))
    shared = Search(panel, products, effect, rivals, controls, entry)
    exact, terms = shared, shared.run()
    if count < products.count:
        # The shared sums count filled gaps as if they were observed, so they only draw up a shortlist.
        scores = {rival: abs(score) for rival, (_, score) in _best_windows(shared, terms).items()}
        shortlist = sorted({*sorted(scores, key=scores.__getitem__)[-RUNNERS_UP:], *(term.variable for term in terms)})
        exact = replace(shared.on(rows, [*shortlist, *extra]), rivals=shortlist)
        terms = exact.run()
    if bent := curves(exact, terms):
        causes = sorted({*bent, *(term.variable for term in terms)})
        kept = sorted({*causes, *extra, *(control.variable for control in panel.own_past(effect, count))})
        small = panel.bent(kept, bent)
        sums = Products.of(small.values, range(len(small.values)), rows, panel.grid.reach, Work())
        controls = small.surroundings(count) + small.own_past(kept.index(effect), count)
        exact = Search(small, sums, kept.index(effect), [kept.index(cause) for cause in causes], controls, entry)
        terms, extra = exact.run(), tuple(map(kept.index, extra))
    return shared, replace(exact, rivals=sorted({*extra, *(term.variable for term in terms)})), terms


def judge(search: Search, claim: Claim, movable: bool = True) -> dict[str, Any]:
    """One hypothesis as a row. Its verdict is None where only the false discovery rate can still turn it down."""
    window, others, until, gain, carry = claim
    search = search.where_observed([other for other in others if other.variable != window.variable])
    link = measure_link(search, window, others, movable)
    if curved := search.panel.traits[window.variable].curved:
        link = replace(link, score=np.sign(link.score) * np.sqrt(max(link.score**2 - CURVE_COST, 0)))
    verdict = doubt(search, link.window, others) if abs(link.score) > 1.96 else UNCLEAR
    link = replace(
        link,
        window=link.window._replace(end=max(link.window.end, until)),
        slope=gain * link.slope,
        error=gain * link.error,
        periods=gain * link.periods,
    )
    return (
        _row(search, link.window, link.score, verdict)
        | describe(search, link, others)
        | {"changes": link.changes, "carry": carry, "curved": curved}
    )


def windows_tried(max_lag: int) -> int:
    return max_lag * (max_lag + 1) // 2


def _study(panel: Panel, products: Products, fdr: float, effect: int) -> Findings:
    model = model_of(panel, products, fdr, effect, panel.rivals(effect))
    if model is None or not model[0].rivals:
        return Findings([], np.zeros(0), np.zeros(0))
    shared, exact, terms = model
    rows = _judge_all(exact, terms)
    faint = {row["cause"] for row in rows} - {row["cause"] for row in rows if abs(row["score"]) >= exact.entry}
    firm = [term for term in terms if exact.panel.variables[term.variable].name not in faint]
    if faint and any(_held_back(exact, term, terms, firm) for term in firm):
        # A near copy of a true cause can slip in by chance, and would take part of its credit.
        fewer = replace(exact, rivals=sorted({term.variable for term in firm}))
        terms = fewer.run()
        rows = _judge_all(fewer, terms)
    terms = [term._replace(variable=panel.variables.index(exact.panel.variables[term.variable])) for term in terms]
    chosen = {term.variable for term in terms}
    alone, beyond = _best_windows(shared, []), _best_windows(shared, terms)
    rest = [rival for rival in shared.rivals if rival not in chosen]
    for rival in (rival for rival in rest if panel.variables[rival].cause):
        looks_like = abs(alone[rival][1]) > shared.entry + 1 and not panel.traits[rival].rare and bool(terms)
        window = alone[rival][0] if looks_like else beyond[rival][0]
        rows.append(_row(shared, window, beyond[rival][1], EXPLAINED if looks_like else UNCLEAR))
    inside = [_lag_scores(shared, [one for one in terms if one.variable != cause], [cause]) for cause in sorted(chosen)]
    return Findings(rows, _lag_scores(shared, terms, rest), np.concatenate([np.zeros(0), *inside]))


def _held_back(search: Search, term: Window, terms: list[Window], firm: list[Window]) -> bool:
    with_all, with_firm = (search.fit([one for one in some if one != term]).test(term)[0] for some in (terms, firm))
    return bool(abs(with_all) < 0.9 * abs(with_firm))


def _judge_all(search: Search, terms: list[Window]) -> list[dict[str, Any]]:
    reported = (claim for claim in claims(search, terms) if search.panel.variables[claim.window.variable].cause)
    return [_judge_briefly(search, claim) for claim in reported]


def _judge_briefly(search: Search, claim: Claim) -> dict[str, Any]:
    """Spare the pass over the steps where the sums already show that this is no prima facie cause."""
    score, slope = search.fit(claim.others).test(claim.window)
    if search.panel.traits[claim.window.variable].rare or prima_facie(search, claim.window, claim.others, slope):
        return judge(search, claim)
    return _row(search, claim.window, score, NOT_PRIMA_FACIE)


def _row(search: Search, window: Window, score: float, verdict: str | None) -> dict[str, Any]:
    panel = search.panel
    return {
        "cause": panel.variables[window.variable].name,
        "effect": panel.variables[search.effect].name,
        "start": window.start,
        "end": window.end,
        "score": score,
        "verdict": verdict,
        "rare": panel.traits[window.variable].rare,
        "tried": windows_tried(panel.grid.max_lag) * len(anchorings(panel, window.variable)),
    }


def _best_windows(search: Search, terms: list[Window]) -> dict[int, tuple[Window, float]]:
    """Each rival's best coarse window, given the terms."""
    coarse = search.coarse
    scores = search.fit(terms).test(coarse)[0]
    order = np.lexsort((-abs(scores), coarse.variable))
    best = order[np.diff(coarse.variable[order], prepend=-1) > 0]
    windows = map(Window, *(field[best].tolist() for field in coarse))
    return {window.variable: (window, score) for window, score in zip(windows, scores[best].tolist(), strict=True)}


def _lag_scores(search: Search, terms: list[Window], causes: list[int]) -> np.ndarray:
    panel = search.panel
    causes = [cause for cause in causes if not panel.traits[cause].rare and not panel.traits[search.effect].rare]
    lags = np.tile(np.arange(1, panel.grid.max_lag + 1), len(causes))
    variable = np.repeat(np.array(causes, dtype=int), panel.grid.max_lag)
    anchored = np.repeat(np.array([anchorings(panel, cause)[-1] for cause in causes], dtype=bool), panel.grid.max_lag)
    return search.fit(terms).test(Window(variable, lags, lags, anchored))[0]
