// One condition in the editor: a range slider or a category picker.
import { Await, Button, Checkbox, Chips, format, h, NumberInput, Select, useCall } from "../kit/index.js";
import { clamp } from "../kit/maths.js";
import { Bars, dateText } from "./distribution.js";

const OTHERS = -1;
const DATE_SIGNS = { low: ["on or after", "after"], high: ["on or before", "before"] };
const SIGNS = { low: ["at least", "over"], high: ["at most", "under"] };

function RangeControl({ column, control, onChange }) {
  const { name, step } = column;
  const at = (end) => clamp(control[end] ?? column[end], column.low, column.high);
  const share = (end) => (at(end) - column.low) / (column.high - column.low);
  const slider = (end, words) => {
    const move = ({ target }) => {
      const value =
        end === "low" ? Math.min(target.valueAsNumber, at("high")) : Math.max(target.valueAsNumber, at("low"));
      onChange({ [end]: value === column[end] ? null : value });
    };
    const valueText = control[end] == null ? "no limit" : column.date ? dateText(control[end]) : String(control[end]);
    // Where the two thumbs meet, the one that has room to move lies on top.
    const style = { zIndex: end === "low" && share("low") > 0.5 ? 2 : 1 };
    const range = { type: "range", min: column.low, max: column.high, step, value: at(end), onChange: move, style };
    return h("input", { ...range, "aria-label": `${name}, ${words} slider`, "aria-valuetext": valueText });
  };
  const limit = (end, words) => {
    const options = (column.date ? DATE_SIGNS : SIGNS)[end].map((label, place) => ({ value: !place, label }));
    const closed = `${end}Closed`;
    const sign = h(Select, {
      label: `${name}, kind of ${words}`,
      options,
      value: control[closed] ?? true,
      onChange: (value) => onChange({ [closed]: value }),
    });
    const label = `${name}, ${words}`;
    const day = {
      type: "date",
      "aria-label": label,
      value: control[end] == null ? "" : dateText(control[end]),
      onChange: ({ target }) => onChange({ [end]: target.value ? target.valueAsNumber / 1000 : null }),
    };
    const number = { label, value: control[end], placeholder: "any", onChange: (value) => onChange({ [end]: value }) };
    return h("span.cp-row", sign, column.date ? h("input.cp-input", day) : h(NumberInput, number));
  };
  const isOn = (place) =>
    (place + 1) / column.shares.length > share("low") && place / column.shares.length < share("high");
  const span = { left: `${100 * share("low")}%`, right: `${100 - 100 * share("high")}%` };
  return h(
    "div.cp-range",
    h(Bars, { column, isOn }),
    h(
      "div.cp-sliders",
      h("span.cp-track", h("i", { style: span })),
      slider("low", "lower limit"),
      slider("high", "upper limit"),
    ),
    h("div.cp-range-limits", limit("low", "lower limit"), limit("high", "upper limit")),
  );
}

function SetControl({ column, control, onChange }) {
  const options = column.levels.map((label, value) => ({
    value,
    label,
    title: `${label}: ${format.percent(column.shares[value])} of rows`,
  }));
  if (column.more) options.push({ value: OTHERS, label: "any other value" });
  const value = control.chosen
    ? [...control.chosen, ...(control.others ? [OTHERS] : [])]
    : options.map((option) => option.value);
  const choose = (places) =>
    onChange({ chosen: places.filter((place) => place !== OTHERS), others: places.includes(OTHERS) });
  const all = value.length === options.length;
  const toggleAll = () => choose(all ? [] : options.map((option) => option.value));
  return h(
    "div.cp-set",
    h(Chips, { label: `Values of ${column.name}`, options, value, onChange: choose }),
    h(Button, { quiet: true, small: true, onClick: toggleAll }, all ? "None" : "All"),
  );
}

export function ConditionControl({ found, control, onChange, onRemove }) {
  const distribution = useCall("subgroup_ranking.distribution", { found, column: control.column });
  const column = distribution.value;
  // A new condition lets everything through until it is touched, and its text no longer holds after that.
  const change = (changes) => {
    const { text, ...rest } = control;
    const everything = column.levels && { chosen: [...column.levels.keys()], others: column.more };
    onChange({ ...everything, ...rest, ...changes });
  };
  const hasMissing = !control.textOnly && (column?.missing > 0 || (column && control.missing));
  const missing =
    hasMissing &&
    h(Checkbox, {
      label: `Or missing (${format.percent(column.missing)})`,
      value: control.missing,
      onChange: (on) => change({ missing: on }),
    });
  const remove = h(Button, {
    quiet: true,
    small: true,
    icon: "close",
    label: `Remove the condition on ${control.column}`,
    onClick: onRemove,
  });
  const body = () =>
    control.textOnly
      ? h("code", control.text)
      : h(column.levels ? SetControl : RangeControl, { column, control, onChange: change });
  return h(
    "div.cp-condition-control",
    { role: "group", "aria-label": `Condition on ${control.column}` },
    h("div.cp-condition-head", h("strong.cp-clip", { title: control.column }, control.column), missing, remove),
    h(Await, { result: distribution }, body),
  );
}
