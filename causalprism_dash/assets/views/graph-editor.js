// The graph editor: set up a search, edit what it finds, then save and publish the model.
import { Import, Publish } from "../editor/dialogs.js";
import { emptyGraph, shapeOf, useDraft, withNodes } from "../editor/edits.js";
import { firstSetup, searchOf, Setup, withLast } from "../editor/setup.js";
import { Workbench } from "../editor/workbench.js";
import {
  Await,
  Badge,
  Button,
  call,
  Card,
  Dialog,
  Empty,
  format,
  h,
  JobProgress,
  Loading,
  Notice,
} from "../kit/index.js";
import { useAction, useCall, useJob, useLinked, useSaved, useState } from "../kit/index.js";

export default function GraphEditor({ table, graph, outcome, treatment, saved, ...rest }) {
  const result = useCall("graph_editor.open_table", { table, outcome, treatment, graph, saved });
  const nothing = h(
    Card,
    null,
    h(Empty, {
      title: "No column can be an outcome",
      text: "A causal graph needs a number or a yes/no column that varies.",
    }),
  );
  const key = `graph editor ${table} ${graph ?? ""} ${rest.aio_id ?? ""}`;
  return h(Await, { result }, (offer) =>
    offer.outcome === null ? nothing : h(Editor, { table, offer, storage: key, opened: saved, ...rest }),
  );
}

function Editor({ table, offer, storage, opened, folds }) {
  const initial = offer.graph ? { graph: withOutcome(offer.graph, offer.outcome), outcome: offer.outcome } : null;
  const [saved, setSaved] = useState({ handle: opened ?? null, draft: opened && initial });
  const history = useDraft(`${storage} draft`, folds ? saved.handle : null, saved.draft ?? initial);
  const [chosen, setSetup, setupReady] = useSaved(`${storage} setup`, firstSetup(offer));
  const [dialog, setDialog] = useState(null);
  const [editing, setEditing] = useState(false);
  const [found, setFound] = useState(null);
  const [, setModel] = useLinked("model");
  const [, setGraph] = useLinked("graph");
  const { draft } = history;

  const begin = (graph, outcome = chosen.outcome) => {
    history.edit({ graph: withOutcome(graph, outcome), outcome });
    setDialog(null);
    setEditing(true);
  };
  const onFound = (graph) => {
    begin(graph);
    setFound(graph.edges);
  };
  const search = useJob("graph_editor.discover", history.ready && setupReady ? storage : "", onFound);
  const runSearch = (setup) => {
    setSetup(setup);
    search.start({ table, ...searchOf(setup) });
  };
  const save = async () => {
    const { model, graph } = await call("graph_editor.save", { table, ...draft });
    if (folds) history.rebase(model);
    setSaved({ handle: model, draft });
    setGraph(graph);
    setModel(model);
    return model;
  };
  const saving = useAction(() => save().then(() => setEditing(false)));
  if (!history.ready || !setupReady) return h(Loading);

  const open = (name) => {
    if (draft) setSetup({ ...chosen, outcome: draft.outcome, columns: draft.graph.nodes });
    setDialog(name);
  };
  const onClose = () => setDialog(null);
  const tooFew = chosen.columns.length < 2;
  const find = h(
    Button,
    { primary: true, disabled: tooFew || search.running, onClick: () => runSearch(chosen) },
    draft ? "Search again" : "Find the graph",
  );
  const setup = [
    h(Setup, { key: "setup", offer, setup: chosen, onChange: setSetup }),
    h(JobProgress, { key: "job", job: search }),
  ];
  const importing = dialog === "import" && h(Import, { table, onGraph: begin, onClose });
  if (!draft) {
    const byHand = h(Button, { disabled: tooFew, onClick: () => begin(emptyGraph(chosen.columns)) }, "Draw it by hand");
    const ways = h(
      "div.cp-row",
      find,
      byHand,
      h(Button, { quiet: true, onClick: () => open("import") }, "Import DAGitty text"),
    );
    return h(
      Card,
      {
        title: "Causal graph",
        term: "causal graph",
        subtitle: "First find what causes what. Then anyone can ask what if.",
      },
      setup,
      ways,
      importing,
    );
  }

  const { graph, outcome } = draft;
  const isSaved = Boolean(saved.draft) && shapeOf(saved.draft) === shapeOf(draft);
  const isFolded = folds && isSaved && !editing;
  const publish = h(Button, { key: "publish", icon: "link", onClick: () => open("publish") }, "Publish");
  const keepEdges = h(
    Button,
    { disabled: tooFew || search.running, onClick: () => begin(withNodes(graph, chosen.columns)) },
    "Keep my edges",
  );
  const dialogs = [
    importing,
    dialog === "setup" &&
      h(
        Dialog,
        { title: "Variables and search", width: 820, onClose, footer: h("div.cp-row", keepEdges, find) },
        setup,
      ),
    dialog === "publish" &&
      h(Publish, {
        table,
        graph,
        outcome,
        disclaimer: offer.disclaimer,
        save: () => {
          setEditing(!isFolded);
          return save();
        },
        onClose,
      }),
  ];
  const undirected =
    graph.undirected.length > 0 &&
    h(Badge, { tone: "warning" }, `${format.count(graph.undirected.length, "edge")} with no direction`);
  const size = `${format.count(graph.nodes.length, "variable")}, ${format.count(graph.edges.length + graph.undirected.length, "edge")}`;
  const edit = h(Button, { icon: "edit", onClick: () => setEditing(true) }, "Edit the graph");
  const folded = h(
    "section.cp-card",
    h(
      "div.cp-card-head.cp-model-line",
      h("h2", `Model of ${outcome}`),
      h("span.cp-subtitle", size),
      undirected,
      h("div.cp-actions", edit, publish),
    ),
  );
  const idle = saving.busy || (isSaved && !folds);
  const saveButton = h(
    Button,
    { key: "save", primary: true, disabled: idle, onClick: saving.run },
    folds ? "Save and ask what if" : isSaved ? "Saved" : "Save model",
  );
  const isUnedited = String(found) === String(graph.edges) && !search.running;
  const bench = h(
    Workbench,
    { table, treatment: offer.treatment, history, open, inDashboard: folds, actions: [publish, saveButton] },
    dialog !== "setup" && h(JobProgress, { job: search }),
    isUnedited && h(OutcomeEffects, { graph, outcome, onLast: () => runSearch(withLast(chosen, outcome)) }),
    h(Notice, null, saving.error),
  );
  return h("div.cp-graph-editor", isFolded ? folded : bench, ...dialogs);
}

/** A search often takes a cause of the outcome for its effect, and then that variable's knob does nothing. */
function OutcomeEffects({ graph, outcome, onLast }) {
  const effects = graph.edges.filter(([cause]) => cause === outcome).map(([, effect]) => effect);
  const listed = new Intl.ListFormat("en").format(effects);
  const action = h(Button, { small: true, onClick: onLast }, "Search with the outcome last");
  const text = `The search says that ${outcome} causes ${listed}. If so, changing ${listed} cannot move ${outcome}.`;
  return h(Notice, { tone: "info", action }, effects.length > 0 && text);
}

const withOutcome = (graph, outcome) => withNodes(graph, [...new Set([...graph.nodes, outcome])]);
