"""What the user knows before a search: required edges, forbidden edges and tiers."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import networkx as nx

from causalprism_dash.errors import CausalPrismError, require_columns
from causalprism_dash.graphs.graph import Edge, name_pairs, refuse_loop


@dataclass(frozen=True)
class Knowledge:
    required: tuple[Edge, ...]
    forbidden: frozenset[Edge]
    #: Pairs whose first member can be no effect of the second, even indirectly: required edges and tiers.
    before: tuple[Edge, ...]

    @classmethod
    def of(
        cls,
        columns: Collection[str],
        required: Iterable[Sequence[str]],
        forbidden: Iterable[Sequence[str]],
        tiers: Iterable[str | Iterable[str]],
    ) -> Knowledge:
        """Check the user's statements against the table and against one another."""
        needed, banned = name_pairs(required), name_pairs(forbidden)
        groups = [[tier] if isinstance(tier, str) else list(map(str, tier)) for tier in tiers]
        require_columns([name for names in (*needed, *banned, *groups) for name in names], columns)
        tiered = [pair for early, late in combinations(groups, 2) for pair in product(early, late)]
        if twice := [early for early, late in tiered if early == late]:
            raise CausalPrismError(f'"{twice[0]}" is in two tiers. Keep it in one.')
        if both := sorted(set(needed) & set(banned)):
            raise CausalPrismError("The edge {} → {} is both required and forbidden. Keep one.".format(*both[0]))
        refuse_loop(needed, "The required edges")
        arrows = nx.DiGraph(needed)
        for early, late in tiered:
            if early in arrows and late in arrows and nx.has_path(arrows, late, early):
                path = " → ".join(nx.shortest_path(arrows, late, early))
                raise CausalPrismError(f"The required {path} runs from a later tier to an earlier one. Change either.")
        refuse_loop([*needed, *tiered], "The required edges and the order of the tiers")
        return cls(needed, frozenset(banned), (*needed, *tiered))

    @property
    def names(self) -> set[str]:
        """The variables of the required edges."""
        return {name for edge in self.required for name in edge}
