// The matched rows, two for each dot.
import { h, useEffect, useMemo } from "../kit/index.js";
import { clamp } from "../kit/maths.js";
import { placeAfter, useWindow } from "./windowing.js";

const PAIR_HEIGHT = 42;

/** Writes a column's numbers with the same decimals, so that they line up. */
function numberWriter(cells) {
  const sizes = cells.filter(Number.isFinite).map(Math.abs);
  const decimals = sizes.every(Number.isInteger) ? 0 : clamp(2 - Math.floor(Math.log10(Math.max(...sizes) / 3)), 0, 8);
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const isYears = sizes.every((size) => size > 1800 && size < 2200);
  const numbers = new Intl.NumberFormat("en-US", { ...digits, useGrouping: !isYears });
  return { largest: -Math.max(...sizes), text: (value) => numbers.format(value).replace("-", "−") };
}

function describe({ name, label = name, cells, numeric }) {
  const writer = cells.some(Number.isFinite) && numberWriter(cells);
  const text = (cell) => (cell == null ? "–" : writer ? writer.text(cell) : cell);
  const longest = Math.max(...(writer ? [writer.largest] : cells).map((cell) => text(cell).length));
  const width = Math.min(170, Math.max(34 + 6.6 * label.length, 24 + 7.8 * longest));
  return { name, label, cells, text, width, numeric: numeric || Boolean(writer) };
}

function describeColumns(pairs, { outcome, yesNo }) {
  const columns = [
    { name: "Difference", cells: pairs.differences },
    { name: "Row", cells: pairs.labels },
    { name: "Propensity", cells: pairs.propensity.map((chance) => `${(100 * chance).toFixed(1)}%`), numeric: true },
    { name: outcome, cells: yesNo ? pairs.outcome.map((value) => (value ? "yes" : "no")) : pairs.outcome },
  ];
  return [...columns, ...pairs.columns].map(describe);
}

export function PairTable({ pairs, result, arms, picked, onPick }) {
  const view = useWindow(pairs.differences, PAIR_HEIGHT);
  useEffect(() => {
    view.reveal(picked ?? 0);
    if (picked !== null) view.element.current.scrollIntoView({ block: "nearest" });
  }, [picked, pairs]);
  const [gap, ...columns] = useMemo(() => describeColumns(pairs, result), [pairs]);
  const align = (column) => (column.numeric ? "cp-number" : undefined);
  const arm = (name) =>
    h("div.cp-clip", { title: arms[name] }, h("i", { style: { background: `var(--cp-${name})` } }), name);
  const drawPair = (difference, pair) => {
    const both = (column) =>
      [0, 1].map((side) => h("div.cp-clip", { key: side }, column.text(column.cells[2 * pair + side])));
    return h(
      "tr",
      {
        key: pair,
        "data-pair": pair,
        "aria-rowindex": pair + 2,
        "aria-selected": pair === picked,
        onClick: () => onPick(pair),
      },
      h("td.cp-number.cp-muted", pair + 1),
      h("td.cp-number", h("strong", (difference > 0 ? "+" : "") + gap.text(difference))),
      h("td.cp-arms", arm("treated"), arm("control")),
      columns.map((column, key) => h("td", { key, className: align(column) }, both(column))),
    );
  };
  const onKeyDown = (event) => {
    const next = placeAfter(event.key, picked ?? -1, pairs.differences.length);
    if (next === undefined) return;
    event.preventDefault();
    onPick(next);
  };
  const heads = [{ name: "Pair", width: 50, numeric: true }, gap, { name: "Arm", width: 84 }, ...columns];
  const head = (column, key) =>
    h(
      "th.cp-clip",
      { key, scope: "col", className: align(column), title: column.name, style: { width: column.width } },
      column.label ?? column.name,
    );
  const table = {
    role: "grid",
    tabIndex: 0,
    "aria-label": "Matched rows",
    "aria-rowcount": pairs.differences.length + 1,
    onKeyDown,
  };
  return h(
    "div.cp-scroll.cp-pair-table",
    view.frame,
    h("table.cp-table", table, h("thead", h("tr", heads.map(head))), h("tbody", view.rows(drawPair))),
  );
}
