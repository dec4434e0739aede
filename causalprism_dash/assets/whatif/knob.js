// A dial for one number of one profile, with a box for an exact value.
import { h, useRef, useState } from "../kit/index.js";
import { clamp } from "../kit/maths.js";
import { rounded, stepOf, toStep } from "./profiles.js";

const SWEEP = 1.5 * Math.PI;
const RADIUS = 16;
const DEAD_CENTRE = 0.12;
const KEYS = {
  ArrowUp: 1,
  ArrowRight: 1,
  ArrowDown: -1,
  ArrowLeft: -1,
  PageUp: 10,
  PageDown: -10,
  End: 1e9,
  Home: -1e9,
};

const point = (share) => [RADIUS * Math.sin((share - 0.5) * SWEEP), -RADIUS * Math.cos((share - 0.5) * SWEEP)];
const TRACK = `M${point(0)}A${RADIUS} ${RADIUS} 0 1 1 ${point(1)}`;
const HANDLES = { A: "M-4.5 0a4.5 4.5 0 109 0 4.5 4.5 0 10-9 0", B: "M0-5.5L5.5 0 0 5.5-5.5 0z" };

/** onChange(value, dragging). The dial stops at the data's range, and the box takes any number. */
export function Knob({ variable, side, value, onChange }) {
  const { name, low, high } = variable;
  const step = stepOf(variable);
  const share = clamp((value - low) / (high - low));
  const held = useRef(null);
  const snap = (number) => clamp(toStep(number, step), low, high);

  const turn = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width - 0.5, 0.55 - (event.clientY - box.top) / box.height];
    if (Math.hypot(x, y) < DEAD_CENTRE) return;
    const pointed = clamp(Math.atan2(x, y) / SWEEP + 0.5);
    // Passing the gap at the bottom must not throw the value from one end to the other.
    if (held.current !== null && Math.abs(pointed - share) > 0.9) return;
    held.current = snap(low + pointed * (high - low));
    onChange(held.current, true);
  };
  const dial = {
    role: "slider",
    tabIndex: 0,
    viewBox: "-22 -22 44 40",
    "aria-label": `${name}, profile ${side}`,
    "aria-valuemin": low,
    "aria-valuemax": high,
    "aria-valuenow": rounded(variable, value),
    onPointerDown: (event) => {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      turn(event);
    },
    onPointerMove: (event) => event.currentTarget.hasPointerCapture(event.pointerId) && turn(event),
    onLostPointerCapture: () => {
      if (held.current !== null) onChange(held.current, false);
      held.current = null;
    },
    onKeyDown: (event) => {
      if (!KEYS[event.key]) return;
      event.preventDefault();
      onChange(snap(value + KEYS[event.key] * step), false);
    },
  };
  return h(
    "div.cp-knob",
    h(
      "svg",
      dial,
      h("path.cp-knob-track", { d: TRACK }),
      h("path.cp-knob-fill", { d: TRACK, pathLength: 1, strokeDasharray: `${share} 2` }),
      h("path.cp-knob-handle", { d: HANDLES[side], transform: `translate(${point(share)})` }),
      h("text", side),
    ),
    h(Box, { variable, side, value, onChange }),
  );
}

function Box({ variable, side, value, onChange }) {
  const [typed, setTyped] = useState(null);
  const outside = value < variable.low || value > variable.high;
  return h("input.cp-input", {
    type: "number",
    step: "any",
    className: outside && "cp-outside",
    title: outside ? "Outside the range of the data, where the model has not been checked" : undefined,
    "aria-label": `Value of ${variable.name}, profile ${side}`,
    value: typed?.value === value ? typed.text : rounded(variable, value),
    onFocus: ({ target }) => target.select(),
    onBlur: () => setTyped(null),
    onChange: ({ target }) => {
      const isNumber = Number.isFinite(target.valueAsNumber);
      setTyped({ text: target.value, value: isNumber ? target.valueAsNumber : value });
      if (isNumber) onChange(target.valueAsNumber, false);
    },
  });
}
