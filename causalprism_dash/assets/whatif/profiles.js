// The two profiles: what they hold, what follows from them, and how their values are written.
import { format, h, useCallback, useLinked, useMemo, useRef, useState } from "../kit/index.js";
import { powerOfTen } from "../kit/maths.js";
import { abduce, evaluate, likeliest, realism, shares } from "./equations.js";

export const SIDES = ["A", "B"];
const FEWEST_STEPS = 50;
const DIGITS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 12 });

export const outcomeOf = (model) => model.variables.find(({ name }) => name === model.outcome);
export const without = (object, name) =>
  Object.fromEntries(Object.entries(object ?? {}).filter(([key]) => key !== name));

/** The usual value of each variable that has no cause. The others follow from those. */
export function typical(model) {
  const roots = model.variables.filter(({ name, parents }) => !parents.length && name !== model.outcome);
  return { values: Object.fromEntries(roots.map(({ name, typical: value }) => [name, value])), changes: {} };
}

/** A profile as it is asked about. A recorded yes or no is left out, so that the outcome is the model's risk. */
export function asked(model, { values, changes }) {
  return { values: outcomeOf(model).kind === "number" ? values : without(values, model.outcome), changes };
}

/** { sources, values, outcome, realism, recorded } of a profile. `recorded` is the chance given its own yes or no. */
export function answer(model, profile) {
  const sources = abduce(model.variables, asked(model, profile));
  const values = evaluate(model, sources);
  const knowsAnswer = outcomeOf(model).kind !== "number" && profile.values[model.outcome] != null;
  const recorded = knowsAnswer ? evaluate(model, abduce(model.variables, profile)).get(model.outcome)[0] : null;
  return { sources, values, outcome: values.get(model.outcome)[0], realism: realism(model, values), recorded };
}

/**
 * { profiles, settled, put, change }. While a knob is dragged, `profiles` move and `settled` wait: only those reach
 * the host's store. change(side, name, value, dragging) sets a variable, or releases it if the value is null.
 */
export function useProfiles(model) {
  const [shared, setShared] = useLinked("profiles");
  const [dragged, setDragged] = useState(null);
  const settled = useMemo(() => {
    // What a host or an earlier model left in the store may name other variables.
    const known = (given) =>
      Object.fromEntries(
        Object.entries(given ?? {}).filter(([name]) => model.variables.some((one) => one.name === name)),
      );
    const clean = (profile) =>
      profile && {
        row: profile.row,
        values: known(profile.values),
        changes: without(known(profile.changes), model.outcome),
      };
    return { A: clean(shared?.A) ?? typical(model), B: clean(shared?.B) ?? null };
  }, [shared, model]);
  const latest = useRef();
  latest.current = dragged ?? settled;
  const put = useCallback((some) => {
    setShared({ ...latest.current, ...some });
    setDragged(null);
  }, []);
  const change = useCallback((side, name, value, dragging) => {
    const old = latest.current[side] ?? latest.current.A;
    const profile = {
      ...old,
      changes: value === null ? without(old.changes, name) : { ...old.changes, [name]: value },
    };
    if (!dragging) return put({ [side]: profile });
    // Drawn at once, so that it shows in the very frame of the pointer's move.
    window.ReactDOM.flushSync(() => setDragged({ ...latest.current, [side]: profile }));
  }, []);
  return { profiles: latest.current, settled, put, change };
}

/** The round step by which a number's knob moves. */
export function stepOf({ low, high, whole }) {
  const step = powerOfTen((high - low) / FEWEST_STEPS);
  return whole ? Math.max(step, 1) : step;
}

export const toStep = (number, step, round = Math.round) => Number((round(number / step) * step).toPrecision(12));

const lastDigit = ({ low, high }) => Math.min(powerOfTen((high - low) / (4 * FEWEST_STEPS)), 1);

/** The least change of a number that shows, and that the data could hold. */
export const finestStep = (variable) => (variable.whole ? 1 : lastDigit(variable));

/** A number with the digits that its variable's range calls for. */
export function rounded(variable, number) {
  const step = lastDigit(variable);
  return toStep(number, Math.abs(number) < step ? step / 100 : step);
}

export function written(variable, value) {
  if (variable.kind === "number") return DIGITS.format(rounded(variable, value[0])).replace("-", "−");
  const level = likeliest(value);
  const share = shares(value)[level];
  return share > 0.9995 ? variable.levels[level] : `${variable.levels[level]} (${format.percent(share)})`;
}

export const writtenOutcome = (model, number) =>
  outcomeOf(model).kind === "number" ? written(outcomeOf(model), [number]) : format.percent(number);

export const writtenEffect = (model, number) => format.effect(number, outcomeOf(model).kind !== "number");

/** What the outcome's number is: the variable itself, or the chance of one of its levels. */
export function outcomeName(model) {
  const { name, kind, levels } = outcomeOf(model);
  return kind === "number" ? name : `chance of ${kind === "yes/no" ? name : `${name} ${levels[1]}`}`;
}

/** A profile's letter in its own shape: a disc for A and a diamond for B. */
export const Mark = ({ side }) => h(`span.cp-letter.cp-side-${side}`, h("span", side));
