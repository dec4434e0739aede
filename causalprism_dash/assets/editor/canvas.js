// The graph that is being edited, and the tools for what is selected in it.
import { Graph, Legend } from "../graph/drawing.js";
import { ARROWS } from "../graph/edges.js";
import { Button, Checkbox, format, h, Notice, Segmented, useMemo, useState } from "../kit/index.js";
import { added, allEdges, keyOf, loopOf, possibleCauses, removed, stabilityOf, withNodes } from "./edits.js";

const MOST_IN_FULL_VIEW = 20;
const MODES = [
  { value: "directed", label: "Cause" },
  { value: "hidden", label: "Hidden common cause" },
];

/** { connect(edge), loop, dismiss }: add or turn an edge, unless it closes a loop, which then shows. */
export function useConnect(graph, onGraph) {
  const [refused, setRefused] = useState(null);
  const connect = (edge) => {
    const loop = edge.kind === "directed" && loopOf(graph, edge);
    if (loop) setRefused({ graph, loop });
    else onGraph(added(graph, edge));
  };
  return { connect, loop: refused?.graph === graph ? refused.loop : null, dismiss: () => setRefused(null) };
}

export function Canvas({ graph, outcome, strengths, onGraph, onGuess, connect, loop, dismiss }) {
  const [selection, setSelection] = useState({});
  const select = (chosen) => {
    setSelection(chosen);
    dismiss();
  };
  const [mode, setMode] = useState("directed");
  const [focused, setFocused] = useState(graph.nodes.length > MOST_IN_FULL_VIEW && graph.edges.length > 0);
  const causes = possibleCauses(graph, outcome);
  const names = graph.nodes.filter((name) => !focused || causes.has(name)).toSorted();
  const node = names.includes(selection.node) ? selection.node : null;
  const edges = useMemo(() => {
    const dress = (edge) => {
      const { from, to, kind } = edge;
      const fitted = kind === "directed" && strengths?.find((one) => one.from === from && one.to === to);
      const stability = kind === "hidden" ? undefined : stabilityOf(graph, edge);
      const title = `${from} ${ARROWS[kind]} ${to}${stability === undefined ? "" : `, stability ${format.percent(stability)}`}`;
      const alarm = kind === "directed" && loop?.some((name, at) => at > 0 && name === from && loop[at + 1] === to);
      return { ...fitted, ...edge, title, alarm, faded: loop && !alarm, selected: keyOf(edge) === selection.edge };
    };
    return allEdges(graph)
      .filter(({ from, to }) => names.includes(from) && names.includes(to))
      .map(dress);
  }, [graph, strengths, selection, loop, focused, outcome]);
  const edge = edges.find((one) => one.selected);

  const onConnect = (from, to) => {
    select({ edge: keyOf({ from, to, kind: mode }) });
    connect({ from, to, kind: mode });
  };
  const onNode = ({ id }) =>
    node !== null && node !== id ? onConnect(node, id) : select(node === null ? { node: id } : {});
  const onEdge = (chosen) => select(chosen.selected ? {} : { edge: keyOf(chosen) });
  const onKeyDown = ({ key }) => {
    if (key === "Escape") select({});
    if (edge && ["Delete", "Backspace"].includes(key)) onGraph(removed(graph, edge));
  };
  const nodes = names.map((id) => ({ id, strong: id === outcome, selected: id === node }));
  const leaveOut = () =>
    onGraph(
      withNodes(
        graph,
        graph.nodes.filter((name) => name !== node),
      ),
    );
  const tools = edge
    ? h(EdgeTools, { edge, connect, onRemove: () => onGraph(removed(graph, edge)) })
    : h(
        "div.cp-row",
        h(
          "span.cp-muted",
          node === null
            ? "Drag from one variable to another to add an edge. Click an edge to change it."
            : `Now choose the other end of the edge from ${node}.`,
        ),
        node !== null &&
          node !== outcome &&
          h(Button, { small: true, icon: "remove", onClick: leaveOut }, "Leave this variable out"),
      );
  const others = graph.nodes.length - causes.size;
  const entries = [
    [{ sign: 1 }, "raises"],
    [{ sign: -1 }, "lowers"],
    [{ kind: "undirected" }, "direction unknown"],
    [{ kind: "hidden" }, "hidden common cause"],
  ];
  return h(
    "div.cp-edit-canvas",
    { onKeyDown, onClick: ({ target }) => target.matches(".cp-graph-window, .cp-edges") && select({}) },
    h(
      "div.cp-edit-tools",
      h(Segmented, { value: mode, options: MODES, onChange: setMode, label: "Kind of edge to add" }),
      tools,
    ),
    h(Graph, {
      nodes,
      edges,
      last: outcome,
      gap: 48,
      maxHeight: 640,
      onNode,
      onEdge,
      onConnect,
      label: "The causal graph",
    }),
    h(
      Notice,
      { action: h(Button, { small: true, quiet: true, icon: "close", label: "Dismiss", onClick: dismiss }) },
      loop && `That edge would close a loop: ${loop.join(" → ")}. Remove or reverse one of the marked edges first.`,
    ),
    h(
      "div.cp-graph-foot",
      h(Legend, { entries }),
      (others > 0 || focused) &&
        h(Checkbox, {
          value: focused,
          onChange: setFocused,
          label: `Hide the ${format.count(others, "variable")} with no path to the outcome`,
        }),
    ),
    h(Undirected, {
      graph,
      selected: selection.edge,
      onSelect: (key) => {
        select({ edge: key });
        setFocused(focused && edges.some((one) => keyOf(one) === key));
      },
      onGuess,
    }),
  );
}

function Undirected({ graph, selected, onSelect, onGuess }) {
  const keys = allEdges(graph)
    .filter(({ kind }) => kind === "undirected")
    .map(keyOf);
  if (!keys.length) return null;
  const next = h(
    Button,
    { small: true, onClick: () => onSelect(keys[(keys.indexOf(selected) + 1) % keys.length]) },
    "Select the next",
  );
  const action = h("div.cp-actions", next, h(Button, { small: true, onClick: onGuess }, "Keep the guesses"));
  return h(
    Notice,
    { tone: "warning", action },
    `The data cannot direct ${format.count(keys.length, "edge")}. Until you do, the fit guesses.`,
  );
}

function EdgeTools({ edge: { from, to, kind, title }, connect, onRemove }) {
  const direct = (cause, effect, text = `${cause} → ${effect}`) =>
    h(
      Button,
      { small: true, title: text, onClick: () => connect({ from: cause, to: effect, kind: "directed" }) },
      h("span.cp-clip", text),
    );
  return h(
    "div.cp-row",
    { role: "group", "aria-label": "Selected edge" },
    h("b.cp-clip", { title }, title),
    kind === "undirected" && direct(from, to),
    kind === "undirected" && direct(to, from),
    kind === "directed" && direct(to, from, "Reverse"),
    h(Button, { small: true, icon: "remove", onClick: onRemove }, "Remove"),
  );
}
