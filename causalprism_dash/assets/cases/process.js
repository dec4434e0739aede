// The picture of the process, on which activities are given their roles.
import { Graph } from "../graph/drawing.js";
import { Button, Card, format, h, Notes, Segmented, useState } from "../kit/index.js";
import { missingRole, ROLES, rolesOf } from "./definition.js";

const NODE = { width: 112, height: 58 };

export function Process({ facts, form, onPick, onReread }) {
  const [chosen, setChosen] = useState(null);
  const role = chosen ?? missingRole(form) ?? "outcomes";
  const most = Math.max(...facts.steps.map((step) => step.cases));
  const nodes = facts.drawn.map(({ activity, cases }) => ({ id: activity, cases, ...NODE }));
  const edges = facts.steps.map(({ source, target, cases }) => ({
    from: source,
    to: target,
    strength: cases / most,
    title: `${source} → ${target}: ${format.count(cases, "case")}`,
  }));
  const renderNode = ({ id, cases }) => {
    const roles = rolesOf(form, id);
    const props = { type: "button", title: id, "data-role": roles[0], "aria-pressed": roles.includes(role) };
    return h(
      "button.cp-activity",
      { ...props, onClick: () => onPick(role, id) },
      h("span.cp-node-name", id),
      h(
        "span.cp-activity-facts.cp-clip",
        roles.length ? roles.map((one) => ROLES[one]).join(", ") : format.count(cases, "case"),
      ),
    );
  };
  const options = Object.entries(ROLES).map(([value, label]) => ({ value, label }));
  const actions = [
    h("span.cp-hint", { key: "hint" }, "Click an activity to mark it as"),
    h(Segmented, { key: "role", value: role, options, onChange: setChosen, label: "What a click marks" }),
    onReread &&
      h(Button, { key: "read", quiet: true, icon: "settings", label: "How the log is read", onClick: onReread }),
  ];
  const size = `${format.count(facts.cases, "case")}, ${format.count(facts.events, "event")}, ${facts.period.join(" to ")}`;
  const undrawn = facts.activities.length - nodes.length;
  return h(
    Card,
    { title: "Process", term: "process picture", subtitle: size, actions },
    h(Graph, { nodes, edges, renderNode, gap: 30, maxHeight: 480, label: "The activities in their usual order" }),
    undrawn > 0 && h("p.cp-hint", `Rarer activities (${format.count(undrawn)}) are in the lists below.`),
    h(Notes, { notes: facts.notes, title: "Notes on the log" }),
  );
}
