// An effect and its causes over time. A click on an event explains it.
import { Await, Button, Card, Empty, h, Plot, Select, useCall, useState } from "../kit/index.js";

export function Timeline({ causes, effect }) {
  const [step, setStep] = useState(null);
  const drawn = useCall("temporal_causes.timeline", { causes, effect, step });
  const onClick = ({ points: [point] }) =>
    point.data.meta === "effect" && Number.isInteger(point.customdata) && setStep(point.customdata);
  const plot = ({ figure, lanes }) =>
    h(
      "div.cp-temporal-lanes",
      { style: { minHeight: 150 + 24 * lanes } },
      h(Plot, { figure, label: `${effect} and its causes over time`, onClick }),
    );
  const actions = drawn.value && h(Moves, { ...drawn.value, setStep });
  return h(
    "div.cp-temporal-pair",
    h(
      Card,
      { title: "Timeline", subtitle: "Click an event to explain it", actions },
      h(Await, { result: drawn }, plot),
    ),
    h(
      Card,
      { title: "Why it happened", term: "explanation", className: "cp-temporal-why" },
      h(Await, { result: drawn }, ({ explanation }) => h(Explanation, explanation)),
    ),
  );
}

function Moves({ series, allSeries, previous, next, setStep }) {
  const onChange = (chosen) => setStep(allSeries.find(({ value }) => value === chosen).step);
  const move = (target, icon, label) =>
    h(Button, { icon, label, disabled: target == null, onClick: () => setStep(target) });
  return h(
    "div.cp-row",
    allSeries.length > 1 && h(Select, { label: "Series", value: series, options: allSeries, onChange }),
    move(previous, "left", "Previous event"),
    move(next, "right", "Next event"),
  );
}

function Explanation({ title, reasons, problem }) {
  if (problem) return h(Empty, { title: "Nothing to explain here", text: problem });
  const largest = Math.max(...reasons.map(({ score }) => Math.abs(score)));
  const item = (reason, key) =>
    h(
      "li",
      { key },
      h("strong.cp-clip", { title: reason.Cause }, reason.Cause),
      h(
        "span.cp-reason-track",
        h("span", {
          className: reason.score > 0 ? "cp-lag-raises" : "cp-lag-lowers",
          style: { width: `${(100 * Math.abs(reason.score)) / largest}%` },
        }),
      ),
      h("span.cp-reason-score", reason.Score),
      h("span.cp-hint", `${reason.When}: ${reason.Remark}`),
    );
  return h(
    "div.cp-stack",
    h("p", { role: "status" }, title),
    reasons.length
      ? h("ol.cp-reasons", reasons.map(item))
      : h(Empty, {
          title: "No known cause came before it",
          text: "It may be chance, or something that was not recorded.",
        }),
  );
}
