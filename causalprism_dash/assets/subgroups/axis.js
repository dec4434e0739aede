// Scales and axes for the small charts.
import { h } from "../kit/index.js";
import { clamp, powerOfTen } from "../kit/maths.js";

/** The least and the most of the finite values. */
export function extent(values) {
  const known = values.filter(Number.isFinite);
  return known.length ? [Math.min(...known), Math.max(...known)] : [0, 1];
}

/** A linear map from [low, high] to [start, end], which holds values within the ends. */
export function scale([low, high], [start, end]) {
  const place = (value) => start + (end - start) * (high > low ? clamp((value - low) / (high - low), 0, 1) : 0.5);
  return Object.assign(place, { low, high, start, end });
}

export const padded = ([low, high], share = 0.06) => [low - share * (high - low), high + share * (high - low)];

function ticks({ low, high, start, end }, spacing) {
  const rough = (high - low) / Math.max(2, Math.abs(end - start) / spacing);
  if (!(rough > 0)) return [low];
  const power = powerOfTen(rough);
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.85) * power;
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, place) => Number(((first + place) * step).toPrecision(12)));
}

const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const PLAIN = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 4, useGrouping: false });

export const tickText = (value) => (Math.abs(value) < 1e4 ? PLAIN : COMPACT).format(value || 0).replace("-", "−");

/** A horizontal axis at height `y`, with a title below it. */
export function XAxis({ x, y, title, text = tickText }) {
  const tick = (value) =>
    h("g", { key: value }, h("path", { d: `M${x(value)} ${y}v3` }), h("text", { x: x(value), y: y + 14 }, text(value)));
  const name = title && h("text", { x: (x.start + x.end) / 2, y: y + 28 }, title);
  return h("g.cp-axis", h("path", { d: `M${x.start} ${y}H${x.end}` }), ticks(x, 52).map(tick), name);
}

/** Labels on the left of the range of `x`, and grid lines across it. */
export function YAxis({ x, y, text = tickText }) {
  const tick = (value) => {
    const label = h("text", { x: x.start - 5, y: y(value) + 4 }, text(value));
    return h("g", { key: value }, h("path", { d: `M${x.start} ${y(value)}H${x.end}` }), label);
  };
  return h("g.cp-axis.cp-upright", ticks(y, 40).map(tick));
}

/** Swatches with their meanings: [{ label, colour, hollow }]. */
export function Legend({ items }) {
  const item = ({ label, colour, hollow }, key) => {
    const swatch = h("i", { style: { borderColor: colour, background: hollow ? "none" : colour } });
    return h("span", { key, title: label }, swatch, h("span.cp-clip", label));
  };
  return h("div.cp-key", items.filter(Boolean).map(item));
}
