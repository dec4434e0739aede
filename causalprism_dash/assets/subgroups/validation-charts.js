// The overlap histogram and the Love plot.
import { format, h, Help, useSize } from "../kit/index.js";
import { sum } from "../kit/maths.js";
import { Legend, scale, tickText, XAxis } from "./axis.js";

export const CHART_HEIGHT = 158;
const ARMS = { treated: -1, control: 1 };
const BALANCE_ROW = 17;

/** A titled chart. children(width) draws it. */
export function Panel({ title, term, hint, legend, children }) {
  const [frame, { width }] = useSize();
  const head = h("figcaption", h("strong", title), h(Help, { term }), h("span.cp-hint.cp-clip", { title: hint }, hint));
  return h(
    "figure.cp-panel",
    head,
    h("div", { ref: frame, style: { height: CHART_HEIGHT } }, width > 0 && children(width)),
    h(Legend, { items: legend }),
  );
}

/** Treated rows above the line and controls below, each with its matched part in full colour. */
export function OverlapChart({ overlap }) {
  const most = Math.max(...overlap.treated.all),
    deepest = Math.max(...overlap.control.all);
  const [top, bottom] = [16, CHART_HEIGHT - 48];
  const perRow = (bottom - top) / (most + deepest);
  const middle = top + most * perRow;
  const counts = Object.fromEntries(
    Object.keys(ARMS).map((arm) => [arm, `${format.count(sum(overlap[arm].all))} ${arm}`]),
  );
  const draw = (width) => {
    const x = scale([overlap.low, overlap.high], [12, width - 14]);
    const step = (x.end - x.start) / overlap.treated.all.length;
    const bars = (arm, part) => {
      const bar = (count, place) =>
        `M${x.start + place * step} ${middle}v${ARMS[arm] * count * perRow}h${step - 1}V${middle}z`;
      return h("path", {
        key: arm + part,
        d: overlap[arm][part].map(bar).join(""),
        fill: `var(--cp-${arm})`,
        opacity: part === "all" ? 0.32 : 1,
      });
    };
    const label = `Propensity scores of ${counts.treated} and ${counts.control} rows, of which ${format.count(overlap.pairs, "pair")} were matched`;
    return h(
      "svg",
      { width, height: CHART_HEIGHT, role: "img", "aria-label": label },
      Object.keys(ARMS).flatMap((arm) => [bars(arm, "all"), bars(arm, "matched")]),
      h("path.cp-zero", { d: `M${x.start} ${middle}H${x.end}` }),
      h("text", { x: x.start, y: top - 5 }, counts.treated),
      h("text", { x: x.start, y: bottom + 13 }, counts.control),
      h(XAxis, { x, y: CHART_HEIGHT - 31, title: "Chance of treatment", text: (value) => `${tickText(100 * value)}%` }),
    );
  };
  const legend = [
    { label: "Treated", colour: "var(--cp-treated)" },
    { label: "Control", colour: "var(--cp-control)" },
    { label: "Pale: unmatched", colour: "var(--cp-line)" },
  ];
  return h(
    Panel,
    { title: "Overlap", term: "propensity", hint: format.count(overlap.pairs, "matched pair"), legend },
    draw,
  );
}

export function LovePlot({ balance: { rows, count, limit } }) {
  const reach = Math.max(2 * limit, ...rows.flatMap((row) => [Math.abs(row.before), Math.abs(row.after)]));
  const draw = (width) => {
    if (!rows.length) return h("p.cp-hint", "No covariate varies among these rows.");
    const x = scale([0, 1.08 * reach], [Math.min(150, 0.44 * width), width - 18]);
    const line = ({ covariate, label: name, before, after }) => {
      const [from, to, y] = [x(Math.abs(before)) - x.start, x(Math.abs(after)) - x.start, BALANCE_ROW / 2];
      const label = `${covariate}: ${format.signed(before, 2)} before matching, ${format.signed(after, 2)} after`;
      const marks = h(
        "svg",
        { width: x.end - x.start, height: BALANCE_ROW, role: "img", "aria-label": label },
        h("rect.cp-band", { width: x(limit) - x.start, height: BALANCE_ROW }),
        h("path.cp-zero", { d: `M${from} ${y}H${to}` }),
        h("circle.cp-before", { cx: from, cy: y, r: 3 }),
        h("circle.cp-after", { cx: to, cy: y, r: 3.5 }),
      );
      return h("div", { key: covariate, title: label }, h("span.cp-clip", { style: { width: x.start } }, name), marks);
    };
    const frame = {
      tabIndex: 0,
      role: "group",
      "aria-label": "Balance of each covariate",
      style: { height: CHART_HEIGHT - 32 },
    };
    const axis = h("svg", { width, height: 32, "aria-hidden": true }, h(XAxis, { x, y: 1, title: "Standardised gap" }));
    return h("div", h("div.cp-scroll.cp-love", frame, rows.map(line)), axis);
  };
  const legend = [
    { label: "Before", colour: "var(--cp-muted)", hollow: true },
    { label: "After matching", colour: "var(--cp-mark)" },
    { label: `Within ${limit}`, colour: "var(--cp-band)" },
  ];
  const hint = rows.length < count ? `worst ${rows.length} of ${format.count(count)}` : "largest gaps first";
  return h(Panel, { title: "Balance", term: "balance", hint, legend }, draw);
}
