// Numbers as people read them. numbers.py writes them in the same way on the server.
const MISSING = "–";
const formats = new Map();

function fixed(value, decimals) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals, roundingMode: "halfEven" };
  if (!formats.has(decimals)) formats.set(decimals, new Intl.NumberFormat("en-US", digits));
  return formats.get(decimals).format(value).replace("-", "−");
}

/** A score with a set number of decimals, and no sign if it rounds to zero. */
export const score = (value, decimals) =>
  Number.isFinite(value) ? fixed(Number(value.toFixed(decimals)) || 0, decimals) : MISSING;

/** About `digits` significant digits, with thousands separators and a true minus sign. */
export function number(value, digits = 3) {
  if (!Number.isFinite(value)) return MISSING;
  if (value === 0) return "0";
  const decimals = Math.max(0, digits - 1 - Math.floor(Math.log10(Math.abs(value))));
  return decimals > 8 ? value.toExponential(digits - 1).replaceAll("-", "−") : fixed(value, decimals);
}

export const signed = (value, digits = 3) => (value > 0 && value < Infinity ? "+" : "") + number(value, digits);

export const range = (low, high) => `${number(low)} to ${number(high)}`;

/** A share as a percentage, with a decimal below 10%. */
export function percent(share) {
  if (!Number.isFinite(share)) return MISSING;
  return `${fixed(100 * share, share !== 0 && Math.abs(share) < 0.1 ? 1 : 0)}%`;
}

/** An effect with its sign. On a yes/no outcome it is in percentage points. */
export function effect(value, yesNo) {
  if (!yesNo || !Number.isFinite(value)) return signed(value);
  return `${value >= 0 ? "+" : ""}${fixed(100 * value, Math.abs(value) < 0.01 ? 2 : 1)} pts`;
}

/** A whole number, with a noun in the right number if one is given: count(2, "row") is "2 rows". */
export function count(value, noun = "") {
  if (!Number.isFinite(value)) return MISSING;
  return fixed(value, 0) + (noun && ` ${noun}${value === 1 ? "" : "s"}`);
}

export function bytes(size) {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log10(size || 1) / 3)));
  return `${fixed(size / 1000 ** power, power > 1 && size % 1000 ** power ? 1 : 0)} ${["kB", "MB", "GB"][power - 1]}`;
}

/** Like `number`, but a whole number has no decimals. */
export const short = (value) => (Number.isInteger(value) ? count(value) : number(value));
