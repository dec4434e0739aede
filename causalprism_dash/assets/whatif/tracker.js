// Saved states of the two profiles, and the outcome across them.
import { Button, Card, h, memo, useLocal, useMemo, useSize } from "../kit/index.js";
import { answer, SIDES, writtenOutcome } from "./profiles.js";

const MOST_STATES = 20;
const [HEIGHT, TOP, BOTTOM, LEFT] = [104, 10, 22, 48];
const SHAPES = { A: "M-4 0a4 4 0 108 0 4 4 0 10-8 0", B: "M0-5L5 0 0 5-5 0z" };

export const Tracker = memo(({ model, handle, settled, put }) => {
  const [states, setStates] = useLocal(`tracker ${handle}`, []);
  const current = states.findIndex((state) => JSON.stringify(state) === JSON.stringify(settled));
  const keep = () => setStates([...states, settled].slice(-MOST_STATES));
  const actions = [
    states.length > 0 &&
      h(Button, {
        key: "clear",
        small: true,
        quiet: true,
        icon: "remove",
        label: "Forget the saved states",
        onClick: () => setStates([]),
      }),
    h(Button, { key: "save", small: true, disabled: current >= 0, onClick: keep }, "Save state"),
  ];
  const hint = h("p.cp-hint", "Save a state to see the outcome across your tries, and to come back to any of them.");
  return h(Card, { title: "Tracker", actions }, states.length ? h(Chart, { model, states, current, put }) : hint);
});

function Chart({ model, states, current, put }) {
  const [frame, { width }] = useSize();
  const outcomes = useMemo(
    () => states.map((state) => SIDES.map((side) => state[side] && answer(model, state[side]).outcome)),
    [states],
  );
  const known = outcomes.flat().filter((outcome) => outcome !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const pitch = Math.max(0, width - LEFT) / Math.max(states.length, 4);
  const x = (index) => LEFT + (index + 0.5) * pitch;
  const y = (outcome) => TOP + (high > low ? (high - outcome) / (high - low) : 0.5) * (HEIGHT - TOP - BOTTOM);
  const state = (pair, index) => {
    const told = SIDES.flatMap((side, at) => (pair[at] === null ? [] : `${side} ${writtenOutcome(model, pair[at])}`));
    const words = `Go back to state ${index + 1}: ${told.join(", ")}`;
    const props = { key: index, type: "button", "aria-label": words, title: words, "aria-pressed": index === current };
    return h(
      "button",
      { ...props, style: { left: LEFT + index * pitch, width: pitch }, onClick: () => put(states[index]) },
      index + 1,
    );
  };
  const series = (side, at) => {
    const points = outcomes.flatMap((pair, index) => (pair[at] === null ? [] : [[x(index), y(pair[at])]]));
    const marks = points.map((point, key) => h("path", { key, d: SHAPES[side], transform: `translate(${point})` }));
    return h(`g.cp-side-${side}`, { key: side }, h("polyline", { points: points.join(" ") }), marks);
  };
  const tick = (outcome, key) =>
    h(
      "g",
      { key },
      h("line", { x1: LEFT, x2: width, y1: y(outcome), y2: y(outcome) }),
      h("text", { x: LEFT - 6, y: y(outcome) }, writtenOutcome(model, outcome)),
    );
  const chart = h(
    "svg",
    { width: "100%", height: HEIGHT, "aria-hidden": true },
    [...new Set([low, high])].map(tick),
    SIDES.map(series),
  );
  return h("div.cp-tracker", { ref: frame }, outcomes.map(state), chart);
}
