// A graph under edit, with its checks.
import {
  Button,
  call,
  Card,
  download,
  h,
  Menu,
  Notes,
  Notice,
  useAction,
  useCall,
  useLayoutEffect,
  useRef,
} from "../kit/index.js";
import { Canvas, useConnect } from "./canvas.js";
import { Accuracy, Fit, Tables } from "./checks.js";

/** `actions` end the toolbar, and `children` come before the graph. */
export function Workbench({ table, treatment, history, open, inDashboard, actions, children }) {
  const { draft, edit, undo, redo } = history;
  const { graph, outcome } = draft;
  const question = { table, graph, outcome };
  const fit = useCall("graph_editor.fit", question);
  const onGraph = (changed) => edit({ ...draft, graph: changed });
  const connecting = useConnect(graph, onGraph);
  const exporting = useAction((what) => download("graph_editor.export", { ...question, what }));
  const directing = useAction(async () =>
    onGraph({ ...graph, edges: await call("graph_editor.direct_rest", { graph, outcome }), undirected: [] }),
  );

  // An edit often removes the edge or button that had the focus, which would put the undo keys out of reach.
  const [bench, drawn] = [useRef(), useRef(graph)];
  useLayoutEffect(() => {
    if (drawn.current !== graph && document.activeElement === document.body)
      bench.current.focus({ preventScroll: true });
    drawn.current = graph;
  }, [graph]);
  const onKeyDown = (event) => {
    const key = event.key.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? redo : undo)?.();
  };
  const items = [
    { label: "Import DAGitty text", icon: "upload", onSelect: () => open("import") },
    { label: "Graph as DAGitty text", icon: "download", onSelect: () => exporting.run("dagitty") },
    { label: "Coefficients as CSV", icon: "download", onSelect: () => exporting.run("coefficients") },
  ];
  const toolbar = h(
    "div.cp-actions",
    h(Button, { quiet: true, icon: "undo", label: "Undo", disabled: !undo, onClick: undo }),
    h(Button, { quiet: true, icon: "redo", label: "Redo", disabled: !redo, onClick: redo }),
    h(Menu, { label: "Import and export", icon: "more", iconOnly: true, quiet: true, items }),
    h(Button, { icon: "settings", onClick: () => open("setup") }, "Variables and search"),
    actions,
  );
  const isOrphan = fit.value && !fit.loading && !fit.value.edges.some(({ to }) => to === outcome);
  return h(
    "div.cp-workbench",
    { ref: bench, tabIndex: -1, onKeyDown },
    h(
      Card,
      { title: "Causal graph", term: "causal graph", actions: toolbar },
      children,
      h(Canvas, {
        key: graph.nodes.length,
        graph,
        outcome,
        strengths: fit.value?.edges,
        onGraph,
        onGuess: directing.run,
        ...connecting,
      }),
      h(Notice, null, fit.error ?? exporting.error ?? directing.error ?? history.error),
      h(
        Notice,
        { tone: "warning" },
        isOrphan && `No edge leads to ${outcome}, so nothing could change it. Add or reverse one.`,
      ),
      h(Notes, { notes: [...new Set([...graph.notes, ...(fit.value?.notes ?? [])])] }),
    ),
    !fit.error && h("div.cp-workbench-checks", h(Fit, { fit }), h(Accuracy, { question })),
    !fit.error && h(Tables, { fit, question, graph, treatment, inDashboard, connect: connecting.connect }),
  );
}
