// Importing a graph, and publishing a model.
import {
  Button,
  call,
  Checkbox,
  Chips,
  Dialog,
  Field,
  format,
  h,
  Notice,
  TextInput,
  useAction,
  useCall,
  useSaved,
  useState,
} from "../kit/index.js";
import { appPath } from "../kit/server.js";
import { possibleCauses } from "./edits.js";

export function Import({ table, onGraph, onClose }) {
  const [text, setText] = useState("");
  const read = useAction(async () => onGraph(await call("graph_editor.read_dagitty", { table, text })));
  const footer = h(Button, { primary: true, disabled: read.busy || !text, onClick: read.run }, "Use this graph");
  const input = h(TextInput, {
    multiline: true,
    rows: 10,
    value: text,
    onChange: setText,
    placeholder: "dag { age -> bmi -> glucose }",
  });
  return h(
    Dialog,
    { title: "Import a graph", onClose, footer },
    h(Field, { label: "DAGitty text", hint: "Its names must be the table's columns." }, input),
    h(Notice, null, read.error),
  );
}

/** `save()` gives the handle of the model as it stands. */
export function Publish({ table, graph, outcome, disclaimer, save, onClose }) {
  const causes = [...possibleCauses(graph, outcome)].slice(1).sort();
  const open = graph.undirected.length;
  const initial = { title: `What would change ${outcome}?`, disclaimer, locked: [] };
  const [kept, keep, ready] = useSaved(`publishing ${table} ${outcome}`, initial);
  // Rows are shown only by a choice made for this very link.
  const [showRows, setShowRows] = useState(false);
  const form = { ...kept, show_rows: showRows, locked: kept.locked.filter((name) => causes.includes(name)) };
  const set = (field) => (value) => keep({ ...kept, [field]: value });
  const links = useCall("graph_editor.published", { table });
  const publish = useAction(async () => {
    await call("graph_editor.publish", { model: await save(), ...form });
    links.reload();
  });
  const revoke = useAction((token) => call("graph_editor.revoke", { token }).then(() => links.reload()));
  const footer = h(
    Button,
    { primary: true, icon: "link", disabled: publish.busy || !ready || open > 0, onClick: publish.run },
    "Make a link",
  );
  const link = ({ token, path, title, shows_rows: showsRows }) => {
    const address = location.origin + appPath(path);
    return h(
      Field,
      { key: token, label: `${title}${showsRows ? " (shows rows)" : ""}` },
      h(
        "div.cp-published",
        h(TextInput, { value: address, readOnly: true, onFocus: ({ target }) => target.select() }),
        h("a.cp-button", { href: address, target: "_blank", rel: "noreferrer" }, "Open"),
        h(Button, { onClick: () => revoke.run(token) }, "Revoke"),
      ),
    );
  };
  return h(
    Dialog,
    { title: "Publish the model", width: 620, onClose, footer },
    h(
      Notice,
      { tone: "warning" },
      open > 0 &&
        `Readers would take a guess for a fact. First direct the ${format.count(open, "edge")} with no direction.`,
    ),
    h(
      "p.cp-muted",
      "Anyone with the link can ask this model what if, without the editor. Later edits do not change it.",
    ),
    h(
      Field,
      { label: "Title" },
      h(TextInput, { value: form.title, onChange: set("title"), maxLength: 200, disabled: !ready }),
    ),
    h(
      Field,
      { label: "Disclaimer" },
      h(TextInput, {
        multiline: true,
        rows: 4,
        value: form.disclaimer,
        onChange: set("disclaimer"),
        spellCheck: true,
        disabled: !ready,
      }),
    ),
    causes.length > 0 &&
      h(
        Field,
        { label: "Lock what nobody can change, such as age", term: "lock" },
        h(Chips, { value: form.locked, options: causes, onChange: set("locked") }),
      ),
    h(Checkbox, { value: showRows, onChange: setShowRows, label: "Let readers see rows of the data" }),
    h(Notice, null, publish.error ?? revoke.error ?? links.error),
    links.value?.map(link),
  );
}
