// Dialogs and menus. Both use the browser's top layer, so no host's overflow or z-index can hide them.
import { Button } from "./controls.js";
import { Icon } from "./pieces.js";
import { placeBy } from "./placing.js";
import { h, useEffect, useId, useLayoutEffect, useRef, useState } from "./react.js";

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, footer, width, children }) {
  const [dialog, id] = [useRef(), useId()];
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    element.querySelector(".cp-card-body :is(input, select, textarea)")?.focus();
    return () => element.close();
  }, []);
  const onCancel = (event) => {
    if (event.target !== dialog.current) return;
    event.preventDefault();
    onClose();
  };
  const close = h(Button, { quiet: true, icon: "close", label: "Close", onClick: onClose });
  return h(
    "dialog.cp-dialog",
    { ref: dialog, "aria-labelledby": id, onCancel, style: { width } },
    h("div.cp-card-head", h("h2", { id }, title), h("div.cp-actions", close)),
    h("div.cp-card-body", null, children),
    footer && h("div.cp-dialog-foot", null, footer),
  );
}

/** A button that opens items: [{ label, onSelect, icon, disabled }]. With `iconOnly`, the label is not shown. */
export function Menu({ label, icon, iconOnly, items, ...rest }) {
  const [open, setOpen] = useState(false);
  const [anchor, menu] = [useRef(), useRef()];
  const button = () => anchor.current.firstChild;
  const enabled = () => [...menu.current.querySelectorAll("button:enabled")];
  useLayoutEffect(() => {
    button().popoverTargetElement = menu.current;
    menu.current.addEventListener("toggle", (event) => setOpen(event.newState === "open"));
  }, []);
  useEffect(() => {
    if (!open) return;
    placeBy(button(), menu.current);
    enabled()[0]?.focus();
  }, [open]);
  const onKeyDown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const buttons = enabled();
    buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length).focus();
  };
  const item = ({ label: text, onSelect, icon: name, disabled }, key) => {
    const onClick = () => {
      menu.current.hidePopover();
      onSelect();
    };
    return h("button", { key, type: "button", role: "menuitem", disabled, onClick }, name && h(Icon, { name }), text);
  };
  const opener = { icon, "aria-haspopup": "menu", "aria-expanded": open, ...rest };
  return h(
    "span.cp-menu",
    { ref: anchor, onClick: (event) => event.stopPropagation() },
    iconOnly ? h(Button, { ...opener, label }) : h(Button, opener, label, h(Icon, { name: "down" })),
    h(
      "div",
      { ref: menu, popover: "auto", role: "menu", "aria-label": label, onKeyDown },
      open && items.filter(Boolean).map(item),
    ),
  );
}
