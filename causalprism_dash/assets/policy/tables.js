// The policy beside the alternatives, and as a few rules.
import { Await, Card, format, h, Table } from "../kit/index.js";

const withRange = (text, low, high) =>
  h("span.cp-ranged", text, low < high && h("span.cp-hint", format.range(low, high)));

export function Comparison({ facts, chosen }) {
  const isOurs = (row) => row.policy === "benefit per cost";
  const name = (row) => (isOurs(row) ? h("strong", facts.cost_varies ? row.policy : "benefit") : row.policy);
  const columns = [
    { label: "Chosen by", render: name },
    { label: "Treated", numeric: true, render: (row) => format.count(row.treated) },
    {
      label: "Spend",
      numeric: true,
      render: (row) => withRange(format.number(row.spend), row.spend_low, row.spend_high),
    },
    { label: "Gain", numeric: true, render: (row) => withRange(format.number(row.gain), row.low, row.high) },
    {
      label: "Policy's lead",
      term: "lead",
      numeric: true,
      render: (row) => !isOurs(row) && withRange(format.signed(row.lead), row.lead_low, row.lead_high),
    },
  ];
  return h(
    Card,
    { title: "Beside the alternatives", term: "held-out gain", subtitle: "on held-out rows", flush: true },
    h(Await, { result: chosen }, ({ gains }) =>
      h(Table, { columns, rows: gains, label: "Gains of each way of choosing" }),
    ),
    h(
      "p.cp-policy-verdict",
      "Here each case is chosen by models that never saw it, so the counts can differ from those above.",
    ),
  );
}

export function Rules({ rules }) {
  const columns = [
    { label: "Treat if any holds", render: (row) => h("span.cp-policy-words", { title: row.rule }, row.words) },
    { label: "Cases added", numeric: true, render: (row) => format.count(row.cases) },
    { label: "Predicted gain", numeric: true, render: (row) => format.number(row.gain) },
  ];
  const list = (found) =>
    h(
      "div",
      found.rules.length > 0 && h(Table, { columns, rows: found.rules, label: "Rules that approximate the policy" }),
      h("p.cp-policy-verdict", found.verdict),
    );
  return h(Card, { title: "As a short list", term: "rule list", flush: true }, h(Await, { result: rules }, list));
}
