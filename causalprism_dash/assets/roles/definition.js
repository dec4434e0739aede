// Defining the treatment or the outcome: by a column as it is, by a threshold, by some of its values, or by a rule.
import { Chips, Field, format, Fragment, h, NumberInput, Segmented, Select, TextInput, useCall } from "../kit/index.js";

const BY_RULE = "\u200brule";
const SIGNS = [
  { value: ">", label: "above" },
  { value: ">=", label: "at least" },
  { value: "<", label: "below" },
  { value: "<=", label: "at most" },
];

/** The ways in which a column can play a role, the most natural first. */
function waysFor(role, { kind, distinct }) {
  const hasLevels = distinct !== undefined && kind !== "date";
  if (kind === "yes/no") return ["value"];
  if (kind === "date") return ["threshold"];
  if (kind !== "number") return ["levels"];
  if (role === "outcome") return ["value", "threshold"];
  if (distinct === 2) return ["value", "levels"];
  return hasLevels ? ["threshold", "levels"] : ["threshold"];
}

function Threshold({ role, column, value, change }) {
  const isDate = column.kind === "date";
  const input = {
    label: `Threshold for the ${role}`,
    value: value.threshold,
    onChange: (threshold) => change({ threshold }),
  };
  const [low, middle, high] = [column.low, column.middle, column.high].map((end) => (isDate ? end : format.short(end)));
  return h(
    Field,
    {
      label: role === "treatment" ? "Treated when it is" : "A yes when it is",
      hint: `From ${low} to ${high}, with a median of ${middle}`,
    },
    h(
      "div.cp-threshold",
      h(Select, {
        label: `Side of the ${role}'s threshold`,
        value: value.sign,
        options: SIGNS,
        onChange: (sign) => change({ sign }),
      }),
      isDate ? h(TextInput, { ...input, type: "date" }) : h(NumberInput, input),
    ),
  );
}

function Levels({ table, role, value, change }) {
  const levels = useCall("role_picker.levels", { table, column: value.column });
  const [treated, control] = [value.treated ?? [], value.control ?? []];
  const options = (levels.loading ? [] : (levels.value ?? [])).map((level) => ({
    value: level.value,
    label: String(level.value),
    title: format.count(level.rows, "row"),
  }));
  const others = options.filter((option) => !treated.includes(option.value));
  const setTreated = (chosen) =>
    change({ treated: chosen, control: control.filter((level) => !chosen.includes(level)) });
  return h(
    Fragment,
    null,
    h(
      Field,
      { label: role === "treatment" ? "Treated values" : "Values that count as a yes" },
      h(Chips, { value: treated, options, onChange: setTreated }),
    ),
    role === "treatment" &&
      treated.length > 0 &&
      (others.length > 1 || control.length > 0) &&
      h(
        Field,
        {
          label: "Compared with",
          hint: control.length ? "Other rows are left out" : "All other values, unless you choose",
        },
        h(Chips, { value: control, options: others, onChange: (chosen) => change({ control: chosen }) }),
      ),
  );
}

export function Definition({ table, role, columns, value, onChange }) {
  const column = value.how === "rule" ? undefined : columns.find(({ name }) => name === value.column);
  const change = (changes) => onChange({ ...value, ...changes });
  const firstThreshold = ({ middle, high }) => ({ sign: middle === high ? ">=" : ">", threshold: middle });
  const choose = (name) => {
    const chosen = columns.find((one) => one.name === name);
    if (name === BY_RULE) onChange({ how: "rule", text: "" });
    else
      onChange({
        column: name,
        how: chosen ? waysFor(role, chosen)[0] : "value",
        ...(chosen && firstThreshold(chosen)),
      });
  };
  const names = columns.map(({ name }) => name);
  const ways = column ? [...new Set([...waysFor(role, column), value.how])] : [];
  const labels = { value: "As it is", threshold: "By a threshold", levels: "By its values" };
  const setWay = (how) => change({ ...firstThreshold(column), how });
  return h(
    Fragment,
    null,
    h(
      Field,
      { label: role === "treatment" ? "Treatment" : "Outcome", term: role },
      h(Select, {
        value: value.how === "rule" ? BY_RULE : value.column,
        options: [...names, { value: BY_RULE, label: "Define it by a rule…" }],
        placeholder: "Choose a column",
        onChange: choose,
      }),
    ),
    ways.length > 1 &&
      h(Segmented, {
        label: `How to read the ${role}`,
        value: value.how,
        onChange: setWay,
        options: ways.map((way) => ({ value: way, label: labels[way] })),
      }),
    value.how === "threshold" && column && h(Threshold, { role, column, value, change }),
    value.how === "levels" && h(Levels, { table, role, value, change }),
    value.how === "rule" &&
      h(
        Field,
        { label: `Rule for the ${role}`, hint: 'As in: calls > 2 and channel in {"phone", "mail"}' },
        h(TextInput, { value: value.text, onChange: (text) => change({ text }) }),
      ),
  );
}
