// The equations that Python exports, for one profile. It follows graphs/counterfactual.py step by step, and a test
// holds the two equal. A variable's value is a list: its number, or the probability of each level after the first.
import { clamp, sum } from "../kit/maths.js";

const SMALLEST_RISK = 1e-9;
const CERTAIN = 1 - 1e-12;

export const shares = (value) => [1 - sum(value), ...value];
const oneHot = (level, width) => Array.from({ length: width }, (_, index) => Number(index + 1 === level));
const isUncertain = (variable, value) => variable.link !== "linear" && Math.max(...shares(value)) < CERTAIN;
export const likeliest = (value) => shares(value).indexOf(Math.max(...shares(value)));

/** What a table or a control gives, as a value, or null if it is missing or unknown. */
export function encode({ kind, levels }, given) {
  if (kind === "number") return Number.isFinite(given) ? [given] : null;
  if (kind === "yes/no" && typeof given !== "string")
    return given != null && given >= 0 && given <= 1 ? [Number(given)] : null;
  return levels.includes(String(given)) ? oneHot(levels.indexOf(String(given)), levels.length - 1) : null;
}

function predict({ link, base, parents }, values) {
  const score = [...base];
  for (const { name, centre, slopes } of parents) {
    const value = values.get(name);
    for (let row = 0; row < centre.length; row += 1) {
      for (let column = 0; column < score.length; column += 1)
        score[column] += (value[row] - centre[row]) * slopes[row][column];
    }
  }
  if (link === "linear") return score;
  const odds = [0, ...score].map((logOdds) => Math.exp(logOdds - Math.max(0, ...score)));
  const raw = link === "logistic" ? odds.map((one) => one / sum(odds)) : shares(score);
  const risks = raw.map((risk) => Math.max(risk, SMALLEST_RISK));
  return risks.slice(1).map((risk) => risk / sum(risks));
}

/** The names of the variables that lead to one for which `holds` is true. */
function upstreamOf(variables, holds) {
  const found = new Set();
  for (const variable of variables.toReversed()) {
    if (holds(variable) || found.has(variable.name)) for (const { name } of variable.parents) found.add(name);
  }
  return found;
}

/** Each variable's own part in a profile { values, changes }. */
export function abduce(variables, { values = {}, changes = {} }) {
  const given = new Map(variables.map((variable) => [variable.name, encode(variable, values[variable.name])]));
  const seenLater = upstreamOf(variables, ({ name }) => given.get(name));
  const filled = new Map();
  const source = (variable) => {
    const { name } = variable;
    const expected = predict(variable, filled);
    const was = given.get(name) ?? expected;
    filled.set(name, was);
    const blurred = seenLater.has(name) && isUncertain(variable, was);
    return [name, { was, expected, blurred, setting: encode(variable, changes[name]) }];
  };
  return new Map(variables.map(source));
}

function valueUnder(variable, { was, expected, setting }, values) {
  if (setting) return setting;
  const now = predict(variable, values);
  if (variable.link === "linear") return [was[0] + (now[0] - expected[0])];
  const [before, after] = [shares(expected), shares(now)];
  const leaving = shares(was).map((share, level) => share * Math.max(1 - after[level] / before[level], 0));
  const gained = after.map((share, level) => Math.max(share - before[level], 0));
  const arriving = (level) => (sum(leaving) * gained[level]) / (sum(gained) + 1e-300);
  return was.map((share, index) => clamp(share + (arriving(index + 1) - leaving[index + 1])));
}

/** Each variable's expected value, by name. */
export function evaluate({ variables, most_worlds: mostWorlds }, sources) {
  const forks = upstreamOf(variables, ({ link }) => link !== "linear");
  let worlds = [{ chance: 1, values: new Map() }];
  for (const variable of variables) {
    const { name, base } = variable;
    for (const { values } of worlds) values.set(name, valueUnder(variable, sources.get(name), values));
    if (!forks.has(name) || sources.get(name).blurred || worlds.length * (base.length + 1) > mostWorlds) continue;
    worlds = worlds.flatMap((world) => {
      if (!isUncertain(variable, world.values.get(name))) return [world];
      const atLevel = (level) => new Map(world.values).set(name, oneHot(level, base.length));
      return shares(world.values.get(name)).map((share, level) => ({
        chance: world.chance * share,
        values: atLevel(level),
      }));
    });
  }
  if (worlds.length === 1) return worlds[0].values;
  const mean = (name) => (first, at) =>
    first + sum(worlds.map(({ chance, values }) => chance * (values.get(name)[at] - first)));
  return new Map([...worlds[0].values].map(([name, value]) => [name, value.map(mean(name))]));
}

/** The model, cut down to the outcome and its causes. */
export function towardsOutcome(model) {
  const causes = upstreamOf(model.variables, ({ name }) => name === model.outcome);
  return { ...model, variables: model.variables.filter(({ name }) => causes.has(name) || name === model.outcome) };
}

/** Each variable's share of the difference in outcome between two profiles' sources. */
export function splitDifference(whole, one, other) {
  const model = towardsOutcome(whole);
  const names = model.variables.map(({ name }) => name);
  const ends = [evaluate(model, one), evaluate(model, other)];
  const [start, end] = [one, other].map((sources, side) => {
    const held = (name) => (one.get(name).setting || other.get(name).setting) && ends[side].get(name);
    return new Map(names.map((name) => [name, { ...sources.get(name), setting: held(name) }]));
  });
  const own = ({ setting, was, expected }) => String(setting ?? [was, expected]);
  const differing = names.filter((name) => own(start.get(name)) !== own(end.get(name)));
  const parts = new Map(names.map((name) => [name, 0]));
  for (const order of [differing, differing.toReversed()]) {
    const sources = new Map(start);
    let [last] = ends[0].get(model.outcome);
    for (const name of order) {
      sources.set(name, end.get(name));
      const [now] = (name === order.at(-1) ? ends[1] : evaluate(model, sources)).get(model.outcome);
      parts.set(name, parts.get(name) + (now - last) / 2);
      last = now;
    }
  }
  return parts;
}

/** Values as one row of standardised columns. valueFor(variable) gives each. */
export function standardise(variables, valueFor) {
  const row = [];
  for (const variable of variables) {
    const { columns, mean, scale } = variable;
    for (const [at, number] of valueFor(variable).entries())
      row[columns[at]] = clamp((number - mean[at]) / scale[at], -1e6, 1e6);
  }
  return row;
}

/** The share of the data that is less typical than these values. */
export function realism({ variables, realism: { means, factors, offsets, quantiles } }, values) {
  const plain = ({ name, kind, base }) =>
    kind === "number" ? values.get(name) : oneHot(likeliest(values.get(name)), base.length);
  const row = standardise(variables, plain);
  const logs = means.map((mean, component) => {
    let distance = 0;
    for (let column = 0; column < row.length; column += 1) {
      let whitened = 0;
      for (let at = 0; at <= column; at += 1) whitened += (row[at] - mean[at]) * factors[component][at][column];
      distance += whitened ** 2;
    }
    return offsets[component] - distance / 2;
  });
  const top = Math.max(...logs);
  const density = top + Math.log(sum(logs.map((log) => Math.exp(log - top)))) + 1e-9;
  const below = quantiles.findLastIndex((quantile) => quantile <= density);
  if (below < 0 || below === quantiles.length - 1) return below < 0 ? 0 : 1;
  return (below + (density - quantiles[below]) / (quantiles[below + 1] - quantiles[below])) / (quantiles.length - 1);
}
