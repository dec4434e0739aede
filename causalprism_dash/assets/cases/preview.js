// What a definition amounts to: where each case went, and the table's first rows.
import { Await, Button, call, Card, download, Empty, format, h, Menu, Notes, Notice, Table } from "../kit/index.js";
import { useAction, useCall, useDebounced, useLinked } from "../kit/index.js";
import { missingRole } from "./definition.js";

const FATES = {
  treated: "Treated",
  untreated: "Untreated",
  no_decision: "Never reached the decision",
  treated_before: "Treated before the decision",
  ended_in_window: "Ended inside the window",
  window_cut_short: "Too near the end of the log",
};
const NEXT_STEPS = {
  decision: ["Choose the decision point", "Click the activity at which someone decides whether to treat."],
  treatment: ["Choose the treatment", "Click the activity whose effect you want to know."],
  outcomes: [
    "Choose an outcome",
    "Click an activity that should or should not follow, or add another kind of outcome.",
  ],
};

export function Preview({ log, form }) {
  const settled = useDebounced(form, 250);
  const preview = useCall("case_table_builder.preview", !missingRole(settled) && { log, form: settled });
  const [, setResult] = useLinked("case table");
  const take = useAction(async () => setResult(await call("case_table_builder.take", { log, form })));
  const save = useAction((suffix) => download("case_table_builder.export", { log, form, suffix }));
  const [title, text] = NEXT_STEPS[missingRole(form)] ?? [];
  if (title) return h(Card, { title: "Case table", term: "case table" }, h(Empty, { title, text }));
  const formats = [
    ["csv", "CSV"],
    ["xlsx", "Excel"],
  ].map(([suffix, label]) => ({ label, onSelect: () => save.run(suffix) }));
  const actions = [
    h(Menu, { key: "export", label: "Export", icon: "download", items: formats, disabled: !preview.value }),
    h(
      Button,
      { key: "take", primary: true, disabled: !preview.value || take.busy, onClick: take.run },
      "Use this table",
    ),
  ];
  return h(
    Card,
    { title: "Case table", term: "case table", actions },
    h(Notice, null, take.error ?? save.error),
    h(Await, { result: preview }, (table) =>
      h("div.cp-stack", h(Fates, table), h(FirstRows, table), h(Notes, { notes: table.notes })),
    ),
  );
}

function Fates({ counts }) {
  const fates = Object.keys(FATES).filter((fate) => counts[fate] || fate.endsWith("treated"));
  const part = (fate) => h("span", { key: fate, "data-fate": fate, style: { flexGrow: counts[fate] } });
  const line = (fate) =>
    h("li", { key: fate, "data-fate": fate }, h("span", FATES[fate]), h("strong", format.count(counts[fate])));
  const unknown = Object.entries(counts.cut_short).filter(([, cases]) => cases);
  const listed = unknown.map(([name, cases]) => `${name} for ${format.count(cases, "case")}`).join(", ");
  return h(
    "div.cp-fates",
    h("div.cp-fates-bar", { "aria-hidden": true }, fates.filter((fate) => counts[fate]).map(part)),
    h("ul", fates.map(line)),
    listed && h("p.cp-hint", `The log ends too soon to tell: ${listed}.`),
    h(
      Notice,
      { tone: "warning" },
      !(counts.treated && counts.untreated) && "An effect needs treated and untreated cases. Try another window.",
    ),
  );
}

function FirstRows({ columns, rows, features }) {
  const text = (value) => (typeof value === "string" ? value : format.short(value));
  const column = (name, place) => ({
    label: h("span.cp-clip", { title: name }, name),
    numeric: place > 0 && rows.some((row) => typeof row[place] === "number"),
    render: (row) => h("span.cp-clip", place ? text(row[place]) : String(row[place])),
  });
  return h(
    "div.cp-first-rows",
    h(Table, { columns: columns.map(column), rows, label: "The first cases" }),
    h("p.cp-hint", `The first cases, with ${format.count(features, "feature")} known at the decision.`),
  );
}
