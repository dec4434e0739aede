// Whether to believe the individual effects, and what they turn on.
import { Badge, Card, Empty, format, h, Help, Plot, Table } from "../kit/index.js";

export function Check({ facts }) {
  const { varies, is_flat: isFlat, verdict, slope, qini_area } = facts.check;
  const chart = (name, term, { value, low, high }, figure, scale = 1, unit = "") =>
    h(
      "figure",
      h(
        "figcaption.cp-label",
        `${name} ${format.number(scale * value)}${unit} (${format.range(scale * low, scale * high)})`,
        h(Help, { term }),
      ),
      h(Plot, { figure, height: 210, label: `${term} on held-out rows` }),
    );
  const actions = h(Badge, { tone: varies ? "good" : "warning" }, varies ? "Confirmed" : "Not confirmed");
  return h(
    Card,
    { title: "Does the effect really differ?", actions },
    h("p", verdict),
    !isFlat &&
      h(
        "div.cp-grid",
        chart("Calibration slope", "calibration", slope, facts.calibration_figure),
        chart("Qini area", "Qini curve", qini_area, facts.qini_figure, ...(facts.yes_no ? [100, " pts"] : [])),
      ),
  );
}

export function Drivers({ facts }) {
  const share = ({ importance }) =>
    h("span.cp-driver-share", h("span", { style: { width: `${40 * importance}px` } }), format.percent(importance));
  const columns = [
    { label: "Covariate", render: (row) => h("span.cp-policy-words", row.covariate) },
    { label: "The benefit", render: (row) => h("span.cp-policy-words", row.pattern) },
    { label: "Share", numeric: true, render: share },
  ];
  const blend = facts.learners.map(({ learner, weight }) => `${learner} ${format.percent(weight)}`).join(", ");
  return h(
    Card,
    { title: "What it turns on", term: "driver", flush: true, className: "cp-drivers" },
    facts.drivers.length
      ? h(Table, { columns, rows: facts.drivers, label: "The covariates behind the predicted effect" })
      : h(Empty, { title: "Nothing", text: "The models give every case the same effect." }),
    h("p.cp-policy-verdict", `Learners: ${blend}.`),
  );
}
