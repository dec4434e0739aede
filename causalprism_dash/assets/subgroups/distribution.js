// A covariate's distribution, above its column in the ranking and behind the editor's slider.
import { format, h } from "../kit/index.js";
import { tickText } from "./axis.js";

/** More levels than this are named only once the column is expanded. */
export const NAMED_LEVELS = 4;

export const dateText = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 10);

/** Bars of equal width. isOn(place) says which are marked. */
export function Bars({ column, isOn = () => true }) {
  const most = Math.max(...column.shares);
  const bar = (share, key) => {
    const title = column.levels && `${column.levels[key]}: ${format.percent(share)}`;
    const style = { height: `${(100 * share) / most}%` };
    return h("span", { key, title }, h("i", { style, className: isOn(key) ? "cp-on" : undefined }));
  };
  return h("div.cp-bars", column.shares.map(bar), column.more && column.levels && h("span"));
}

/** The ends of a range, or the names of the levels, in line with the marks below. */
export function Scale({ column, expanded }) {
  if (!expanded && column.levels?.length > NAMED_LEVELS) {
    return h("div.cp-scale", `${column.more ? "Over " : ""}${column.levels.length} values`);
  }
  const ends = () => [column.low, column.high].map(column.date ? (end) => dateText(end).slice(0, 7) : tickText);
  const labels = column.levels ? [...column.levels, ...(column.more ? ["…"] : [])] : ends();
  const label = (text, key) => h("span.cp-clip", { key, title: text }, text);
  return h("div.cp-scale", { className: column.levels ? "cp-levels" : undefined }, labels.map(label));
}
