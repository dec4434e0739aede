// The whole front as a scatter plot, linked to the table.
import { h, Help, Select, useMemo, useSize } from "../kit/index.js";
import { Legend, padded, scale, tickText, XAxis, YAxis } from "./axis.js";
import { toneOf } from "./cells.js";
import { title } from "./words.js";

export function FrontScatter({ rows, metrics, result, selection, arrangement, arrange }) {
  const [frame, { width, height }] = useSize();
  const metricFor = (axis, usual) =>
    metrics.find(({ key }) => key === arrangement[axis]) ?? metrics.find(({ key }) => key === usual);
  const [across, up] = [metricFor("across", "variance_treated"), metricFor("up", "effect")];
  const x = scale(padded([across.low, across.high]), [40, width - 10]);
  const y = scale(padded([up.low, up.high]), [height - 20, 6]);
  const place = (row) => ({ cx: x(row.values[across.key]), cy: y(row.values[up.key]) });
  const drawn = (row) => row.values[across.key] != null && row.values[up.key] != null;
  const dots = useMemo(() => {
    const dot = (row) => {
      const props = {
        key: row.rule,
        ...place(row),
        r: 3.2,
        "data-rule": row.rule,
        className: `cp-${toneOf(row, result) || "plain"}`,
      };
      return h("circle", props, h("title", title(row)));
    };
    return rows.filter(drawn).map(dot);
  }, [rows, across.key, up.key, width, height]);
  const selected = rows.find((row) => row.rule === selection.rule);
  const text = (metric) => (value) => tickText(value * metric.factor) + (metric.unit === "%" ? "%" : "");
  const onClick = ({ target }) => target.dataset.rule && selection.select(target.dataset.rule);
  const plot = h(
    "svg",
    {
      width,
      height,
      role: "img",
      "aria-label": `${up.label} against ${across.label}, for each subgroup in the table`,
      onClick,
    },
    h(YAxis, { x, y, text: text(up) }),
    h(XAxis, { x, y: y.start, text: text(across) }),
    up.key === "effect" && h("path.cp-overall", { d: `M${x.start} ${y(result.overall.effect)}H${x.end}` }),
    h("g.cp-front-dots", dots),
    selected && drawn(selected) && h("circle.cp-ring", { ...place(selected), r: 6 }),
  );
  const options = metrics.map(({ key, label }) => ({ value: key, label }));
  const chooser = (axis, metric, label) =>
    h(Select, { label, value: metric.key, options, onChange: (key) => arrange.update({ [axis]: key }) });
  const tones = new Set(rows.map((row) => toneOf(row, result)));
  const items = [
    tones.has("good") && { label: "Better than the rest", colour: "var(--cp-good)" },
    tones.has("bad") && { label: "Worse", colour: "var(--cp-bad)" },
    { label: "Unclear", colour: "var(--cp-neutral)", hollow: true },
  ];
  return h(
    "div.cp-front",
    h(
      "div.cp-front-axes",
      chooser("up", up, "Vertical axis"),
      "by",
      chooser("across", across, "Horizontal axis"),
      h(Help, { term: "Pareto front" }),
    ),
    h("div.cp-chart", { ref: frame }, width > 0 && plot),
    h(Legend, { items }),
  );
}
