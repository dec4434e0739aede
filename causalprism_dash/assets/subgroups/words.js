// A subgroup in plain words.
import { Fragment, h, Select } from "../kit/index.js";
import { EVERYONE } from "./list.js";

const MOST_OPTIONS = 200;

const spelt = (row, name) => row.parts.map((part) => part[name] + part.words).join(", and ") || "Everyone";

/** The rule with its columns' whole names. */
export const sentence = (row) => spelt(row, "column");

/** The user's name for the subgroup, or else its rule with long column names cut short. */
export const title = (row) => row.name || spelt(row, "label");

export function RuleWords({ row }) {
  const part = ({ label, words }, key) =>
    h(Fragment, { key }, key > 0 && h("span.cp-muted", ", and "), h("strong", label), words);
  return row.parts.length ? row.parts.map(part) : "Everyone";
}

/** Chooses among the listed subgroups. A rule that is not among them is shown as its text. */
export function SubgroupSelect({ rows, value, ...rest }) {
  const shown = rows.filter((row, place) => place < MOST_OPTIONS || row.rule === value);
  const labels = new Map([...shown.map((row) => [row.rule, title(row)]), [EVERYONE, "Everyone"]]);
  if (value && !labels.has(value)) labels.set(value, value);
  const options = [...labels].map(([rule, label]) => ({ value: rule, label }));
  return h(Select, { value, options, title: labels.get(value), ...rest });
}
