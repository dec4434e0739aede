// Form controls. Each calls onChange with the value itself. Outside a Field, give each a `label`.
import { useAction } from "./hooks.js";
import { Help, Icon, Notice } from "./pieces.js";
import { Progress } from "./jobs.js";
import { createContext, h, useContext, useId, useRef, useState } from "./react.js";
import { upload } from "./server.js";

const FieldLabel = createContext(undefined);
const MOST_CHIPS_WITHOUT_SEARCH = 40;

function useNaming(label) {
  const id = useContext(FieldLabel);
  return label ? { "aria-label": label } : { "aria-labelledby": id };
}

// An option is a value, or { value, label, disabled }.
const asOptions = (options) =>
  options.map((option) => (option?.constructor === Object ? option : { value: option, label: String(option) }));

/** With an `icon` and no children, `label` names the button. */
export function Button({ primary, quiet, small, danger, icon, label, className, children, ...rest }) {
  const looks = Object.entries({ primary, quiet, small, danger, square: !children }).filter(([, on]) => on);
  const classes = [...looks.map(([look]) => `cp-${look}`), className].join(" ");
  const props = { type: "button", className: classes, "aria-label": label, title: label, ...rest };
  return h("button.cp-button", props, icon && h(Icon, { name: icon }), children);
}

/** A label, with help on a term and a hint, for the control inside it. */
export function Field({ label, term, hint, className, children }) {
  const id = useId();
  const name = h("span.cp-label", h("span", { id }, label), term && h(Help, { term }));
  const control = h(FieldLabel.Provider, { value: id }, children);
  return h("div.cp-field", { className }, name, control, hint && h("span.cp-hint", hint));
}

/** Values keep their type. With a `placeholder`, choosing it gives null. */
export function Select({ value, options, onChange, placeholder, label, ...rest }) {
  const all = asOptions(options);
  const chosen = all.find((option) => option.value === value);
  const choose = ({ target }) => onChange(all.find((option) => String(option.value) === target.value)?.value ?? null);
  return h(
    "select.cp-input",
    { value: chosen ? String(value) : "", onChange: choose, ...useNaming(label), ...rest },
    (placeholder || !chosen) && h("option", { value: "", disabled: !placeholder }, placeholder),
    all.map((option, key) =>
      h("option", { key, value: String(option.value), disabled: option.disabled }, option.label),
    ),
  );
}

export function TextInput({ value, onChange, label, multiline, ...rest }) {
  const props = { value: value ?? "", onChange: ({ target }) => onChange(target.value), spellCheck: false };
  return h(multiline ? "textarea.cp-input" : "input.cp-input", { ...props, ...useNaming(label), ...rest });
}

/** Gives null while it is empty. */
export function NumberInput({ value, onChange, label, step = "any", ...rest }) {
  const change = ({ target }) => onChange(Number.isFinite(target.valueAsNumber) ? target.valueAsNumber : null);
  return h("input.cp-input", {
    type: "number",
    step,
    value: value ?? "",
    onChange: change,
    ...useNaming(label),
    ...rest,
  });
}

export function Checkbox({ value, onChange, label, ...rest }) {
  const box = { type: "checkbox", checked: Boolean(value), onChange: ({ target }) => onChange(target.checked) };
  return h("label.cp-check", h("input", { ...box, ...rest }), label);
}

/** One of a few options, all in sight. */
export function Segmented({ value, options, onChange, label }) {
  const name = useId();
  const choice = (option, key) => {
    const radio = { type: "radio", name, checked: option.value === value, disabled: option.disabled };
    return h("label", { key }, h("input", { ...radio, onChange: () => onChange(option.value) }), option.label);
  };
  return h("div.cp-segmented", { role: "radiogroup", ...useNaming(label) }, asOptions(options).map(choice));
}

/** Any number of options. `value` is a list. A long list gets a search box. */
export function Chips({ value, options, onChange, label }) {
  const [search, setSearch] = useState("");
  const shown = asOptions(options).filter((option) =>
    String(option.label).toLowerCase().includes(search.toLowerCase()),
  );
  const chip = (option) => {
    const checked = value.includes(option.value);
    const toggle = () => onChange(checked ? value.filter((other) => other !== option.value) : [...value, option.value]);
    const box = h("input", { type: "checkbox", checked, disabled: option.disabled, onChange: toggle });
    return h("label.cp-chip", { key: option.value, title: option.title ?? option.label }, box, h("span", option.label));
  };
  return h(
    "div.cp-chips",
    { role: "group", ...useNaming(label) },
    options.length > MOST_CHIPS_WITHOUT_SEARCH &&
      h(TextInput, { type: "search", value: search, onChange: setSearch, label: "Search", placeholder: "Search" }),
    shown.map(chip),
  );
}

/** Streams a chosen or dropped file to the store, with progress, and calls onUploaded(handle, file). */
export function FileDrop({ label = "Choose a file", hint, accept, onUploaded }) {
  const [share, setShare] = useState(0);
  const [over, setOver] = useState(false);
  const stop = useRef();
  const sending = useAction(async (file) => {
    stop.current = new AbortController();
    setShare(0);
    await onUploaded(await upload(file, setShare, stop.current.signal), file);
  });
  const onChange = ({ target }) => {
    if (target.files.length) sending.run(target.files[0]);
    target.value = "";
    setOver(false);
  };
  if (sending.busy) {
    return h("div.cp-drop", h(Progress, { share, message: "Uploading", onCancel: () => stop.current.abort() }));
  }
  // The input covers the whole area, so the browser itself handles a drop.
  const dragging = { onDragEnter: () => setOver(true), onDragLeave: () => setOver(false) };
  const input = h("input", { type: "file", accept, onChange, "aria-label": label, ...dragging });
  const text = [h(Icon, { name: "upload" }), h("strong", label), hint && h("span.cp-hint", hint)];
  return h(
    "div.cp-stack",
    h("div.cp-drop", { className: over && "cp-over" }, input, ...text),
    h(Notice, null, sending.error),
  );
}
