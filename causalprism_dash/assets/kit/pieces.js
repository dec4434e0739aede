// What views show: cards, help, tables, and the empty, loading and error states.
import { ICONS } from "./icons.js";
import { placeBy } from "./placing.js";
import { h, useEffect, useId, useRef, useState } from "./react.js";
import { call } from "./server.js";

/** An icon by its name in icons.js. It is decoration: label the control that holds it. */
export function Icon({ name }) {
  return h("svg.cp-icon", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: ICONS[name] }));
}

let glossary;

/** A question mark that explains a term of assets/terms on hover or focus. `text` gives the words directly. */
export function Help({ term, text }) {
  const [words, setWords] = useState(text);
  const [open, setOpen] = useState(false);
  const [id, button, tip] = [useId(), useRef(), useRef()];
  useEffect(() => {
    if (text) return setWords(text);
    glossary ??= call("kit.terms");
    glossary.then(
      (terms) => {
        if (!terms[term]) console.error(`The glossary has no term "${term}".`);
        setWords(terms[term]);
      },
      () => {
        glossary = undefined;
      },
    );
  }, [term, text]);
  useEffect(() => {
    if (!open) return;
    tip.current.showPopover();
    placeBy(button.current, tip.current);
  }, [open, words]);
  const [show, hide] = [() => setOpen(true), () => setOpen(false)];
  const onClick = (event) => {
    event.preventDefault();
    event.stopPropagation();
    show();
  };
  const events = { onClick, onFocus: show, onBlur: hide, onKeyDown: ({ key }) => key === "Escape" && hide() };
  return h(
    "span.cp-help",
    { onMouseEnter: show, onMouseLeave: hide },
    h("button", { ref: button, type: "button", "aria-label": `About ${term}`, "aria-describedby": id, ...events }),
    open && h("span.cp-tip", { ref: tip, id, role: "tooltip", popover: "manual" }, words),
  );
}

/** A titled panel. `flush` drops the padding, for a table that runs from edge to edge. */
export function Card({ title, term, subtitle, actions, flush, className, children, ...rest }) {
  const head = h(
    "div.cp-card-head",
    h("h2", title),
    term && h(Help, { term }),
    subtitle && h("span.cp-subtitle", subtitle),
    actions && h("div.cp-actions", actions),
  );
  const body = h("div.cp-card-body", { className: flush && "cp-flush" }, children);
  return h("section.cp-card", { className, ...rest }, title && head, body);
}

/** What a place shows before there is anything in it. Its children are the way forward. */
export function Empty({ title, text, children }) {
  return h("div.cp-empty", h("strong", title), text && h("p", text), children);
}

export function Loading({ text = "Loading" }) {
  return h("div.cp-loading", { role: "status" }, h("span.cp-spinner"), text);
}

/** A message in place, or nothing without one. `tone` is "error", "warning", "info" or "good". */
export function Notice({ tone = "error", action, children }) {
  if (!children) return null;
  const role = tone === "error" ? "alert" : "status";
  return h(`div.cp-notice.cp-${tone}`, { role }, h("div", null, children), action);
}

/** A result's notes, folded away. */
export function Notes({ notes, title = "Notes" }) {
  if (!notes?.length) return null;
  const items = notes.map((note, place) => h("li", { key: place }, note));
  return h("details.cp-notes", h("summary", `${title} (${notes.length})`), h("ul", items));
}

/** `tone` is "good", "bad", "warning", "info" or nothing. */
export function Badge({ tone, children, ...rest }) {
  return h("span.cp-badge", { className: tone && `cp-${tone}`, ...rest }, children);
}

/** A headline number. Put several in a "div.cp-stats". */
export function Stat({ label, value, hint, term }) {
  const name = h("span.cp-label", label, term && h(Help, { term }));
  return h("div.cp-stat", name, h("strong", value), hint && h("span.cp-hint", hint));
}

/** Show a useCall result: its error, a spinner, or children(value), dimmed while a newer value loads. */
export function Await({ result, text, children }) {
  if (result.error) return h(Notice, null, result.error);
  if (result.value === undefined) return result.loading ? h(Loading, { text }) : null;
  return h("div.cp-await", { "aria-busy": result.loading }, children(result.value));
}

/** A plain table. columns: [{ key, label, term, numeric, render(row) }]. With onPick(row), rows can be chosen. */
export function Table({ columns, rows, label, onPick, isPicked, maxHeight }) {
  const align = (column) => (column.numeric ? "cp-number" : undefined);
  const head = columns.map((column, key) =>
    h(
      "th",
      { key, scope: "col", className: align(column) },
      column.label,
      column.term && h(Help, { term: column.term }),
    ),
  );
  const picking = (row) => ({
    tabIndex: 0,
    "aria-selected": Boolean(isPicked?.(row)),
    onClick: () => onPick(row),
    onKeyDown: (event) => event.key === "Enter" && event.target === event.currentTarget && onPick(row),
  });
  const cell = (row) => (column, key) =>
    h("td", { key, className: align(column) }, column.render ? column.render(row) : row[column.key]);
  const body = rows.map((row, key) => h("tr", { key, ...(onPick && picking(row)) }, columns.map(cell(row))));
  return h(
    "div.cp-scroll",
    { tabIndex: 0, role: "group", "aria-label": label, style: { maxHeight } },
    h("table.cp-table", h("thead", h("tr", head)), h("tbody", body)),
  );
}
