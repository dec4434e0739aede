// The ranking's small dialogs: filters and import.
import { Button, Checkbox, Dialog, Field, format, Fragment, h, Notice, NumberInput } from "../kit/index.js";
import { TextInput, useAction, useState } from "../kit/index.js";
import { NO_FILTERS } from "./ranking.js";

const MOST_IMPORT_BYTES = 3_000_000;

export function FilterDialog({ metrics, arrangement, arrange, count, onClose }) {
  const limit = ({ key, label, low, high, factor, unit }) => {
    const limits = arrangement.limits[key] ?? {};
    const set = (end) => (value) => {
      const changed = { ...limits, [end]: value };
      arrange.setIn("limits", key, changed.least == null && changed.most == null ? undefined : changed);
    };
    const input = (end, words, outer) =>
      h(NumberInput, {
        label: `${label} ${words}`,
        value: limits[end],
        onChange: set(end),
        placeholder: format.short(outer * factor),
      });
    const name = h("span.cp-clip", unit ? `${label} (${unit})` : label);
    return h(Fragment, { key }, name, input("least", "at least", low), "to", input("most", "at most", high));
  };
  const footer = h(
    Fragment,
    h(Button, { onClick: () => arrange.update(NO_FILTERS) }, "Clear filters"),
    h(Button, { primary: true, onClick: onClose }, `Show ${format.count(count, "subgroup")}`),
  );
  const onChange = (onlyDiffering) => arrange.update({ onlyDiffering });
  return h(
    Dialog,
    { title: "Filter subgroups", onClose, footer, width: 440 },
    h(Checkbox, {
      label: "Only those that clearly differ from the other rows",
      value: arrangement.onlyDiffering,
      onChange,
    }),
    h("div.cp-limits", metrics.map(limit)),
  );
}

export function ImportDialog({ onImport, onClose }) {
  const [text, setText] = useState("");
  const importing = useAction(async () => {
    await onImport(text);
    onClose();
  });
  const opening = useAction(async (file) => {
    if (file.size > MOST_IMPORT_BYTES)
      throw new Error(`A file of rules may be up to ${format.bytes(MOST_IMPORT_BYTES)}.`);
    setText(await file.text());
  });
  const onChange = ({ target }) => target.files.length && opening.run(target.files[0]);
  const footer = h(
    Fragment,
    h(Button, { onClick: onClose }, "Cancel"),
    h(Button, { primary: true, disabled: importing.busy || !text.trim(), onClick: importing.run }, "Import"),
  );
  const rules = {
    multiline: true,
    rows: 8,
    value: text,
    onChange: setText,
    placeholder: 'age > 30 and region in {"north", "east"}',
  };
  return h(
    Dialog,
    { title: "Import rules", onClose, footer },
    h(
      Field,
      { label: "Rules", hint: "One on each line, or the CSV or JSON of an earlier export." },
      h(TextInput, rules),
    ),
    h("input", { type: "file", accept: ".csv,.json,.txt", "aria-label": "File of rules", onChange }),
    h(Notice, null, opening.error ?? importing.error),
  );
}
