// The two charts that follow the slider with no request.
import { Card, Empty, format, h, Plot, useMemo } from "../kit/index.js";

const LONGEST_NAME = 26;
const ESCAPES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "%": "&#37;" };

/** A user's text as Plotly must get it to show it as text. */
const plain = (text) =>
  (text.length > LONGEST_NAME ? `${text.slice(0, LONGEST_NAME - 1)}…` : text).replace(
    /[&<>%]/g,
    (sign) => ESCAPES[sign],
  );

/** Each case's place across: its cost or, where all cost the same, its rank. */
function placed({ points, cost_varies, cost_name, yes_no }) {
  const order = [...points.benefit.keys()].sort((a, b) => points.benefit[b] - points.benefit[a]);
  const effect = (value) => format.effect(value, yes_no);
  const cases = order.map((at, rank) => ({
    at,
    x: cost_varies ? points.cost[at] : (rank + 0.5) / order.length,
    y: points.benefit[at] * (yes_no ? 100 : 1),
    text: `Case ${plain(points.case[at])}<br>benefit ${effect(points.benefit[at])} (${effect(points.low[at])} to ${effect(points.high[at])})<br>cost ${format.short(points.cost[at])}`,
  }));
  const xaxis = cost_varies
    ? { title: { text: `Cost: ${plain(cost_name)}` }, rangemode: "tozero" }
    : { title: { text: "Cases, by benefit" }, tickformat: ".0%" };
  return { cases, xaxis };
}

/** `treat` is the server's exact choice. Until it comes, the ranking stands in for it. */
export function Cases({ facts, budget, treat }) {
  const { cases, xaxis } = useMemo(() => placed(facts), [facts]);
  const figure = useMemo(() => {
    const isTreated = ({ at }) => (treat ? treat[at] : (facts.points.enters[at] ?? Infinity) <= budget);
    const trace = (name, some, marker) => {
      const [x, y, text] = ["x", "y", "text"].map((field) => some.map((one) => one[field]));
      return { name, x, y, text, marker: { size: 5, ...marker }, mode: "markers", hoverinfo: "text" };
    };
    const data = [
      trace(
        "leave",
        cases.filter((one) => !isTreated(one)),
        { color: "var(--cp-neutral)", opacity: 0.85 },
      ),
      trace("treat", cases.filter(isTreated), { color: "var(--cp-mark)", opacity: 0.8 }),
    ];
    const yaxis = { title: { text: `Benefit: ${plain(facts.benefit_name)}${facts.yes_no ? " (pts)" : ""}` } };
    return {
      data,
      layout: {
        xaxis,
        yaxis,
        showlegend: true,
        uirevision: true,
        legend: { traceorder: "reversed", itemsizing: "constant" },
      },
    };
  }, [cases, budget, treat]);
  const subtitle = cases.length < facts.cases && `a sample of ${format.count(cases.length)} cases`;
  const title = facts.cost_varies ? "Benefit against cost" : "Benefit of each case";
  return h(
    Card,
    { title, term: "individual effect", subtitle },
    h(Plot, { figure, height: 290, label: `${title}, with those to treat marked` }),
  );
}

export function GainCurves({ facts, budget }) {
  const figure = useMemo(() => {
    const { data, layout } = facts.gain_figure;
    const at = Math.min(budget, facts.most);
    return { data, layout: { ...layout, uirevision: true, shapes: [{ ...layout.shapes[0], x0: at, x1: at }] } };
  }, [facts, budget]);
  const plot = facts.most
    ? h(Plot, { figure, height: 290, label: "The held-out gain of each way of choosing, at each budget" })
    : h(Empty, {
        title: "The budget limits nothing",
        text: "No case costs anything to treat, so everyone who benefits is treated.",
      });
  return h(Card, { title: "Gain against budget", term: "held-out gain", subtitle: "with 95% bands" }, plot);
}
