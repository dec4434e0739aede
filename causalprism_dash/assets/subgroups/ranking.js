// Scoring, filtering and sorting. All of it runs in the browser.
import { format } from "../kit/index.js";
import { extent } from "./axis.js";
import { sentence } from "./words.js";

export const SCORE = "score";
const FIRST_WEIGHT = 50;
export const NO_FILTERS = { search: "", onlyDiffering: false, limits: {} };
export const FIRST_ARRANGEMENT = {
  ...NO_FILTERS,
  wholeFront: false,
  sort: null,
  weights: {},
  inverted: {},
  hidden: {},
  folded: [],
  expanded: [],
};
const COLOURS = 6;

/** The metrics, with the user's settings, their range in these rows, and how to write and scale a value. */
export function describeMetrics(metrics, rows, arrangement) {
  return metrics.map((metric, place) => {
    const { key } = metric;
    const [low, high] = extent(rows.map((row) => row.values[key]));
    const inverted = arrangement.inverted[key] ?? Boolean(metric.inverted);
    const style = metric.format;
    const merit = (value) => (high > low ? (inverted ? high - value : value - low) / (high - low) : 1);
    return {
      ...metric,
      low,
      high,
      inverted,
      flipped: inverted !== Boolean(metric.inverted),
      hidden: arrangement.hidden[key] ?? metric.hidden,
      colour: `var(--cp-series-${(place % COLOURS) + 1})`,
      factor: style === "percent" || style === "points" ? 100 : 1,
      unit: { percent: "%", points: "pts" }[style],
      text: style === "points" ? (value) => format.effect(value, true) : (format[style] ?? format.number),
      merit: (value) => (Number.isFinite(value) ? merit(value) : 0),
    };
  });
}

/** The metrics in the score, each with its share of the whole weight. */
export function scoreParts(metrics, weights) {
  const parts = metrics.filter((metric) => metric.key in weights);
  const total = parts.reduce((sum, metric) => sum + weights[metric.key], 0);
  return parts.map((metric) => ({ ...metric, weight: weights[metric.key], share: weights[metric.key] / total || 0 }));
}

export const scoreOf = (row, parts) =>
  parts.reduce((sum, part) => sum + part.share * part.merit(row.values[part.key]), 0);

export function filtered(rows, metrics, { search, onlyDiffering, limits }) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const limited = metrics.filter(({ key }) => limits[key]);
  const within = (row, { key, factor }) => {
    const [value, { least, most }] = [(row.values[key] ?? NaN) * factor, limits[key]];
    return (least == null || value >= least) && (most == null || value <= most);
  };
  const mentions = (row, word) => `${row.name} ${row.rule} ${sentence(row)}`.toLowerCase().includes(word);
  return rows.filter(
    (row) =>
      (row.differs || !onlyDiffering) &&
      limited.every((metric) => within(row, metric)) &&
      words.every((word) => mentions(row, word)),
  );
}

/** Best first by the sort's metric or the score, unless reversed. Rows with no value come last. */
export function sorted(rows, metrics, parts, sort) {
  const metric = metrics.find(({ key }) => key === sort?.key);
  if (!metric && !(sort?.key === SCORE && parts.length)) return rows;
  const sign = Boolean(metric?.inverted) === Boolean(sort.reversed) ? 1 : -1;
  const keyed = rows.map((row) => [sign * (metric ? (row.values[metric.key] ?? NaN) : scoreOf(row, parts)), row]);
  const known = keyed.filter(([value]) => !Number.isNaN(value)).sort(([a], [b]) => b - a);
  return [...known, ...keyed.filter(([value]) => Number.isNaN(value))].map(([, row]) => row);
}

/** The changes to an arrangement that the controls make. */
export function arranger(setArrangement) {
  const update = (change) =>
    setArrangement((old) => ({ ...old, ...(change instanceof Function ? change(old) : change) }));
  const setIn = (name, key, value) => update((old) => ({ [name]: { ...old[name], [key]: value } }));
  const byScore = { key: SCORE };
  return {
    update,
    setIn,
    toggleIn: (name, item) =>
      update((old) => ({
        [name]: old[name].includes(item) ? old[name].filter((o) => o !== item) : [...old[name], item],
      })),
    cycleSort: (key) =>
      update(({ sort }) => ({ sort: sort?.key !== key ? { key } : sort.reversed ? null : { key, reversed: true } })),
    weigh: (key, weight) => update((old) => ({ weights: { ...old.weights, [key]: weight }, sort: byScore })),
    combine: (...keys) =>
      update((old) => {
        const added = keys.filter((key) => key !== SCORE).map((key) => [key, FIRST_WEIGHT]);
        return { weights: { ...Object.fromEntries(added), ...old.weights }, sort: byScore };
      }),
    separate: (key) =>
      update((old) => ({
        weights: Object.fromEntries(Object.entries(old.weights).filter(([other]) => other !== key)),
      })),
  };
}
