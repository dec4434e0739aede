// The form that defines a case table.
import { Button, Card, Chips, Field, h, Select, TextInput } from "../kit/index.js";

export const ROLES = { decision: "Decision", treatment: "Treatment", outcomes: "Outcome", ends: "End" };

const KINDS = [
  { value: "occurs", label: "Occurs", from: "activities" },
  { value: "duration", label: "Hours until", from: "activities", otherwise: "The end" },
  { value: "count", label: "Number of", from: "activities", otherwise: "All activities" },
  { value: "attribute", label: "Last value of", from: "attributes" },
  { value: "sum", label: "Total of", from: "attributes" },
];
const BETTER = [
  { value: "lower", label: "Lower" },
  { value: "higher", label: "Higher" },
];

const kindOf = (outcome) => KINDS.find(({ value }) => value === outcome.kind);
const watches = (outcome, activity) => kindOf(outcome).from === "activities" && outcome.of === activity;

/** The first role that a case table still needs. */
export const missingRole = (form) => ["decision", "treatment", "outcomes"].find((role) => !form[role].length);

export const rolesOf = (form, activity) =>
  Object.keys(ROLES).filter((role) =>
    form[role].some((one) => (role === "outcomes" ? watches(one, activity) : one === activity)),
  );

/** The form once an activity has gained a role, or lost it if it had it. */
export function withActivity(form, role, activity) {
  const others = form[role].filter((one) => (role === "outcomes" ? !watches(one, activity) : one !== activity));
  if (others.length < form[role].length) return { ...form, [role]: others };
  return { ...form, [role]: [...others, role === "outcomes" ? newOutcome(form, "occurs", activity) : activity] };
}

function usualName({ kind, of }) {
  if (kind === "duration") return of ? `hours to ${of}` : "hours";
  if (kind === "count") return of ? `number of ${of}` : "activities";
  return (kind === "sum" && of ? `total ${of}` : of) ?? "outcome";
}

function newOutcome(form, kind, of = null) {
  const outcome = { kind, of, horizon: form.outcomes.at(-1)?.horizon ?? "", better: "lower" };
  return { ...outcome, name: usualName(outcome) };
}

export function Definition({ facts, form, setForm }) {
  const set = (name) => (value) => setForm((held) => ({ ...held, [name]: value }));
  const activities = (role, label, term, placeholder) =>
    h(
      Field,
      { label, term },
      h(ActivityList, { role, label, placeholder, value: form[role], options: facts.activities, onChange: set(role) }),
    );
  const outcome = (one, place) => {
    const onChange = (changed) =>
      set("outcomes")(changed ? form.outcomes.with(place, changed) : form.outcomes.toSpliced(place, 1));
    return h(Outcome, {
      key: place,
      outcome: one,
      isFirst: place === 0,
      hasEnds: form.ends.length > 0,
      facts,
      onChange,
    });
  };
  const used = facts.attributes.filter((name) => !form.exclude.includes(name));
  const setUsed = (names) => set("exclude")(facts.attributes.filter((name) => !names.includes(name)));
  return h(
    Card,
    { title: "Definition" },
    h(
      "div.cp-cases-roles",
      activities("decision", "Decision", "decision point", "Choose an activity"),
      activities("treatment", "Treatment", "treatment", "Choose an activity"),
      h(
        Field,
        { label: "Within", term: "treatment window", hint: "Such as 90min, 4h or 2D" },
        h(TextInput, { value: form.within, onChange: set("within") }),
      ),
      activities("ends", "A case ends at", "end of a case", "Judged from the log"),
    ),
    form.outcomes.map(outcome),
    h(
      "div.cp-row",
      h(
        Button,
        { icon: "add", onClick: () => set("outcomes")([...form.outcomes, newOutcome(form, "duration")]) },
        "Add an outcome",
      ),
    ),
    h(
      "details",
      h("summary", "Attributes, and the end of the log"),
      h(
        "div.cp-stack.cp-cases-more",
        h(
          Field,
          { label: "Known at the decision", hint: "Untick what is filled in later." },
          h(Chips, { value: used, options: facts.attributes, onChange: setUsed }),
        ),
        h(
          Field,
          { label: "Recording stopped on", hint: "If later than the last event." },
          h(TextInput, { type: "date", value: form.until, onChange: set("until") }),
        ),
      ),
    ),
  );
}

function ActivityList({ role, label, value, options, onChange, placeholder }) {
  const chosen = (name) => {
    const remove = { quiet: true, small: true, icon: "close", label: `Remove ${name} from: ${label}` };
    const onClick = () => onChange(value.filter((other) => other !== name));
    return h(
      "span.cp-chosen",
      { key: name, "data-role": role, title: name },
      h("span.cp-clip", name),
      h(Button, { ...remove, onClick }),
    );
  };
  const adding = {
    value: null,
    options: options.filter((name) => !value.includes(name)),
    onChange: (name) => onChange([...value, name]),
  };
  return h(
    "div.cp-activity-list",
    value.map(chosen),
    h(Select, { ...adding, placeholder: value.length ? "or…" : placeholder }),
  );
}

function Outcome({ outcome, isFirst, hasEnds, facts, onChange }) {
  const kind = kindOf(outcome);
  const change = (changes) => {
    const changed = { ...outcome, ...changes };
    // A name that the user never touched follows the definition.
    onChange(
      outcome.name === usualName(outcome) && !("name" in changes) ? { ...changed, name: usualName(changed) } : changed,
    );
  };
  const bound = (name) => ({ value: outcome[name], onChange: (value) => change({ [name]: value }) });
  const placeholder = outcome.kind === "duration" && !hasEnds ? "The last event" : kind.otherwise;
  const setKind = (value) =>
    change({ kind: value, of: kindOf({ kind: value }).from === kind.from ? outcome.of : null });
  return h(
    "div.cp-cases-outcome",
    { role: "group", "aria-label": `Outcome ${outcome.name}` },
    h(Field, { label: isFirst ? "Main outcome" : "Other outcome" }, h(TextInput, bound("name"))),
    h(Field, { label: "Measure" }, h(Select, { value: outcome.kind, options: KINDS, onChange: setKind })),
    h(
      Field,
      { label: kind.from === "activities" ? "Activity" : "Attribute" },
      h(Select, { ...bound("of"), options: facts[kind.from], placeholder }),
    ),
    h(Field, { label: "Horizon", term: "horizon" }, h(TextInput, { ...bound("horizon"), placeholder: "None" })),
    isFirst
      ? h(
          Field,
          { label: "Better is" },
          h(Select, { ...bound("better"), value: outcome.better ?? "higher", options: BETTER }),
        )
      : h("span"),
    h(Button, {
      quiet: true,
      icon: "remove",
      label: `Remove the outcome ${outcome.name}`,
      onClick: () => onChange(null),
    }),
  );
}
