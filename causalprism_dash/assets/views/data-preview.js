// The first rows of the data set in use, how each column was read, and the questions to ask of it.
import { causeOf, Doubt } from "../app/doubt.js";
import { refresh } from "../app/route.js";
import {
  Await,
  Button,
  Card,
  Dialog,
  Empty,
  Field,
  format,
  Fragment,
  h,
  Icon,
  JobProgress,
  Notes,
} from "../kit/index.js";
import { Select, TextInput, useCall, useJob, useState } from "../kit/index.js";

const KINDS = ["number", "yes/no", "category", "date", "text"];
const OPTION_NAMES = { sheet: "Sheet", encoding: "Alphabet of the file" };

function ColumnDialog({ column, reading, onApply, onClose }) {
  const [kind, setKind] = useState(reading.kinds?.[column.name] ?? null);
  const [codes, setCodes] = useState((reading.missing?.[column.name] ?? []).join(", "));
  const replaced = (all, value) =>
    Object.fromEntries(Object.entries({ ...all, [column.name]: value }).filter(([, kept]) => kept));
  const apply = () => {
    const values = codes
      .split(",")
      .map((code) => code.trim())
      .filter(Boolean);
    onApply({ kinds: replaced(reading.kinds, kind), missing: replaced(reading.missing, values.length > 0 && values) });
    onClose();
  };
  const footer = h(
    Fragment,
    null,
    h(Button, { onClick: onClose }, "Cancel"),
    h(Button, { primary: true, onClick: apply }, "Read again"),
  );
  return h(
    Dialog,
    { title: `How to read ${column.name}`, onClose, footer, width: 420 },
    h(
      Field,
      { label: "Kind", term: "column kind" },
      h(Select, { value: kind, options: KINDS, onChange: setKind, placeholder: "Decide from the values" }),
    ),
    h(
      Field,
      { label: "Values that mean missing", hint: "Separate several with commas, as in -1, 999" },
      h(TextInput, { value: codes, onChange: setCodes }),
    ),
  );
}

function Heading({ column, onEdit }) {
  const { name, kind, low, high, distinct, missing } = column;
  const range = [low, high].map((end) => (kind === "date" ? end : format.short(end))).join(" to ");
  const spread = low === undefined ? format.count(distinct, "value") : range;
  const edit = { type: "button", onClick: onEdit, "aria-label": `${kind}: change how ${name} is read` };
  return h(
    "th",
    { scope: "col", className: kind === "number" ? "cp-number" : undefined },
    h("strong", name),
    onEdit ? h("button.cp-badge.cp-info", edit, kind, h(Icon, { name: "down" })) : h("span.cp-badge.cp-info", kind),
    h("span", spread),
    h("span", missing ? `${format.percent(missing)} missing` : "complete"),
  );
}

function Rows({ preview: { columns, cells }, onEdit }) {
  const heading = (column, key) => h(Heading, { key, column, onEdit: onEdit && (() => onEdit(column)) });
  const cell = (text, key) =>
    h(
      "td",
      { key, className: columns[key].kind === "number" ? "cp-number" : undefined },
      text ?? h("span.cp-muted", "–"),
    );
  const body = cells.map((row, key) => h("tr", { key }, row.map(cell)));
  const table = h("table.cp-table.cp-first-rows", h("thead", h("tr", columns.map(heading))), h("tbody", body));
  return h("div.cp-scroll", { tabIndex: 0, role: "group", "aria-label": "The first rows" }, table);
}

function ColumnPager({ start, setStart, preview: { width, step } }) {
  if (width <= step) return null;
  const turn = (icon, label, to) =>
    h(Button, { small: true, icon, label, disabled: to < 0 || to >= width, onClick: () => setStart(to) });
  const place = h("span.cp-hint", `Columns ${start + 1} to ${Math.min(width, start + step)}`);
  return h(
    "div.cp-row",
    turn("left", "Earlier columns", start - step),
    place,
    turn("right", "Later columns", start + step),
  );
}

export default function DataPreview({ dataset, questions }) {
  const [start, setStart] = useState(0);
  const [editing, setEditing] = useState(null);
  const preview = useCall("data.preview", dataset.table && { table: dataset.table, start });
  const [doubt, setDoubt] = useState(null);
  const reading = useJob("data.read_again", dataset.id, (left) => (left ? setDoubt(left) : refresh()));
  const best = questions.find(({ name }) => name === dataset.question) ?? questions[0];
  const ask = (page) =>
    h("a.cp-button", { key: page.name, href: page.name, className: page === best && "cp-primary" }, page.question);
  const { rows, width, notes, alternatives = {} } = preview.value ?? {};
  function read(how) {
    setDoubt(null);
    reading.start({ dataset: dataset.id, reading: how });
  }
  const onApply = (how) => read({ ...dataset.reading, ...how });
  // Another sheet or alphabet gives other columns, so the options for these ones are dropped.
  const alternative = ([option, options]) =>
    h(
      Field,
      { key: option, label: OPTION_NAMES[option] },
      h(Select, {
        value: options[0].value,
        options: options.toSorted((one, other) => one.label.localeCompare(other.label)),
        disabled: reading.running,
        onChange: (value) => read({ [option]: value }),
      }),
    );
  return h(
    Card,
    {
      title: dataset.name,
      subtitle: preview.value && `${format.count(rows, "row")}, ${format.count(width, "column")}`,
      actions: questions.map(ask),
      flush: true,
    },
    h(
      "div.cp-reading-notes",
      h(JobProgress, { job: reading }),
      Object.entries(alternatives).map(alternative),
      doubt && h(Doubt, { doubt, onAnswer: read }),
      h(Notes, { notes: notes?.map(causeOf), title: "Notes on reading" }),
      preview.value && h(ColumnPager, { start, setStart, preview: preview.value }),
    ),
    !dataset.table &&
      h(Empty, { title: "This is an event log", text: "Turn it into one row for each case on the policy page." }),
    h(Await, { result: preview }, (value) => h(Rows, { preview: value, onEdit: !reading.running && setEditing })),
    editing && h(ColumnDialog, { column: editing, reading: dataset.reading, onApply, onClose: () => setEditing(null) }),
  );
}
