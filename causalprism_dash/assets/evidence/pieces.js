// The parts that every section of the evidence panel is made of.
import { h, Help, Icon, Table } from "../kit/index.js";

export function Section({ title, term, children }) {
  return h("section.cp-evidence-section", h("h3", title, h(Help, { term })), children);
}

/** One check's sentence, marked as passed or in doubt, or nothing where the check does not apply. */
export function Finding({ check }) {
  if (!check) return null;
  const [tone, icon, words] = check.passed ? ["good", "check", "Passed: "] : ["warning", "warning", "In doubt: "];
  return h(`p.cp-finding.cp-${tone}`, h(Icon, { name: icon }), h("span", h("span.cp-unseen", words), check.finding));
}

/** Rows of text whose keys are the headings. The first column is words, and the others are figures. */
export function TextTable({ rows, label }) {
  const columns = Object.keys(rows[0] ?? {}).map((key, place) => ({ key, label: key, numeric: place > 0 }));
  return h(Table, { columns, rows, label, maxHeight: 280 });
}
