// The React that Dash has already loaded.
const { React } = window;

export const { createContext, Fragment, memo, useCallback, useContext, useEffect, useId } = React;
export const { useLayoutEffect, useMemo, useRef, useState } = React;

const isProps = (value) => value == null || (value.constructor === Object && !React.isValidElement(value));

/** React.createElement, with optional props and classes in the tag: h("p.cp-hint", "Text"). */
export function h(type, ...rest) {
  let props = isProps(rest[0]) ? rest.shift() : null;
  if (typeof type === "string" && type.includes(".")) {
    const [tag, ...classes] = type.split(".");
    props = { ...props, className: [...classes, props?.className].filter(Boolean).join(" ") };
    return React.createElement(tag, props, ...rest);
  }
  return React.createElement(type, props, ...rest);
}
