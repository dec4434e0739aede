// The editor of one rule. The text and the controls each follow the other.
import { Button, call, Dialog, Field, format, Fragment, h, Help, Notice, Select, Stat } from "../kit/index.js";
import { TextInput, useAction, useCall, useDebounced, useRef, useState } from "../kit/index.js";
import { intervalText } from "./cells.js";
import { ConditionControl } from "./condition-control.js";
import { EVERYONE } from "./list.js";

function Preview({ row, result, busy }) {
  const { effect, rows, coverage } = row?.values ?? {};
  const interval = effect == null ? "Too few rows" : `95% interval ${intervalText(row.values, result.yesNo)}`;
  const verdict = row?.differs ? (effect > result.overall.effect ? "Higher" : "Lower") : "Unclear";
  const overall = `Overall ${format.effect(result.overall.effect, result.yesNo)}`;
  return h(
    "div.cp-stats.cp-preview",
    { role: "status", "aria-label": "Preview", "aria-busy": busy },
    h(Stat, { label: "Rows", value: format.count(rows), hint: row && `${format.percent(coverage)} of the table` }),
    h(Stat, {
      label: "Effect",
      term: "subgroup effect",
      value: format.effect(effect, result.yesNo),
      hint: row && interval,
    }),
    h(Stat, {
      label: "Against the other rows",
      value: row?.parts.length && effect != null ? verdict : "–",
      hint: overall,
    }),
  );
}

/** Edits `row`, or makes a new subgroup if it has no rule. onSave(rule, name, asCopy) may reject. */
export function Editor({ found, result, row, onSave, onClose }) {
  const [name, setName] = useState(row.name ?? "");
  const [draft, setDraft] = useState({ text: row.rule ?? "" });
  const asked = useDebounced(draft, 120);
  const preview = useCall("subgroup_ranking.preview", { found, ...asked });
  // Half-typed text does not parse, and the controls should not vanish meanwhile.
  const lastGood = useRef();
  lastGood.current = preview.value ?? lastGood.current;
  const controls = draft.controls ?? lastGood.current?.controls ?? [];
  const text = draft.text ?? (lastGood.current?.row.rule === EVERYONE ? "" : lastGood.current?.row.rule);
  const saving = useAction(async (asCopy) => {
    const { rule } = (await call("subgroup_ranking.preview", { found, ...draft })).row;
    if (rule === EVERYONE) throw new Error("This rule covers everyone. Add a condition that leaves some rows out.");
    await onSave(rule, name, asCopy);
    onClose();
  });

  const setControls = (changed) => setDraft({ controls: changed });
  const condition = (control, place) =>
    h(ConditionControl, {
      key: `${place} ${control.column}`,
      found,
      control,
      onChange: (changed) => setControls(controls.with(place, changed)),
      onRemove: () => setControls(controls.toSpliced(place, 1)),
    });
  const unused = result.covariates.filter((column) => !controls.some((control) => control.column === column));
  const add = (column) => column && setControls([...controls, { column, text: "" }]);
  const isChanged = row.rule && preview.value && preview.value.row.rule !== row.rule;
  const footer = h(
    Fragment,
    preview.value?.row.exploratory &&
      h("span.cp-hint.cp-aside", "Counts as exploratory", h(Help, { term: "exploratory" })),
    h(Button, { onClick: onClose }, "Cancel"),
    isChanged && h(Button, { disabled: saving.busy, onClick: () => saving.run(true) }, "Save as new"),
    h(Button, { primary: true, disabled: saving.busy, onClick: () => saving.run(false) }, row.rule ? "Save" : "Add"),
  );
  const ruleText = {
    multiline: true,
    rows: 2,
    value: text,
    onChange: (typed) => setDraft({ text: typed }),
    className: "cp-rule-text",
  };
  const placeholder = 'Such as: age > 30 and region in {"north", "east"}';
  return h(
    Dialog,
    { title: row.rule ? "Edit subgroup" : "Add a subgroup", onClose, footer, width: 620 },
    h(
      Field,
      { label: "Name" },
      h(TextInput, { value: name, onChange: setName, placeholder: "Optional", maxLength: 120 }),
    ),
    h(Field, { label: "Rule" }, h(TextInput, { ...ruleText, placeholder, "aria-invalid": Boolean(preview.error) })),
    h(Notice, null, preview.error ?? saving.error),
    h(Notice, { tone: "warning" }, preview.value?.caution),
    controls.map(condition),
    unused.length > 0 &&
      h(Select, { label: "Add a condition", placeholder: "Add a condition on…", options: unused, onChange: add }),
    h(Preview, {
      row: preview.value?.row,
      result,
      busy: preview.loading || JSON.stringify(asked) !== JSON.stringify(draft),
    }),
  );
}
