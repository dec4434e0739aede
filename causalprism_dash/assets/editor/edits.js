// Edits of a graph's JSON, and their history.
import { useSaved, useState } from "../kit/index.js";

export const KINDS = { directed: "edges", undirected: "undirected", hidden: "hidden" };
const MOST_UNDONE = 100;

const joins = ([one, other], from, to) => (one === from && other === to) || (one === to && other === from);

export const emptyGraph = (nodes) => ({ nodes, edges: [], undirected: [], hidden: [], stability: [], notes: [] });

/** Every edge as { from, to, kind }, in an order that does not depend on the order of the edits. */
export function allEdges(graph) {
  const edges = Object.entries(KINDS).flatMap(([kind, list]) => graph[list].map(([from, to]) => ({ from, to, kind })));
  return edges.sort((one, other) => keyOf(one).localeCompare(keyOf(other)));
}

export const keyOf = ({ from, to, kind }) => JSON.stringify([...[from, to].sort(), kind === "hidden"]);

/** The same text for any two drafts of the same model. */
export const shapeOf = ({ graph, outcome }) =>
  JSON.stringify([
    outcome,
    graph.nodes.toSorted(),
    allEdges(graph).map((edge) => [keyOf(edge), edge.kind === "directed" && edge.from]),
  ]);

export const stabilityOf = (graph, { from, to }) => graph.stability.find((entry) => joins(entry, from, to))?.[2];

export function removed(graph, { from, to, kind }) {
  const lists = kind === "hidden" ? ["hidden"] : ["edges", "undirected"];
  return {
    ...graph,
    ...Object.fromEntries(lists.map((list) => [list, graph[list].filter((pair) => !joins(pair, from, to))])),
  };
}

/** The graph with this edge, in place of any like it between the two variables. */
export function added(graph, edge) {
  const [rest, list] = [removed(graph, edge), KINDS[edge.kind]];
  return { ...rest, [list]: [...rest[list], [edge.from, edge.to]] };
}

export function withNodes(graph, nodes) {
  const among = (list) => graph[list].filter((pair) => pair.every((name) => nodes.includes(name)));
  return { ...graph, nodes, ...Object.fromEntries(Object.values(KINDS).map((list) => [list, among(list)])) };
}

/** The shortest loop that a directed edge would close, from its cause round to its cause, or null. */
export function loopOf(graph, edge) {
  const { edges } = removed(graph, edge);
  const paths = new Map([[edge.to, [edge.from, edge.to]]]);
  for (const [name, path] of paths) {
    for (const [cause, effect] of edges) if (cause === name && !paths.has(effect)) paths.set(effect, [...path, effect]);
  }
  return paths.get(edge.from) ?? null;
}

/** The outcome and whatever may lead to it. */
export function possibleCauses(graph, outcome) {
  const pairs = [...graph.edges, ...graph.undirected, ...graph.undirected.map((pair) => pair.toReversed())];
  const found = new Set([outcome]);
  for (const name of found) for (const [cause, effect] of pairs) if (effect === name) found.add(cause);
  return found;
}

/** A draft that outlives the page, with undo and redo. It is dropped once a model other than its `base` is in use. */
export function useDraft(key, base, initial) {
  const [stored, store, ready, error] = useSaved(key, null);
  const [{ past, future }, setHistory] = useState({ past: [], future: [] });
  const draft = stored?.base === base ? stored.draft : initial;
  const move = (next, history) => {
    store({ base, draft: next });
    setHistory(history);
  };
  return {
    draft,
    ready,
    error,
    edit: (next) => move(next, { past: [...past, draft].filter(Boolean).slice(-MOST_UNDONE), future: [] }),
    undo: past.length ? () => move(past.at(-1), { past: past.slice(0, -1), future: [draft, ...future] }) : null,
    redo: future.length ? () => move(future[0], { past: [...past, draft], future: future.slice(1) }) : null,
    rebase: (handle) => store((held) => ({ base: handle, draft: held?.base === base ? held.draft : draft })),
  };
}
