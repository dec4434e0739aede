// The budget, and the headline numbers at it.
import {
  Await,
  Button,
  Card,
  download,
  format,
  h,
  Menu,
  Notes,
  Notice,
  NumberInput,
  Stat,
  useAction,
} from "../kit/index.js";
import { powerOfTen } from "../kit/maths.js";

const STEPS = 400;

export function Budget({ policy, facts, budget, setBudget, chosen, onChange }) {
  const save = useAction((everyone, suffix) =>
    download("policy_explorer.export", { policy, budget, everyone, suffix }),
  );
  const exports = [
    { label: "Whom to treat (CSV)", onSelect: () => save.run(false, "csv") },
    { label: "Whom to treat (Excel)", onSelect: () => save.run(false, "xlsx") },
    { label: "All cases (CSV)", onSelect: () => save.run(true, "csv") },
    { label: "All cases (Excel)", onSelect: () => save.run(true, "xlsx") },
  ];
  const actions = [
    h(Button, { key: "change", icon: "edit", onClick: onChange }, "Change the cost"),
    h(Menu, { key: "export", label: "Export", icon: "download", items: exports }),
  ];
  const step = powerOfTen((facts.most || 1) / STEPS);
  const slider = {
    type: "range",
    min: 0,
    max: Math.ceil(facts.most / step) * step,
    step,
    value: budget,
    disabled: !facts.most,
  };
  const slide = ({ target }) => setBudget(target.valueAsNumber);
  const typed = {
    value: Number(budget.toPrecision(7)),
    min: 0,
    onChange: (value) => setBudget(Math.max(0, value ?? 0)),
  };
  const doubts = [chosen.value?.caution, !facts.check.varies && facts.check.verdict];
  return h(
    Card,
    { title: "Budget", term: "budget", subtitle: `in ${facts.cost_name}`, actions },
    h(
      "div.cp-budget",
      h(
        "div.cp-budget-input",
        h("input", { ...slider, "aria-label": "Budget", onChange: slide }),
        h(NumberInput, { ...typed, label: "Exact budget" }),
      ),
      h(Await, { result: chosen }, (value) => h(Headline, { facts, ...value })),
    ),
    h(Notice, null, save.error),
    h(Notice, { tone: "warning" }, doubts.filter(Boolean).join(" ")),
    h(Notes, { notes: facts.notes }),
  );
}

function Headline({ facts, treated, spend, gains }) {
  const [ours, random] = [gains[0], gains.find(({ policy }) => policy === "random")];
  const spent = ours.spend_low < ours.spend_high ? `held out: ${format.range(ours.spend_low, ours.spend_high)}` : null;
  return h(
    "div.cp-stats",
    h(Stat, {
      label: "Cases to treat",
      value: format.count(treated),
      hint: `${format.percent(treated / facts.cases)} of ${format.count(facts.cases)}`,
    }),
    h(Stat, { label: "Spend", value: format.short(spend), hint: spent }),
    h(Stat, {
      label: h("span.cp-clip", `Total ${facts.benefit_name}`),
      term: "held-out gain",
      value: format.number(ours.gain),
      hint: format.range(ours.low, ours.high),
    }),
    h(Stat, {
      label: "Lead over random",
      value: format.signed(random.lead),
      hint: format.range(random.lead_low, random.lead_high),
    }),
  );
}
