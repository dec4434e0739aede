// Each profile's outcome and realism, and why the two differ.
import { Button, format, h, Help, useCall, useDebounced } from "../kit/index.js";
import { sum } from "../kit/maths.js";
import { splitDifference, towardsOutcome } from "./equations.js";
import { asked, Mark, outcomeName, outcomeOf, typical, written, writtenEffect, writtenOutcome } from "./profiles.js";

const MOST_REASONS = 3;
const SMALLEST_REASON = 0.03;
const COMMON = 0.25;
const LIST = new Intl.ListFormat("en");

export function ProfileCard({ model, side, profile, answer, onSet, onCopy, onPick }) {
  const pick = model.show_rows && h(Button, { small: true, icon: "table", onClick: onPick }, "Pick a row");
  if (!profile) {
    const copy = h(Button, { small: true, primary: true, icon: "copy", onClick: onCopy }, "Copy A to compare");
    return h(
      "div.cp-profile.cp-unused.cp-side-B",
      h("div.cp-row", h(Mark, { side }), copy, pick),
      h("span.cp-hint", "Or turn any B knob."),
    );
  }
  const changes = Object.keys(profile.changes).length;
  const origin =
    (profile.row ? `Row ${format.count(profile.row)}` : "Typical case") +
    (changes ? `, ${format.count(changes, "change")}` : "");
  const tool = (icon, label, onClick) => h(Button, { small: true, quiet: true, icon, label, onClick });
  const tools =
    side === "A"
      ? [tool("undo", "Reset A to a typical case", () => onSet(typical(model)))]
      : [tool("copy", "Copy A into B", onCopy), tool("close", "End the comparison", () => onSet(null))];
  const recorded =
    answer.recorded !== null &&
    `Recorded: ${profile.values[model.outcome]}.${changes ? ` Knowing that, the chance after the changes is ${format.percent(answer.recorded)}.` : ""}`;
  return h(
    `div.cp-profile.cp-side-${side}`,
    { role: "group", "aria-label": `Profile ${side}` },
    h("div.cp-row", h(Mark, { side }), h("span.cp-clip", origin), h("div.cp-actions", null, pick, ...tools)),
    h(
      "div.cp-profile-body",
      h(
        "div.cp-profile-outcome",
        h("strong", writtenOutcome(model, answer.outcome)),
        h("span.cp-hint.cp-clip", outcomeName(model)),
      ),
      h(Meter, { model, side, answer }),
    ),
    recorded && h("span.cp-hint.cp-clip", recorded),
  );
}

function Meter({ model, side, answer: { realism: share, sources } }) {
  const isOutside = ({ name, low, high }) => sources.get(name).setting?.some((number) => number < low || number > high);
  const isUnseen = model.variables.some(isOutside);
  const word = share < model.realism.rare ? "Rare" : isUnseen ? "Unseen" : share < COMMON ? "Unusual" : "Common";
  const meter = {
    role: "meter",
    "aria-label": `Realism of profile ${side}`,
    "aria-valuemin": 0,
    "aria-valuemax": 1,
    "aria-valuenow": share.toFixed(2),
    "aria-valuetext": word,
  };
  return h(
    "div.cp-realism",
    { className: (isUnseen || word === "Rare") && "cp-rare" },
    h("span.cp-label", h("span", `Realism: `, h("b", word)), h(Help, { term: "realism" })),
    h("div.cp-gauge", meter, h("div", { style: { left: 0, right: `${Math.min(98, 100 - 100 * share)}%` } })),
  );
}

/** The sentence that says why the outcomes differ. */
export function reason(model, answers) {
  const gap = answers.B.outcome - answers.A.outcome;
  const parts = [...splitDifference(model, answers.A.sources, answers.B.sources)].sort(
    (a, b) => Math.abs(b[1]) - Math.abs(a[1]),
  );
  const size = sum(parts.map(([, part]) => Math.abs(part)));
  if (size < 1e-9 * outcomeOf(model).scale[0])
    return `A and B have the same ${outcomeName(model)}: nothing that causes it differs.`;
  const named = parts.filter(([, part]) => Math.abs(part) >= SMALLEST_REASON * size).slice(0, MOST_REASONS);
  const reasons = named.map(([name, part]) => [cause(model, name, answers), part]);
  const rest = gap - sum(named.map(([, part]) => part));
  if (Math.abs(rest) > 0.001 * size) reasons.push(["smaller differences", rest]);
  const clauses = reasons.map(([text, part]) =>
    reasons.length > 1 ? `${text} (${writtenEffect(model, part)})` : text,
  );
  const moved = `${writtenEffect(model, Math.abs(gap)).slice(1)} ${gap > 0 ? "higher" : "lower"}`;
  return `B's ${outcomeName(model)} is ${moved} than A's, because of ${LIST.format(clauses)}.`;
}

function cause(model, name, answers) {
  if (name === model.outcome) return "things outside the model";
  const variable = model.variables.find((one) => one.name === name);
  const [one, other] = [answers.A, answers.B].map(({ values }) => written(variable, values.get(name)));
  const isOwnPart = variable.parents.length && ![answers.A, answers.B].some(({ sources }) => sources.get(name).setting);
  return isOwnPart ? `the part of ${name} that its causes do not explain` : `${name} being ${other} and not ${one}`;
}

/** How sure the model is of a change, for this profile and for everyone. Two different rows have no such change. */
export function Certainty({ model, handle, settled: { A, B } }) {
  const comparable = B ? JSON.stringify(A.values) === JSON.stringify(B.values) : true;
  const [profile, against] = B ? [B, A.changes] : [A, {}];
  const differs = JSON.stringify(profile.changes) !== JSON.stringify(against);
  const question = comparable && differs ? { model: handle, profile: asked(model, profile), against } : null;
  const steady = useDebounced(question, 150);
  const { value, loading } = useCall("what_if_panel.intervals", steady);
  const isCurrent = value && !loading && JSON.stringify(steady) === JSON.stringify(question);
  const told = ({ value: effect, low, high }) =>
    `${writtenEffect(model, effect)} (95% interval ${writtenEffect(model, low)} to ${writtenEffect(model, high)})`;
  if (!isCurrent) return h("p.cp-hint.cp-certainty");
  const causes = towardsOutcome(model).variables.map(({ name }) => name);
  const idle = value.changed.filter((name) => !causes.includes(name));
  if (idle.length > 0 && idle.length === value.changed.length && value.own.value === 0)
    return h("p.cp-hint.cp-certainty", `No arrows lead from ${idle.join(" or ")} to ${model.outcome}.`);
  const everyone =
    value.everyone &&
    ` If all ${format.count(model.rows, "row")} had ${value.changed.length > 1 ? "these settings" : "this setting"}, the average would move by ${told(value.everyone)}.`;
  return h("p.cp-hint.cp-certainty", `For this case: ${told(value.own)}.`, everyone);
}
