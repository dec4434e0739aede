// Pick a row of the data as a profile.
import { Await, Button, Dialog, format, h, NumberInput, Segmented, Table, useCall, useState } from "../kit/index.js";
import { encode } from "./equations.js";
import { outcomeOf, written } from "./profiles.js";

const ORDERS = [
  { value: "table", label: "As in the table" },
  { value: "lowest", label: "Lowest outcome first" },
  { value: "highest", label: "Highest outcome first" },
];

export function RowPicker({ model, handle, side, onPick, onClose }) {
  const [{ order, from }, setPlace] = useState({ order: "table", from: 1 });
  const result = useCall("what_if_panel.rows", { model: handle, order, start: (from ?? 1) - 1 });
  const column = (variable) => ({
    label: variable.name,
    numeric: variable.kind === "number",
    render: ({ values }) => written(variable, encode(variable, values[variable.name])),
  });
  const variables = [outcomeOf(model), ...model.variables.filter(({ name }) => name !== model.outcome)];
  const columns = [{ label: "Row", numeric: true, render: ({ row }) => format.count(row) }, ...variables.map(column)];
  const { start = 0, page = 0 } = result.value ?? {};
  const go = (first) => setPlace({ order, from: first });
  const footer = h(
    "div.cp-row.cp-pager",
    h(Button, {
      icon: "left",
      label: "Earlier rows",
      disabled: !start,
      onClick: () => go(Math.max(1, start + 1 - page)),
    }),
    h(NumberInput, { value: from, onChange: go, min: 1, max: model.rows, step: 1, label: "First row shown" }),
    h("span.cp-muted", `of ${format.count(model.rows)}`),
    h(Button, {
      icon: "right",
      label: "Later rows",
      disabled: start + page >= model.rows,
      onClick: () => go(start + 1 + page),
    }),
  );
  return h(
    Dialog,
    { title: `Pick a row as profile ${side}`, width: 1100, onClose, footer },
    h(Segmented, {
      value: order,
      options: ORDERS,
      label: "Order",
      onChange: (chosen) => setPlace({ order: chosen, from: 1 }),
    }),
    h(Await, { result }, ({ rows }) =>
      h(Table, { columns, rows, label: "Rows", maxHeight: 440, onPick: (row) => onPick({ ...row, changes: {} }) }),
    ),
  );
}
