// What a row of the ranking draws in each kind of column.
import { Badge, format, h } from "../kit/index.js";
import { extent, scale, tickText } from "./axis.js";
import { scoreOf } from "./ranking.js";
import { RuleWords, sentence } from "./words.js";

const EFFECT_PLOT = 120;
const percent = (share) => `${100 * share}%`;

export function RuleCell({ row, rank, isCompared, children }) {
  const words = h("span.cp-rule-words", { className: row.name && "cp-named" }, h(RuleWords, { row }));
  const text = h("div", { title: sentence(row) }, row.name && h("strong.cp-clip", row.name), words);
  const why = "Written after a look at the estimates, so confirm it on new data.";
  const badge = row.exploratory && h(Badge, { tone: "warning", title: why }, "Exploratory");
  return h("div.cp-rule", h("span.cp-rank", { className: isCompared && "cp-compared" }, rank), text, badge, children);
}

/** One scale for all rows, on which a few very wide intervals do not squeeze the others. */
export function effectScale(rows, overall) {
  const outer = (key, share) => {
    const values = rows.map((row) => row.values[key]).filter(Number.isFinite);
    return values.sort((a, b) => a - b)[Math.round(share * (values.length - 1))];
  };
  const ends = [overall.low, overall.high, outer("low", 0.03), outer("high", 0.97)];
  const [low, high] = extent([...ends, ...rows.map((row) => row.values.effect)]);
  const isZeroNear = Math.max(low, -high) < (high - low) / 2;
  return scale(isZeroNear ? extent([0, low, high]) : [low, high], [5, EFFECT_PLOT - 5]);
}

export function intervalText({ low, high }, yesNo) {
  const unsigned = (value) =>
    Math.abs(value) < 1e4 ? format.effect(value, yesNo).replace(/ pts|\+/g, "") : tickText(value);
  // A plus sign matters only where the interval crosses zero.
  const end = (value) => (low < 0 && value > 0 ? "+" : "") + unsigned(value);
  return `${end(low)} to ${end(high)}`;
}

/** "good" or "bad" for a subgroup that differs from the other rows. */
export const toneOf = (row, result) =>
  row.differs && (row.values.effect > result.overall.effect === (result.better === "higher") ? "good" : "bad");

export function EffectCell({ row, result, x }) {
  const { effect, low, high } = row.values;
  if (effect == null) return h("span.cp-muted", "Too few rows for an estimate");
  const [tone, overall] = [toneOf(row, result), result.overall.effect];
  const upright = (value) => ({ x1: x(value), x2: x(value), y1: 0, y2: "100%" });
  const plot = h(
    "svg",
    { width: EFFECT_PLOT, "aria-hidden": true, className: tone ? `cp-${tone} cp-differs` : undefined },
    x.low <= 0 && x.high >= 0 && h("line.cp-zero", upright(0)),
    h("line.cp-overall", upright(overall)),
    h("line.cp-whisker", { x1: x(low), x2: x(high), y1: "50%", y2: "50%" }),
    h("circle", { cx: x(effect), cy: "50%", r: 4 }),
  );
  const numbers = h(
    "div",
    { title: `95% interval ${intervalText(row.values, result.yesNo)}` },
    h(
      "strong",
      Math.abs(effect) < 1e7 ? format.effect(effect, result.yesNo) : (effect > 0 ? "+" : "") + tickText(effect),
    ),
    h("span", intervalText(row.values, result.yesNo)),
  );
  const verdict = tone
    ? h(Badge, { tone, title: "Clearly differs from the other rows" }, effect > overall ? "Higher" : "Lower")
    : h("span.cp-hint", { title: "No clear difference from the other rows" }, "Unclear");
  return h("div.cp-effect", numbers, plot, verdict);
}

/** A bar from zero, in colour if the metric is in the score. One that the user has inverted grows from the right. */
export function MetricCell({ row, metric, isScored }) {
  const value = row.values[metric.key];
  const x = scale([Math.min(0, metric.low), Math.max(0, metric.high)], [0, 1]);
  const [from, to] = [x(0), x(value ?? 0)].sort((a, b) => a - b);
  const background = isScored ? metric.colour : "var(--cp-neutral)";
  const style = { [metric.flipped ? "right" : "left"]: percent(from), width: percent(to - from), background };
  const interval = row.intervals?.[metric.key];
  const range = interval && h("span.cp-hint.cp-clip", intervalText(interval, metric.format === "points"));
  const text = h(
    "span.cp-clip",
    { title: metric.text(value) },
    (Math.abs(value) < 1e6 ? metric.text : tickText)(value),
  );
  return h("div.cp-metric", text, range, h("span.cp-track", h("i", { style })));
}

export function ScoreCell({ row, parts }) {
  const piece = ({ key, label, colour, share, merit }) => {
    const size = share * merit(row.values[key]);
    return h("i", {
      key,
      title: `${label}: ${Math.round(100 * size)}`,
      style: { width: percent(size), background: colour },
    });
  };
  return h("div.cp-score", h("strong", Math.round(100 * scoreOf(row, parts))), h("span", parts.map(piece)));
}

export function ConditionCell({ row, column, folded }) {
  const parts = row.parts.filter((part) => part.column === column.name);
  if (!parts.length) return null;
  const label = sentence({ parts });
  const props = { role: "img", "aria-label": label, title: label };
  if (folded) return h("div.cp-condition.cp-folded", props, h("i.cp-on"));
  const missing = parts.every((part) => part.missing) && h("b");
  if (column.levels) {
    const covered = (place) => parts.every((part) => part.mark[place]);
    const circle = (level, place) =>
      h(
        "span",
        { key: place, title: `${level}: ${covered(place) ? "in" : "out"}` },
        h("i", { className: covered(place) ? "cp-on" : undefined }),
      );
    return h("div.cp-condition", props, column.levels.map(circle), column.more && h("span", "…"), missing);
  }
  const from = Math.max(...parts.map((part) => part.mark[0]));
  const to = Math.min(...parts.map((part) => part.mark[1]));
  const bar = to >= from && h("i", { style: { left: `min(${percent(from)}, 100% - 4px)`, width: percent(to - from) } });
  return h("div.cp-condition", props, h("span.cp-track", bar), missing);
}
