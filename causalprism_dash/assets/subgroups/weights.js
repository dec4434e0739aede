// The weights of the score.
import { Button, format, h, Menu } from "../kit/index.js";
import { useMetricDrop } from "./headers.js";

export function Weights({ parts, metrics, arrange }) {
  const drop = useMetricDrop(arrange.combine);
  const weight = ({ key, label, colour, weight: value, share, inverted }) => {
    const onChange = ({ target }) => arrange.weigh(key, target.valueAsNumber);
    const slider = { type: "range", min: 0, max: 100, step: 5, value, onChange };
    return h(
      "div.cp-weight",
      { key },
      h("i", { style: { background: colour } }),
      h("span.cp-clip", { title: label }, label, inverted && " (less is better)"),
      h("input", { ...slider, "aria-label": `Weight of ${label}`, "aria-valuetext": format.percent(share) }),
      h("span", `${Math.round(100 * share)}%`),
      h(Button, {
        quiet: true,
        small: true,
        icon: "close",
        label: `Take ${label} out of the score`,
        onClick: () => arrange.separate(key),
      }),
    );
  };
  const rest = metrics.filter((metric) => !parts.some((part) => part.key === metric.key));
  const items = rest.map(({ key, label }) => ({ label, onSelect: () => arrange.combine(key) }));
  return h(
    "div.cp-weights",
    { role: "group", "aria-label": "Weights of the score", ...drop },
    h("span.cp-label", "Score ="),
    parts.map(weight),
    items.length > 0 && h(Menu, { label: "Add a metric", quiet: true, small: true, items }),
    h(
      "div.cp-actions",
      h(Button, { quiet: true, small: true, onClick: () => arrange.update({ weights: {}, sort: null }) }, "Clear"),
    ),
  );
}
