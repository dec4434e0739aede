"""The causal graph: what causes what, what is still undecided, and where a hidden cause acts."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import networkx as nx
import pandas as pd

from causalprism_dash.errors import CausalPrismError, listing
from causalprism_dash.graphs import adjustment, dagitty
from causalprism_dash.notebook import Displayed

Edge = tuple[str, str]
MOST_NAMES_OF_A_LOOP = 20


@dataclass(frozen=True, init=False)
class CausalGraph(Displayed):
    """Directed ``edges`` that never form a loop, as (cause, effect) pairs of column names.

    ``undirected`` edges are causal, in a direction that is not known. ``hidden`` edges join two variables that share
    an unmeasured cause. ``nodes`` adds variables that have no edge. All are kept sorted, so equal graphs compare equal.
    """

    edges: tuple[Edge, ...]
    undirected: tuple[Edge, ...]
    hidden: tuple[Edge, ...]
    nodes: tuple[str, ...]
    #: For each discovered edge, the share of bootstrap resamples that join its two variables.
    stability: Mapping[Edge, float] = field(compare=False, repr=False)
    notes: tuple[str, ...] = field(compare=False, repr=False)

    def __init__(
        self,
        edges: Iterable[Sequence[str]] = (),
        *,
        undirected: Iterable[Sequence[str]] = (),
        hidden: Iterable[Sequence[str]] = (),
        nodes: Iterable[str] = (),
        stability: Mapping[Edge, float] | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        arrows, lines, arcs = name_pairs(edges), _unordered(undirected), _unordered(hidden)
        refuse_loop(arrows)
        if both := sorted(set(lines) & set(_unordered(arrows))):
            raise CausalPrismError(f"The edge between {listing(both[0])} is both directed and undirected. Keep one.")
        names = {name for pair in (*arrows, *lines, *arcs) for name in pair}
        names.update([nodes] if isinstance(nodes, str) else map(str, nodes))
        self.__dict__.update(
            edges=arrows,
            undirected=lines,
            hidden=arcs,
            nodes=tuple(sorted(names)),
            stability=dict(stability or {}),
            notes=tuple(notes),
        )

    @property
    def table(self) -> pd.DataFrame:
        """One row for each edge: cause, effect, kind and stability."""
        kinds = {"directed": self.edges, "undirected": self.undirected, "hidden": self.hidden}
        rows = [(*edge, kind, self.stability.get(edge)) for kind, edges in kinds.items() for edge in edges]
        return pd.DataFrame(rows, columns=["cause", "effect", "kind", "stability"]).astype({"stability": float})

    def parents(self, name: str) -> tuple[str, ...]:
        """The direct causes of a variable."""
        return tuple(cause for cause, effect in self.edges if effect == name)

    def ancestors(self, name: str) -> frozenset[str]:
        """Every variable from which directed edges lead to this one."""
        self.require(name)
        return frozenset(nx.ancestors(self.arrows(), name))

    def descendants(self, name: str) -> frozenset[str]:
        """Every variable to which directed edges lead from this one."""
        self.require(name)
        return frozenset(nx.descendants(self.arrows(), name))

    def order(self) -> list[str]:
        """The variables, with every cause before its effects."""
        return list(nx.lexicographical_topological_sort(self.arrows()))

    def arrows(self) -> nx.DiGraph:
        """Every variable and the directed edges alone, as a new networkx graph."""
        arrows = nx.DiGraph()
        arrows.add_nodes_from(self.nodes)
        arrows.add_edges_from(self.edges)
        return arrows

    def require(self, *names: str) -> None:
        """Refuse a name that is not in the graph."""
        for name in names:
            if name not in self.nodes:
                raise CausalPrismError(f'The graph has no variable "{name}". It has {listing(self.nodes, 20)}.')

    def direct(self, cause: str, effect: str) -> CausalGraph:
        """This graph with cause → effect, in place of any directed or undirected edge between the two."""
        rest = self.remove(cause, effect)
        return CausalGraph(
            [*rest.edges, (cause, effect)], undirected=rest.undirected, hidden=self.hidden, nodes=self.nodes
        )

    def remove(self, one: str, other: str) -> CausalGraph:
        """This graph with no directed or undirected edge between two variables."""
        arrows, lines = ([edge for edge in kind if set(edge) != {one, other}] for kind in (self.edges, self.undirected))
        return CausalGraph(arrows, undirected=lines, hidden=self.hidden, nodes=self.nodes)

    def direct_rest(self, outcome: str | None = None) -> CausalGraph:
        """Assume a direction for each undirected edge: towards ``outcome``, and with no new collider, where possible.

        The data cannot tell this graph from the other choices, so it is a guess that someone must check.
        """
        if not self.undirected:
            return self
        arrows, lines = self.arrows(), nx.Graph(self.undirected)
        lines.add_nodes_from(self.nodes)
        joined = nx.Graph([*self.edges, *self.undirected])
        distance = nx.shortest_path_length(joined, outcome) if outcome in joined else {}

        def new_colliders(name: str) -> int:
            around = {*lines[name], *arrows.predecessors(name)}
            return sum(not joined.has_edge(one, other) for one in lines[name] for other in around - {one})

        # Dor and Tarsi's extension: peel off a variable with no effects, and point its open edges at it.
        chosen: list[Edge] = []
        while arrows:
            ends = (name for name in arrows if not arrows.out_degree(name))
            last = min(ends, key=lambda name: (new_colliders(name), distance.get(name, len(self.nodes)), name))
            chosen += [(other, last) for other in lines[last]]
            arrows.remove_node(last)
            lines.remove_node(last)
        return CausalGraph([*self.edges, *chosen], hidden=self.hidden, nodes=self.nodes)

    def adjustment_set(self, treatment: str, outcome: str) -> frozenset[str]:
        """A set of variables, with none to spare, that removes the confounding of ``treatment`` and ``outcome``.

        It is valid whichever way the undirected edges point. Where no set is, the error names the edge to direct.
        """
        return frozenset(adjustment.adjustment_set(self, treatment, outcome, self.nodes))

    def safe_covariates(self, treatment: str, outcome: str, candidates: Collection[str]) -> list[str]:
        """An adjustment set among ``candidates``, plus every other candidate that keeps it valid, in their order.

        A candidate that the graph does not mention stays out, since it could be a mediator or a collider.
        """
        safe = adjustment.widest_set(self, treatment, outcome, candidates)
        return [name for name in candidates if name in safe]

    def to_dagitty(self) -> str:
        """The graph as DAGitty text."""
        return dagitty.write(self.nodes, {"->": self.edges, "--": self.undirected, "<->": self.hidden})

    @classmethod
    def from_dagitty(cls, text: str) -> CausalGraph:
        """Read DAGitty's ``dag { a -> b }`` text. A latent variable becomes hidden edges among its effects."""
        nodes, edges = dagitty.read(text)
        return cls(edges["->"], undirected=edges["--"], hidden=edges["<->"], nodes=nodes)

    def to_networkx(self) -> nx.DiGraph:
        """A DiGraph in which an undirected edge runs both ways. Hidden edges are in its ``graph["hidden"]``."""
        result = self.arrows()
        result.add_edges_from(edge for one, other in self.undirected for edge in ((one, other), (other, one)))
        result.graph["hidden"] = list(self.hidden)
        return result

    @classmethod
    def from_networkx(cls, graph: nx.Graph) -> CausalGraph:
        """The reverse of ``to_networkx``: an edge that runs both ways is undirected."""
        if not isinstance(graph, nx.Graph):
            raise CausalPrismError(f"Give a networkx graph, not {type(graph).__name__}.")
        pairs = list(graph.edges())
        return cls(
            [(cause, effect) for cause, effect in pairs if not graph.has_edge(effect, cause)],
            undirected=[(one, other) for one, other in pairs if graph.has_edge(other, one)],
            hidden=graph.graph.get("hidden", ()),
            nodes=graph.nodes,
        )

    def state(self) -> dict[str, Any]:
        """The graph as plain lists, for JSON."""
        kinds = {"edges": self.edges, "undirected": self.undirected, "hidden": self.hidden}
        return {
            **{kind: [list(edge) for edge in edges] for kind, edges in kinds.items()},
            "nodes": list(self.nodes),
            "stability": [[*edge, share] for edge, share in self.stability.items()],
            "notes": list(self.notes),
        }

    @classmethod
    def restore(cls, state: Mapping[str, Any]) -> CausalGraph:
        """The graph that ``state`` describes. The JSON may come from a browser or a file."""
        try:
            return cls(
                state.get("edges", ()),
                undirected=state.get("undirected", ()),
                hidden=state.get("hidden", ()),
                nodes=state.get("nodes", ()),
                stability={(cause, effect): float(share) for cause, effect, share in state.get("stability", ())},
                notes=map(str, state.get("notes", ())),
            )
        except (AttributeError, TypeError, ValueError) as error:
            raise CausalPrismError(f"This is no valid graph. {error}") from error


def name_pairs(edges: Iterable[Sequence[str]]) -> tuple[Edge, ...]:
    """Edges as sorted, distinct pairs of two different names."""
    pairs = set()
    for edge in edges if isinstance(edges, Iterable) else [edges]:
        if isinstance(edge, str) or not isinstance(edge, Collection) or len(edge) != 2:
            raise CausalPrismError(f'Give edges as a list of pairs, such as [("age", "bmi")], not {edge!r}.')
        cause, effect = map(str, edge)
        if cause == effect:
            raise CausalPrismError(f'"{cause}" cannot cause itself. Remove that edge.')
        pairs.add((cause, effect))
    return tuple(sorted(pairs))


def refuse_loop(edges: Iterable[Edge], subject: str = "The edges") -> None:
    """Raise an error that shows a loop, if the edges hold one."""
    arrows = nx.DiGraph(list(edges))
    if not nx.is_directed_acyclic_graph(arrows):
        # nx.find_cycle takes minutes on a long chain, so look only where a loop must be.
        knot = min((part for part in nx.strongly_connected_components(arrows) if len(part) > 1), key=min)
        first = min(knot)
        loop = nx.shortest_path(arrows, first, min(knot.intersection(arrows.predecessors(first))))
        cut = ["…"] if len(loop) > MOST_NAMES_OF_A_LOOP else []
        shown = " → ".join([*loop[:MOST_NAMES_OF_A_LOOP], *cut, first])
        raise CausalPrismError(f"{subject} form a loop: {shown}. Remove or reverse one of them.")


def _unordered(edges: Iterable[Sequence[str]]) -> tuple[Edge, ...]:
    return tuple(sorted({(min(pair), max(pair)) for pair in name_pairs(edges)}))
