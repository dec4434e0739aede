"""From a search's findings to a graph that honours the user's knowledge and has no loop."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import networkx as nx

from causalprism_dash.graphs.graph import CausalGraph, Edge
from causalprism_dash.graphs.knowledge import Knowledge


@dataclass(frozen=True)
class Findings:
    """What a search found in the data alone."""

    skeleton: nx.Graph
    #: Groups of arrows that stand or fall together, such as the two of a collider, best supported first.
    proposals: Sequence[Sequence[Edge]]
    #: Triples (end, middle, end) of which the data do not say whether the middle is a collider.
    unclear: set[tuple[str, str, str]] = field(default_factory=set)
    notes: tuple[str, ...] = ()


def unshielded_triples(skeleton: nx.Graph) -> Iterator[tuple[Any, Any, Any]]:
    """Each (end, middle, end) whose ends are not joined."""
    for middle in sorted(skeleton):
        for one, other in combinations(sorted(skeleton[middle]), 2):
            if not skeleton.has_edge(one, other):
                yield one, middle, other


def findings_of_columns(found: nx.DiGraph, blocks: dict[str, list[int]], notes: tuple[str, ...] = ()) -> Findings:
    """Findings from arrows between columns. Two variables with arrows both ways are joined with no direction."""
    owners = {column: name for name, columns in blocks.items() for column in columns}
    arrows = {(owners[cause], owners[effect]) for cause, effect in found.edges if owners[cause] != owners[effect]}
    skeleton = nx.Graph(sorted(arrows))
    skeleton.add_nodes_from(blocks)
    directed = sorted(arrow for arrow in arrows if arrow[::-1] not in arrows)
    colliders = {triple for triple in unshielded_triples(skeleton) if {triple[:2], triple[:0:-1]} <= set(directed)}
    return Findings(skeleton, [[arrow] for arrow in directed], colliders, notes)


def orient(findings: Findings, knowledge: Knowledge) -> CausalGraph:
    """Direct edges by knowledge first, then by the proposals, then by what those imply (Meek's rules).

    Knowledge adds and removes edges only here, after the search. A pair that the user forbade, or joined, thus never
    passes for one that the data separated, which would invent colliders.
    """
    state = _Orientation(findings, knowledge)
    state.settle_forced()
    for arrows in findings.proposals:
        state.adopt(arrows)
    while state.settle_forced() or state.settle_implied():
        pass
    return CausalGraph(state.arrows.edges, undirected=state.open, nodes=findings.skeleton)


class _Orientation:
    def __init__(self, findings: Findings, knowledge: Knowledge) -> None:
        self.joined, self.unclear, self.forbidden = findings.skeleton, findings.unclear, knowledge.forbidden
        self.arrows, self.order = nx.DiGraph(knowledge.required), nx.DiGraph(knowledge.before)
        for graph in (self.arrows, self.order):
            graph.add_nodes_from(self.joined)
        self.open = {_line(edge) for edge in self.joined.edges} - {_line(edge) for edge in knowledge.required}

    def allows(self, cause: str, effect: str) -> bool:
        return (cause, effect) not in self.forbidden and not nx.has_path(self.order, effect, cause)

    def adopt(self, arrows: Sequence[Edge]) -> bool:
        """Direct all of these edges, or none if one of them cannot be."""
        new = [arrow for arrow in arrows if not self.arrows.has_edge(*arrow)]
        if not new or not all(_line(arrow) in self.open and self.allows(*arrow) for arrow in new):
            return False
        self.arrows.add_edges_from(new)
        self.order.add_edges_from(new)
        self.open -= set(map(_line, new))
        return True

    def settle_forced(self) -> bool:
        """Direct each edge that can point only one way, and drop each that can point neither way."""
        before = len(self.open)
        for line in sorted(self.open):
            ways = [arrow for arrow in (line, line[::-1]) if self.allows(*arrow)]
            if not ways:
                self.open.remove(line)
            elif len(ways) == 1:
                self.adopt(ways)
        return len(self.open) < before

    def settle_implied(self) -> bool:
        """Direct the edges that would otherwise make a collider that the data deny. A conflict stays undirected."""
        implied = [[arrow for arrow in (line, line[::-1]) if self._is_implied(*arrow)] for line in sorted(self.open)]
        return sum(self.adopt(ways) for ways in implied if len(ways) == 1) > 0

    def _is_implied(self, cause: str, effect: str) -> bool:
        def passes(one: str, other: str) -> bool:
            """Whether the data show that ``cause`` is no collider between the two."""
            beside = self.joined.has_edge(one, cause) and self.joined.has_edge(other, cause)
            unshielded = beside and not self.joined.has_edge(one, other)
            return unshielded and (min(one, other), cause, max(one, other)) not in self.unclear

        beside = [name for name in self.joined[cause] if name != effect and _line((name, cause)) in self.open]
        parents = set(self.arrows.predecessors(effect))
        return (
            any(passes(name, effect) for name in self.arrows.predecessors(cause))
            or any(passes(one, other) for one, other in combinations(parents.intersection(beside), 2))
            or any(passes(name, effect) and parents.intersection(self.arrows[name]) for name in beside)
        )


def _line(edge: Sequence[str]) -> Edge:
    return min(edge), max(edge)
