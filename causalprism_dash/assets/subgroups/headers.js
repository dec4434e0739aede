// The ranking's column headers.
import { Button, format, h, Help, Icon, Menu, useState } from "../kit/index.js";
import { Bars, Scale } from "./distribution.js";
import { SCORE } from "./ranking.js";

const DRAGGED = "application/x-causalprism-metric";

/** Props for an element that takes a dragged metric, and calls onDrop with its key. */
export function useMetricDrop(onDrop) {
  const [over, setOver] = useState(false);
  return {
    "data-over": over,
    onDragOver: (event) => {
      if (!event.dataTransfer.types.includes(DRAGGED)) return;
      event.preventDefault();
      setOver(true);
    },
    onDragLeave: () => setOver(false),
    onDrop: (event) => {
      event.preventDefault();
      setOver(false);
      onDrop(event.dataTransfer.getData(DRAGGED));
    },
  };
}

/** Sorts on a click. Dropping another metric on it combines the two into the score. */
export function MetricHeader({ metric, arrangement, arrange, onFilter, children }) {
  const { key, label, inverted } = metric;
  const drop = useMetricDrop((other) => other !== key && arrange.combine(key, other));
  const sort = arrangement.sort?.key === key && arrangement.sort;
  const order = sort && (Boolean(inverted) === Boolean(sort.reversed) ? "descending" : "ascending");
  const scored = key in arrangement.weights;
  const items = [
    { label: "Sort best first", onSelect: () => arrange.update({ sort: { key } }) },
    {
      label: inverted ? "Invert: more is better" : "Invert: less is better",
      onSelect: () => arrange.setIn("inverted", key, !inverted),
    },
    {
      label: scored ? "Take out of the score" : "Add to the score",
      onSelect: () => arrange[scored ? "separate" : "combine"](key),
    },
    { label: "Filter…", onSelect: onFilter },
    key !== "effect" && { label: "Hide", onSelect: () => arrange.setIn("hidden", key, true) },
  ];
  const name = h(
    "button.cp-heading",
    {
      type: "button",
      title:
        key === SCORE
          ? "Click to sort"
          : `${label}: ${inverted ? "less" : "more"} is better. Click to sort, or drag onto another metric to combine them.`,
      "aria-label": label,
      draggable: key !== SCORE,
      onDragStart: ({ dataTransfer }) => dataTransfer.setData(DRAGGED, key),
      onClick: () => arrange.cycleSort(key),
    },
    h("span.cp-clip", metric.heading ?? label),
    order && h(Icon, { name: order === "descending" ? "down" : "up" }),
  );
  const menu =
    key !== SCORE &&
    h(Menu, { label: `Options for ${label}`, icon: "more", iconOnly: true, quiet: true, small: true, items });
  const hint = children ?? h("span.cp-clip", metric.flipped ? "inverted" : metric.hint);
  const below = h("div.cp-subheading", hint, h(Help, { term: metric.term }), menu);
  return h("th", { scope: "col", "aria-sort": order || undefined, ...drop }, name, below);
}

export function PlainHeader({ label, hint, term }) {
  const below = h("div.cp-subheading", h("span.cp-clip", hint), h(Help, { term }));
  return h("th", { scope: "col" }, h("div.cp-heading", label), below);
}

export function EffectHint({ result, flipped }) {
  const overall = `overall ${format.effect(result.overall.effect, result.yesNo)}`;
  return h("span.cp-clip", "95% interval", h("i.cp-dashes"), overall, flipped && " · inverted");
}

export function CovariateHeader({ column, folded, expanded, arrange, isFirst }) {
  const { name } = column;
  const props = { scope: "col", className: `cp-covariate ${isFirst ? "cp-first" : ""}` };
  const fold = () => arrange.toggleIn("folded", name);
  if (folded) {
    const unfold = { type: "button", title: `Unfold ${name}`, "aria-label": `Unfold ${name}`, onClick: fold };
    return h("th", props, h("button.cp-heading.cp-turned", unfold, h("span.cp-clip", column.label)));
  }
  const title = `${name}, in ${format.count(column.uses, "rule")}. Click for its distribution.`;
  const expand = {
    type: "button",
    title,
    "aria-expanded": expanded,
    onClick: () => arrange.toggleIn("expanded", name),
  };
  const folder = h(Button, { quiet: true, small: true, icon: "left", label: `Fold ${name}`, onClick: fold });
  return h(
    "th",
    props,
    h(
      "div.cp-covariate-name",
      h("button.cp-heading", expand, h("span.cp-clip", column.label)),
      isFirst && h(Help, { term: "conditions" }),
      folder,
    ),
    expanded && h(Bars, { column }),
    h(Scale, { column, expanded }),
  );
}
