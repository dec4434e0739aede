// How the edited graph fares against the data.
import {
  Await,
  Badge,
  Button,
  Card,
  Empty,
  format,
  h,
  Plot,
  Segmented,
  Table,
  useCall,
  useState,
} from "../kit/index.js";
import { stabilityOf } from "./edits.js";

const TONES = { good: "good", fair: "warning", poor: "bad" };
const TABLE_HEIGHT = 280;

const named = (name, level) => (level ? `${name} (${level})` : name);
const interval = {
  label: "95% interval",
  term: "interval",
  numeric: true,
  render: ({ low, high }) => format.range(low, high),
};
const standardised = {
  label: "Standardised",
  term: "standardised",
  numeric: true,
  render: (row) => format.signed(row.standardized, 2),
};
const cause = { label: "Cause", render: (row) => named(row.cause, row.cause_level) };

export function Fit({ fit }) {
  const index = ({ index: name, value, good, verdict }) =>
    h(
      "div.cp-index",
      { key: name },
      h("span.cp-label", name, h("span", `aim ${good}`)),
      h("b", format.score(value, 3)),
      h(Badge, { tone: TONES[verdict] }, verdict),
    );
  const show = ({ indices, chi2, df, rows }) => [
    h("div.cp-indices", { key: "indices" }, indices.map(index)),
    h(
      "span.cp-hint",
      { key: "test" },
      `χ² ${format.number(chi2)} on ${format.count(df)} degrees of freedom, ${format.count(rows, "row")}`,
    ),
  ];
  return h(Card, { title: "Fit", term: "model fit" }, h(Await, { result: fit, text: "Fitting" }, show));
}

export function Accuracy({ question }) {
  const result = useCall("graph_editor.accuracy", question);
  const show = ({ scores, figure }) => {
    const [key, name] = "auc" in scores[0] ? ["auc", "AUC"] : ["r2", "R²"];
    const [own, trees] = scores.map((one) => format.score(one[key], 2));
    const words = h(
      "p.cp-accuracy",
      { key: "scores" },
      `${name} `,
      h("b", own),
      ` (boosted trees ${trees}) on ${format.count(scores[0].rows, "row")}`,
    );
    return [
      words,
      h(Plot, { key: "plot", figure, height: 200, label: "Observed against predicted outcomes of held-out rows" }),
    ];
  };
  return h(
    Card,
    { title: "Held-out accuracy", term: "held-out accuracy" },
    h(Await, { result, text: "Predicting held-out rows" }, show),
  );
}

export function Tables({ fit, question, graph, treatment, inDashboard, connect }) {
  const [tab, setTab] = useState("coefficients");
  const totals = useCall("graph_editor.total_effects", tab === "totals" && question);
  const sets = useCall("graph_editor.adjustments", tab === "sets" && { graph, outcome: question.outcome, treatment });
  const rejected = fit.value?.counts.rejected;
  const options = [
    { value: "coefficients", label: "Coefficients" },
    { value: "totals", label: "Total effects" },
    { value: "sets", label: "Adjustment sets" },
    { value: "rejected", label: `Missing links${rejected ? ` (${rejected})` : ""}` },
  ];
  const shown = {
    coefficients: ({ coefficients }) => h(Coefficients, { rows: coefficients, graph, outcome: question.outcome }),
    totals: (rows) => h(Totals, { rows, outcome: question.outcome }),
    sets: (rows) => h(Adjustments, { rows, outcome: question.outcome, inDashboard }),
    rejected: (value) => h(Rejected, { ...value, connect }),
  };
  const actions = h(Segmented, { value: tab, options, onChange: setTab, label: "Table" });
  return h(
    Card,
    { title: "Estimates", actions, flush: true },
    h(Await, { result: { totals, sets }[tab] ?? fit }, shown[tab]),
  );
}

function Coefficients({ rows, graph, outcome }) {
  if (!rows.length) return h(Empty, { title: "No edges yet", text: "Drag from a cause to its effect." });
  const columns = [
    cause,
    { label: "Effect", render: (row) => named(row.effect, row.effect_level) },
    {
      label: "Coefficient",
      term: "edge coefficient",
      numeric: true,
      render: (row) => format.signed(row.coefficient) + (row.scale === "log-odds" ? " log-odds" : ""),
    },
    interval,
    standardised,
    graph.stability.length > 0 && {
      label: "Stability",
      term: "edge stability",
      numeric: true,
      render: (row) => format.percent(stabilityOf(graph, { from: row.cause, to: row.effect })),
    },
  ];
  const sorted = rows.toSorted((one, other) => (other.effect === outcome) - (one.effect === outcome));
  return h(Table, { columns: columns.filter(Boolean), rows: sorted, label: "Coefficients", maxHeight: TABLE_HEIGHT });
}

const NoCause = ({ outcome }) =>
  h(Empty, { title: `Nothing causes ${outcome} yet`, text: "Add an edge that leads to it." });

function Adjustments({ rows, outcome, inDashboard }) {
  if (!rows.length) return h(NoCause, { outcome });
  const adjust = {
    label: `For its effect on ${outcome}, adjust for`,
    term: "adjustment set",
    render: ({ adjust, problem }) => (adjust?.length ? adjust.join(", ") : h("span.cp-muted", problem ?? "nothing")),
  };
  const carry = "Once the graph is saved, the Subgroups and Policy pages offer to choose their covariates by it.";
  return h(
    "div.cp-adjustments",
    h(Table, { columns: [cause, adjust], rows, label: "Adjustment sets", maxHeight: TABLE_HEIGHT }),
    inDashboard && h("p.cp-hint", carry),
  );
}

function Totals({ rows, outcome }) {
  if (!rows.length) return h(NoCause, { outcome });
  const total = {
    label: `Effect on ${outcome}`,
    term: "total effect",
    numeric: true,
    render: (row) => format.signed(row.total),
  };
  return h(Table, {
    columns: [cause, total, interval, standardised],
    rows,
    label: "Total effects",
    maxHeight: TABLE_HEIGHT,
  });
}

function Rejected({ rejected, counts, connect }) {
  if (!rejected.length)
    return h(Empty, {
      title: "No missing link found",
      text: `The data reject none of the ${counts.implied} independencies that the graph implies.`,
    });
  const add = (from, to, icon) =>
    h(Button, {
      small: true,
      icon,
      label: `Add ${from} → ${to}`,
      onClick: () => connect({ from, to, kind: "directed" }),
    });
  const columns = [
    {
      label: "Should be unrelated, but are not",
      term: "implied independency",
      render: ({ one, other }) => h("span.cp-row", one, add(one, other, "forward"), add(other, one, "back"), other),
    },
    { label: "Given", render: ({ given }) => h("span.cp-muted", given.join(", ") || "nothing") },
    { label: "Correlation left", numeric: true, render: (row) => format.signed(row.correlation, 2) },
  ];
  return h(Table, { columns, rows: rejected, label: "Independencies that the data reject", maxHeight: TABLE_HEIGHT });
}
