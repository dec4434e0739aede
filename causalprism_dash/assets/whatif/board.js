// The graph, with each variable's controls and the outcome's bars.
import { breakable, Graph, Legend } from "../graph/drawing.js";
import { Checkbox, format, h, Icon, memo, useMemo, useState } from "../kit/index.js";
import { clamp } from "../kit/maths.js";
import { likeliest, shares, towardsOutcome } from "./equations.js";
import { Knob } from "./knob.js";
import { Mark, outcomeName, SIDES, written, writtenOutcome } from "./profiles.js";

const MOST_IN_FULL_VIEW = 20;
const WIDTH = 132;
const HEIGHTS = { number: 100, "yes/no": 88, category: 88 };

export function Board({ model, profiles, answers, change }) {
  const [focused, setFocused] = useState(model.variables.length > MOST_IN_FULL_VIEW);
  const causes = useMemo(() => towardsOutcome(model).variables, [model]);
  const names = useMemo(() => model.variables.map(({ name }) => name), [model]);
  const variables = focused ? causes : model.variables;
  const isSet = (side, name) => Boolean(profiles[side] && answers[side].sources.get(name).setting);
  const cut = variables.map(({ name }) => name).filter((name) => SIDES.some((side) => isSet(side, name)));
  const nodes = useMemo(
    () =>
      variables.map((variable) => ({
        id: variable.name,
        variable,
        width: WIDTH,
        height: HEIGHTS[variable.name === model.outcome ? "number" : variable.kind],
      })),
    [variables],
  );
  const edges = useMemo(() => {
    const shown = model.edges.filter(({ to }) => variables.some(({ name }) => name === to));
    return shown.map((edge) => ({
      ...edge,
      title: edgeWords(edge),
      dashed: edge.assumed,
      faded: cut.includes(edge.to),
    }));
  }, [variables, JSON.stringify(cut)]);

  const renderNode = ({ id, variable }) => {
    if (id === model.outcome) return h(Outcome, { model, variable, names, profiles, answers });
    const state = SIDES.map((side) => ({
      side,
      value: answers[side].values.get(id),
      set: isSet(side, id),
      idle: !profiles[side],
    }));
    return h(Controls, { variable, names, state, change });
  };
  const assumed = model.edges.some((edge) => edge.assumed) && [{ dashed: true }, "direction assumed"];
  const entries = [
    [{ sign: 1 }, "raises"],
    [{ sign: -1 }, "lowers"],
    [{ strength: 0.8 }, "strong"],
    [{ faded: true, strength: 0.5 }, "cut by a setting"],
    assumed,
  ];
  const others = model.variables.length - causes.length;
  const focus = h(Checkbox, {
    value: focused,
    onChange: setFocused,
    label: `Hide the ${format.count(others, "variable")} with no effect on the outcome`,
  });
  return h(
    "div.cp-board",
    h(Graph, {
      nodes,
      edges,
      renderNode,
      gap: 44,
      last: model.outcome,
      label: "The causal graph, with a control for each variable",
    }),
    h("div.cp-graph-foot", h(Legend, { entries }), others > 0 && focus),
  );
}

function edgeWords({ from, to, sign, strength }) {
  return `${from} ${["lowers", "affects", "raises"][sign + 1]} ${to} (strength ${strength.toFixed(2)})`;
}

const Name = memo(({ name, names }) =>
  h("div.cp-node-head", { title: name }, h("span.cp-node-name", breakable(name, names))),
);

function Controls({ variable, names, state, change }) {
  const setters = state.map((one) => h(Setter, { key: one.side, variable, change, ...one }));
  const controls = h(variable.kind === "number" ? "div.cp-knobs" : "div.cp-setter-rows", setters);
  return h("div.cp-variable", h(Name, { name: variable.name, names }), controls);
}

/** One profile's control. A drag draws again only those whose values it moves. */
const Setter = memo(
  ({ variable, side, value, set, idle, change }) => {
    const Control = { number: NumberControl, "yes/no": YesNo, category: Levels }[variable.kind];
    const onChange = (given, dragging) => change(side, variable.name, given, dragging);
    const words = `Release ${variable.name}, profile ${side}`;
    const release = h(
      "button.cp-release",
      { type: "button", "aria-label": words, title: words, onClick: () => onChange(null) },
      h(Icon, { name: "close" }),
    );
    const className = [set && "cp-held", idle && "cp-idle"].filter(Boolean).join(" ");
    const control = h(Control, { variable, side, value, onChange });
    return h(`div.cp-setter.cp-side-${side}`, { className }, control, set && release);
  },
  (old, now) =>
    ["variable", "set", "idle"].every((key) => old[key] === now[key]) && String(old.value) === String(now.value),
);

const NumberControl = ({ value, ...rest }) => h(Knob, { value: value[0], ...rest });

/** Two buttons. Where the model gives a probability, each shows its share. */
function YesNo({ variable, side, value, onChange }) {
  const button = (share, level) => {
    const answer = variable.levels[level];
    const props = {
      key: level,
      type: "button",
      "aria-pressed": share > 0.9995,
      style: { "--cp-share": `${100 * share}%` },
    };
    const text = level && share > 0.0005 && share < 0.9995 ? format.percent(share) : answer;
    return h(
      "button",
      { ...props, "aria-label": answer, title: `${answer}: ${format.percent(share)}`, onClick: () => onChange(answer) },
      text,
    );
  };
  return [
    h(Mark, { key: "mark", side }),
    h(
      "div.cp-yes-no",
      { key: "buttons", role: "group", "aria-label": `${variable.name}, profile ${side}` },
      shares(value).map(button),
    ),
  ];
}

function Levels({ variable, side, value, onChange }) {
  const level = likeliest(value);
  const isCertain = shares(value)[level] > 0.9995;
  const props = {
    value: isCertain ? level : "",
    "aria-label": `${variable.name}, profile ${side}`,
    title: written(variable, value),
  };
  const select = h(
    "select.cp-input",
    { key: "levels", ...props, onChange: ({ target }) => onChange(variable.levels[target.value]) },
    !isCertain && h("option", { value: "", disabled: true }, written(variable, value)),
    variable.levels.map((name, key) => h("option", { key, value: key }, name)),
  );
  return [h(Mark, { key: "mark", side }), select];
}

function Outcome({ model, variable, names, profiles, answers }) {
  const [low, high] = [Math.min(0, variable.low), Math.max(0, variable.high)];
  const place = (number) => 100 * clamp((number - low) / (high - low));
  const bar = (side) => {
    const { outcome } = answers[side];
    const style = { left: `${place(Math.min(0, outcome))}%`, right: `${100 - place(Math.max(0, outcome))}%` };
    return h(
      `div.cp-result-bar.cp-side-${side}`,
      { key: side, className: !profiles[side] && "cp-idle" },
      h(Mark, { side }),
      h("output", { "aria-label": `Outcome, profile ${side}`, "aria-live": "off" }, writtenOutcome(model, outcome)),
      h("div.cp-gauge", h("div", { style })),
    );
  };
  return h("div.cp-variable.cp-result", h(Name, { name: outcomeName(model), names }), SIDES.map(bar));
}
