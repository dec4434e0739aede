// The folded RolePicker: what was asked, and the overall answer.
import { Await, Button, Dialog, format, h, Help, useCall, useState } from "../kit/index.js";

const FOR_WHOM = { trimmed: "where the arms overlap", overlap: "where the arms overlap", treated: "on the treated" };

function Line({ described, onChange }) {
  const [reading, setReading] = useState(false);
  const { roles, overall, arms, rows, covariates, yes_no: yesNo, meanings, notes } = described;
  const [value, low, high] = [overall.value, overall.low, overall.high].map((end) => format.effect(end, yesNo));
  const interval = ` (95% interval ${low.replace(" pts", "")} to ${high.replace(" pts", "")})`;
  const treatment = roles.treated == null ? roles.treatment : `${roles.treatment} (${arms.join(" against ")})`;
  const facts = [format.count(rows, "row"), format.count(covariates, "covariate"), `${roles.better} is better`];
  const list = h(
    "ul.cp-stack.cp-role-notes",
    notes.map((note, key) => h("li", { key }, note)),
  );
  return h(
    "div.cp-role-line",
    h(
      "span",
      "Effect of ",
      h("strong", { title: meanings[roles.treatment] }, treatment),
      " on ",
      h("strong", { title: meanings[roles.outcome] }, roles.outcome),
      ` ${FOR_WHOM[overall.target] ?? "overall"}: `,
      h("strong.cp-role-effect", value),
      h("span.cp-muted", interval),
      h(Help, { term: "interval" }),
    ),
    h(
      "span.cp-actions",
      h("span.cp-hint", facts.join(" · ")),
      h(Button, { small: true, icon: "info", onClick: () => setReading(true) }, format.count(notes.length, "note")),
      h(Button, { small: true, icon: "settings", onClick: onChange }, "Change roles"),
    ),
    reading && h(Dialog, { title: "Notes on this analysis", onClose: () => setReading(false) }, list),
  );
}

export function RoleSummary({ result, onChange }) {
  const described = useCall("role_picker.describe", { result });
  return h(
    "section.cp-card.cp-role-summary",
    { "aria-label": "The analysis" },
    h(Await, { result: described }, (value) => h(Line, { described: value, onChange })),
    described.error && h(Button, { small: true, onClick: onChange }, "Change roles"),
  );
}
