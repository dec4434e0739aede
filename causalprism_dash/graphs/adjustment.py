"""Which variables to adjust for: the back-door criterion, held for every direction of the undirected edges."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

import networkx as nx

from causalprism_dash.data.names import OUTCOME_PREFIX
from causalprism_dash.errors import CausalPrismError, listing

if TYPE_CHECKING:
    from causalprism_dash.graphs.graph import CausalGraph, Edge

#: How an edge is written, by whether it has an arrowhead at its start and at its end.
MARKS = {(False, True): "→", (True, False): "←", (True, True): "↔"}
HOW_TO_DIRECT = "Direct it, in the graph editor or with graph.direct."


class BackDoors:
    """The paths that could join treatment and outcome without being an effect of the treatment."""

    def __init__(self, graph: CausalGraph, treatment: str, outcome: str, undirected: Iterable[Edge]) -> None:
        self.treatment, self.outcome = treatment, outcome
        certain = graph.arrows()
        possible = certain.copy()
        # Whoever asks for this effect allows that it exists, so the outcome's effects are the treatment's too.
        possible.add_edge(treatment, outcome)
        for pair in undirected:
            possible.add_edges_from(
                (one, other) for one, other in (pair, pair[::-1]) if not nx.has_path(certain, other, one)
            )
        later = possible.subgraph(set(possible) - nx.ancestors(certain, treatment))
        self.allowed = set(possible) - nx.descendants(later, treatment) - {treatment}
        self.steps_to_outcome: dict[str, int] = nx.shortest_path_length(possible, target=outcome)
        self.links: dict[str, list[tuple[str, bool, bool]]] = defaultdict(list)
        for cause, effect in possible.edges:
            self.links[cause].append((effect, False, True))
            self.links[effect].append((cause, True, False))
        for one, other in graph.hidden:
            self.links[one].append((other, True, True))
            self.links[other].append((one, True, True))

    def open_path(self, adjusted: Collection[str]) -> str | None:
        """A back-door path that ``adjusted`` leaves open, written out, or None."""
        queue = deque(
            (name, head, f"{self.treatment} {MARKS[True, head]} {name}")
            for name, leaves_by_head, head in self.links[self.treatment]
            if leaves_by_head
        )
        seen = set()
        while queue:
            name, came_by_head, path = queue.popleft()
            if name == self.outcome:
                return path
            if name == self.treatment or (name, came_by_head) in seen:
                continue
            seen.add((name, came_by_head))
            for other, leaves_by_head, head in self.links[name]:
                # A walk passes a collider only if it is adjusted for, and any other variable only if it is not.
                if (came_by_head and leaves_by_head) == (name in adjusted):
                    queue.append((other, head, f"{path} {MARKS[leaves_by_head, head]} {other}"))
        return None

    def causes(self) -> set[str]:
        """The earlier causes of treatment or outcome: if any set is valid, this one is."""
        return self.allowed & set(self.steps_to_outcome)

    def is_closable(self) -> bool:
        return self.open_path(self.causes()) is None

    def pruned(self, valid: set[str], wanted: Collection[str]) -> set[str]:
        """Drop what is not needed. Variables near the outcome stay longest, since they make estimates more precise."""
        kept = set(valid)
        order = sorted(valid, key=lambda name: (name in wanted, -self.steps_to_outcome[name], name))
        while spare := next((name for name in order if name in kept and not self.open_path(kept - {name})), None):
            kept.remove(spare)
        return kept


def adjustment_set(graph: CausalGraph, treatment: str, outcome: str, candidates: Collection[str]) -> set[str]:
    """A minimal valid set among ``candidates``."""
    graph.require(treatment, outcome)
    if treatment == outcome:
        raise CausalPrismError(f'"{treatment}" is both treatment and outcome. Choose two different variables.')
    if outcome in graph.ancestors(treatment):
        raise CausalPrismError(
            f'In the graph, the outcome "{outcome}" causes the treatment "{treatment}". '
            "Swap the two roles, or reverse the edges between them."
        )
    doors = BackDoors(graph, treatment, outcome, graph.undirected)
    available = doors.causes() & set(candidates)
    if doors.open_path(available) is None:
        # A search can miss the edge from the treatment to another outcome, which would then pass for a safe variable.
        return doors.pruned(available, {name for name in candidates if not name.startswith(OUTCOME_PREFIX)})
    if doors.is_closable():
        lacking = sorted(doors.pruned(doors.causes(), candidates) - set(candidates))
        raise CausalPrismError(
            f'The effect of "{treatment}" on "{outcome}" must be adjusted for {listing(lacking)}, which the '
            "covariates lack. Add what is missing to the table and the covariates, or correct the graph."
        )
    raise _why_no_set(graph, treatment, outcome)


def widest_set(graph: CausalGraph, treatment: str, outcome: str, candidates: Collection[str]) -> set[str]:
    """A valid set to which no further candidate can be added."""
    kept = adjustment_set(graph, treatment, outcome, candidates)
    doors = BackDoors(graph, treatment, outcome, graph.undirected)
    others = sorted(doors.allowed & set(candidates))
    # A collider may become safe once a later candidate blocks the path that it opens, so go round until nothing joins.
    size = -1
    while size < len(kept):
        size = len(kept)
        for name in others:
            if name not in kept and doors.open_path(kept | {name}) is None:
                kept.add(name)
    return kept


def _why_no_set(graph: CausalGraph, treatment: str, outcome: str) -> CausalPrismError:
    directed_part = BackDoors(graph, treatment, outcome, ())
    if path := directed_part.open_path(directed_part.causes()):
        return CausalPrismError(
            f'No adjustment gives the effect of "{treatment}" on "{outcome}": a hidden common cause keeps the path '
            f"{path} open. Measure that cause and add it to the graph."
        )
    culprits = list(graph.undirected)
    for edge in sorted(graph.undirected, key=lambda edge: treatment in edge):
        rest = [other for other in culprits if other != edge]
        if not BackDoors(graph, treatment, outcome, rest).is_closable():
            culprits = rest
    edges = ", and between ".join(f'"{one}" and "{other}"' for one, other in culprits)
    return CausalPrismError(f"What to adjust for depends on the undirected edge between {edges}. {HOW_TO_DIRECT}")
