// The rows around profile A as a biplot, with both profiles on it.
import { shortened } from "../graph/drawing.js";
import {
  Await,
  Button,
  Card,
  format,
  h,
  memo,
  useCall,
  useDebounced,
  useMemo,
  useSize,
  useState,
} from "../kit/index.js";
import { clamp, sum } from "../kit/maths.js";
import { encode, standardise } from "./equations.js";
import { outcomeOf, SIDES, written } from "./profiles.js";

const HEIGHT = 210;
const PADDING = 14;
const ARROWS = 4;
const MOST_DIFFERENCES = 4;
const SHAPES = { A: "M-9 0a9 9 0 1018 0 9 9 0 10-18 0", B: "M0-11L11 0 0 11-11 0z" };

export function ProfileMap({ model, handle, settled, answers, compares, put }) {
  const [radius, setRadius] = useState(25);
  const [pinned, setPinned] = useState(null);
  // The map stays put while knobs turn, so that the profiles can be seen to move on it.
  const origin = JSON.stringify(settled.A.values);
  const profile = pinned?.origin === origin ? pinned.profile : { values: settled.A.values };
  const result = useCall("what_if_panel.neighbours", {
    model: handle,
    profile,
    radius: useDebounced(radius, 120) / 100,
  });
  const centre = h(
    Button,
    { small: true, quiet: true, onClick: () => setPinned({ origin, profile: settled.A }) },
    "Centre on A",
  );
  const slider = {
    type: "range",
    min: 1,
    max: 100,
    value: radius,
    onChange: ({ target }) => setRadius(target.valueAsNumber),
  };
  return h(
    Card,
    { title: "Similar cases", term: "profile map", actions: centre },
    h(Await, { result }, (found) => h(Biplot, { model, found, answers, compares, put })),
    h("label.cp-radius.cp-hint", "Radius", h("input", slider), h("span", `nearest ${radius}%`)),
  );
}

function Biplot({ model, found, answers, compares, put }) {
  const [frame, { width }] = useSize();
  const [hovered, setHovered] = useState(null);
  const scene = useMemo(() => sceneOf(model, found, width), [found, width]);
  const point = scene.points[hovered];
  const adopt = ({ row, values }) => put({ B: { row, values, changes: {} } });
  const nearest = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const distances = scene.points.map(({ at }) =>
      Math.hypot(at[0] - event.clientX + box.left, at[1] - event.clientY + box.top),
    );
    return Math.min(...distances) < 16 ? distances.indexOf(Math.min(...distances)) : null;
  };
  const onKeyDown = (event) => {
    const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter" && point) adopt(point);
    if (!step) return;
    event.preventDefault();
    setHovered(clamp((hovered ?? -1) + step, 0, scene.points.length - 1));
  };
  const events = {
    onPointerMove: (event) => setHovered(nearest(event)),
    onPointerLeave: () => setHovered(null),
    onBlur: () => setHovered(null),
    onClick: (event) => nearest(event) !== null && adopt(scene.points[nearest(event)]),
    onKeyDown,
  };
  const profile = (side) => {
    const [x, y] = scene.place(({ name }) => answers[side].values.get(name));
    const transform = `translate(${clamp(x, 10, Math.max(10, width - 10))} ${clamp(y, 10, HEIGHT - 10)})`;
    return h(
      `g.cp-biplot-profile.cp-side-${side}`,
      { key: side, transform },
      h("path", { d: SHAPES[side] }),
      h("text", side),
    );
  };
  const label = "Map of similar cases. Arrow keys step through them, and Enter makes one profile B.";
  const outcome = outcomeOf(model);
  return h(
    "div.cp-biplot",
    { ref: frame },
    h(
      "svg",
      {
        width: "100%",
        height: HEIGHT,
        role: "application",
        tabIndex: 0,
        "aria-label": label,
        style: { cursor: point && "pointer" },
        ...events,
      },
      h(Backdrop, { scene }),
      point && h("circle.cp-biplot-hovered", { cx: point.at[0], cy: point.at[1], r: 6 }),
      (compares ? SIDES : ["A"]).toReversed().map(profile),
    ),
    point && h(Differences, { model, point, values: answers.A.values }),
    h(
      "div.cp-heat-key.cp-hint",
      h("span.cp-clip", model.outcome),
      written(outcome, [scene.low]),
      h("i"),
      written(outcome, [scene.high]),
    ),
  );
}

function sceneOf(model, { rows, centre, axes }, width) {
  const project = (valueFor) => {
    const row = standardise(model.variables, valueFor);
    return [0, 1].map((axis) => sum(row.map((number, column) => (number - centre[column]) * axes[column][axis])));
  };
  const projected = rows.map(({ values }) => project((variable) => encode(variable, values[variable.name])));
  const reach = [0, 1].map((axis) => Math.max(1e-9, ...projected.map((at) => Math.abs(at[axis]))));
  const half = [width / 2, HEIGHT / 2];
  const toScreen = (at) =>
    at.map((number, axis) => half[axis] + ((axis ? -number : number) / reach[axis]) * (half[axis] - PADDING));
  const outcomes = rows.map(({ values }) => encode(outcomeOf(model), values[model.outcome])[0]);
  const [low, high] = [Math.min(...outcomes), Math.max(...outcomes)];
  const points = rows.map((row, index) => ({
    ...row,
    at: toScreen(projected[index]),
    heat: (outcomes[index] - low) / (high - low || 1),
  }));
  return {
    points: points.sort((a, b) => a.at[0] - b.at[0]),
    arrows: arrowsOf(model, axes, half),
    place: (valueFor) => toScreen(project(valueFor)),
    half,
    low,
    high,
  };
}

/** The columns that weigh most on the map, with their labels kept apart. */
function arrowsOf(model, axes, half) {
  const named = ({ name, kind, levels, columns }) =>
    columns.map((column, at) => ({
      text: kind === "category" ? `${name} ${levels[at + 1]}` : name,
      weights: axes[column],
    }));
  const size = ({ weights }) => Math.hypot(...weights);
  const longest = model.variables
    .flatMap(named)
    .sort((a, b) => size(b) - size(a))
    .slice(0, ARROWS)
    .filter((one) => size(one) > 0.05);
  const tip = ({ weights }) =>
    weights.map((weight, axis) => half[axis] + ((axis ? -weight : weight) / size(longest[0])) * half[axis] * 0.72);
  const arrows = longest.map((one) => ({ text: one.text, tip: tip(one) })).sort((a, b) => a.tip[1] - b.tip[1]);
  let floor = 0;
  return arrows.map((arrow) => {
    floor = Math.max(floor + 12, arrow.tip[1] + (arrow.tip[1] < half[1] ? -6 : 12));
    return { ...arrow, y: floor };
  });
}

const Backdrop = memo(({ scene: { points, arrows, half } }) => {
  const dot = ({ at, heat, row }) =>
    h("circle.cp-biplot-dot", { key: row, cx: at[0], cy: at[1], r: 3.2, style: { "--cp-heat": `${100 * heat}%` } });
  const texts = arrows.map(({ text }) => text);
  const arrow = ({ text, tip, y }, key) => {
    const short = shortened(text, 20, texts);
    const x = clamp(tip[0], 3 * short.length, Math.max(0, 2 * half[0] - 3 * short.length));
    return h(
      "g.cp-biplot-arrow",
      { key },
      h("line", { x1: half[0], y1: half[1], x2: tip[0], y2: tip[1] }),
      h("text", { x, y }, short),
    );
  };
  return h("g", points.map(dot), arrows.map(arrow));
});

/** Where the hovered row differs most from profile A. */
function Differences({ model, point, values }) {
  const theirs = (variable) => encode(variable, point.values[variable.name]);
  const gap = (variable) =>
    Math.hypot(...theirs(variable).map((number, at) => (number - values.get(variable.name)[at]) / variable.scale[at]));
  const others = model.variables.filter(({ name }) => name !== model.outcome).sort((a, b) => gap(b) - gap(a));
  const line = (variable) =>
    h(
      "tr",
      { key: variable.name },
      h("th.cp-clip", variable.name),
      h("td", written(variable, values.get(variable.name))),
      h("td", written(variable, theirs(variable))),
    );
  const head = h("tr", h("td"), h("th", "A"), h("th", `Row ${format.count(point.row)}`));
  const lines = [outcomeOf(model), ...others.slice(0, MOST_DIFFERENCES)].map(line);
  return h(
    "div.cp-biplot-tip",
    { role: "status" },
    h("table", h("thead", head), h("tbody", lines)),
    h("span.cp-hint", "Click to make it profile B."),
  );
}
