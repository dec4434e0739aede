// The outcome, the variables, the search and what the user already knows.
import { Button, Checkbox, Chips, Field, h, Help, Notes, Notice, Segmented, Select, useState } from "../kit/index.js";

const ALGORITHMS = [
  { value: "pc", label: "PC" },
  { value: "ges", label: "GES" },
  { value: "lingam", label: "DirectLiNGAM" },
];
const RELATIONS = [
  { value: "causes", label: "causes" },
  { value: "never", label: "does not cause" },
  { value: "apart", label: "has no edge with" },
];

export function firstSetup({ outcome, suggested, first, last }) {
  return { outcome, columns: suggested, algorithm: "pc", stability: false, first, last, facts: [] };
}

const apart = (names, others) => names.filter((name) => !others.includes(name));

export const withLast = (setup, name) => ({
  ...setup,
  last: [...new Set([...setup.last, name])],
  first: apart(setup.first, [name]),
});

/** The setup as the search takes it. What it says of a column that is not chosen does not count. */
export function searchOf({ algorithm, columns, stability, first, last, facts }) {
  const chosen = (names) => names.filter((name) => columns.includes(name));
  const pairs = (...relations) =>
    facts
      .filter(({ from, to, relation }) => relations.includes(relation) && chosen([from, to]).length === 2)
      .map(({ from, to }) => [from, to]);
  const between = columns.filter((name) => !first.includes(name) && !last.includes(name));
  const forbidden = [...pairs("never", "apart"), ...pairs("apart").map((pair) => pair.toReversed())];
  return {
    algorithm,
    columns,
    stability,
    knowledge: { required: pairs("causes"), forbidden, tiers: [chosen(first), between, chosen(last)] },
  };
}

export function Setup({ offer, setup, onChange }) {
  const { outcome, columns, first, last, facts } = setup;
  const set = (some) => onChange({ ...setup, ...some });
  const options = offer.columns.map(({ name, unusable }) => ({
    value: name,
    label: name,
    disabled: Boolean(unusable) || name === outcome,
    title: unusable ? `${name} cannot be used: ${unusable}` : name,
  }));
  const onOutcome = (name) => set({ outcome: name, columns: [...new Set([...columns, name])] });
  const chosen = options.map(({ value }) => value).filter((name) => columns.includes(name));
  const [known] = useState(first.length + last.length + facts.length > 0);
  return h(
    "div.cp-stack",
    h(
      "div.cp-search-head",
      h(
        Field,
        { label: "Outcome", term: "outcome" },
        h(Select, { value: outcome, options: offer.outcomes, onChange: onOutcome }),
      ),
      h(
        Field,
        { label: "Search", term: "search algorithm" },
        h(Segmented, { value: setup.algorithm, options: ALGORITHMS, onChange: (algorithm) => set({ algorithm }) }),
      ),
      h(
        "span",
        h(Checkbox, {
          value: setup.stability,
          onChange: (stability) => set({ stability }),
          label: "Check each edge's stability (slower)",
        }),
        h(Help, { term: "edge stability" }),
      ),
    ),
    h(
      Field,
      { label: `Variables (${columns.length})` },
      h(Chips, { value: columns, options, onChange: (names) => set({ columns: names }) }),
    ),
    h(Notice, { tone: "warning" }, offer.doubts.join(" ")),
    h(Notes, { notes: offer.left_out, title: "Not chosen at first" }),
    h(Checkbox, {
      value: last.includes(outcome),
      onChange: (on) => (on ? onChange(withLast(setup, outcome)) : set({ last: apart(last, [outcome]) })),
      label: `${outcome} comes last: it causes none of the others`,
    }),
    h(
      "details.cp-knowledge",
      { open: known },
      h("summary", "What else you already know"),
      h(
        "div.cp-stack",
        h(
          Field,
          { label: "These come first", term: "order in time" },
          h(Chips, {
            value: first,
            options: chosen,
            onChange: (names) => set({ first: names, last: apart(last, names) }),
          }),
        ),
        h(
          Field,
          { label: "These come last" },
          h(Chips, {
            value: last,
            options: chosen,
            onChange: (names) => set({ last: names, first: apart(first, names) }),
          }),
        ),
        h(Facts, { facts, names: chosen, onChange: (all) => set({ facts: all }) }),
      ),
    ),
  );
}

function Facts({ facts, names, onChange }) {
  const row = (fact, index) => {
    const select = (field, options, label) =>
      h(Select, {
        value: fact[field],
        options,
        label: `${label} of fact ${index + 1}`,
        onChange: (value) => onChange(facts.with(index, { ...fact, [field]: value })),
      });
    const remove = h(Button, {
      quiet: true,
      icon: "close",
      label: `Remove fact ${index + 1}`,
      onClick: () => onChange(facts.toSpliced(index, 1)),
    });
    return h(
      "div.cp-row",
      { key: index },
      select("from", names, "Cause"),
      select("relation", RELATIONS, "Relation"),
      select("to", names, "Effect"),
      remove,
    );
  };
  const add = () => onChange([...facts, { from: null, relation: "causes", to: null }]);
  return [
    ...facts.map(row),
    h("div", { key: "add" }, h(Button, { small: true, icon: "add", onClick: add }, "Require or forbid an edge")),
  ];
}
