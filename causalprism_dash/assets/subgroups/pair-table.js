// The matched rows, two for each dot.
import { format, h, useEffect } from "../kit/index.js";
import { placeAfter, useWindow } from "./windowing.js";

const PAIR_HEIGHT = 42;
const NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2, useGrouping: "min2" });

function cellText(value) {
  if (typeof value !== "number") return value ?? "–";
  return Number.isInteger(value) || Math.abs(value) >= 1 ? NUMBER.format(value).replace("-", "−") : format.number(value);
}

const widthOf = ({ name, cells }) =>
  Math.min(170, 24 + 6.6 * Math.max(name.length, ...cells.slice(0, 40).map((cell) => cellText(cell).length)));

export function PairTable({ pairs, result, arms, picked, onPick }) {
  const view = useWindow(pairs.differences, PAIR_HEIGHT);
  useEffect(() => view.reveal(picked ?? 0), [picked]);
  const columns = [
    { name: "Row", cells: pairs.labels },
    { name: "Propensity", cells: pairs.propensity.map((chance) => `${(100 * chance).toFixed(1)}%`), numeric: true },
    { name: result.outcome, cells: result.yesNo ? pairs.outcome.map((value) => (value ? "yes" : "no")) : pairs.outcome },
    ...pairs.columns,
  ].map((column) => ({ numeric: column.cells.some(Number.isFinite), width: widthOf(column), ...column }));
  const align = (column) => (column.numeric ? "cp-number" : undefined);
  const arm = (name) => h("div.cp-clip", { title: arms[name] }, h("i", { style: { background: `var(--cp-${name})` } }), name);
  const drawPair = (difference, pair) => {
    const both = (column) => [0, 1].map((side) => h("div.cp-clip", { key: side }, cellText(column.cells[2 * pair + side])));
    return h(
      "tr",
      { key: pair, "data-pair": pair, "aria-rowindex": pair + 2, "aria-selected": pair === picked, onClick: () => onPick(pair) },
      h("td.cp-number.cp-muted", pair + 1),
      h("td.cp-number", h("strong", (difference > 0 ? "+" : "") + cellText(difference))),
      h("td.cp-arms", arm("treated"), arm("control")),
      columns.map((column, key) => h("td", { key, className: align(column) }, both(column))),
    );
  };
  const onKeyDown = (event) => {
    const next = placeAfter(event.key, picked ?? -1, pairs.differences.length);
    if (next !== undefined) event.preventDefault(), onPick(next);
  };
  const heads = [{ name: "Pair", width: 50, numeric: true }, { name: "Difference", width: 88, numeric: true }, { name: "Arm", width: 84 }, ...columns];
  const head = (column, key) => h("th.cp-clip", { key, scope: "col", className: align(column), title: column.name, style: { width: column.width } }, column.name);
  const table = { role: "grid", tabIndex: 0, "aria-label": "Matched rows", "aria-rowcount": pairs.differences.length + 1, onKeyDown };
  return h("div.cp-scroll.cp-pair-table", view.frame, h("table.cp-table", table, h("thead", h("tr", heads.map(head))), h("tbody", view.rows(drawPair))));
}
