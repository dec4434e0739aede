// What a treatment costs, and what learns its effects.
import { Button, Card, Field, h, JobProgress, NumberInput, Segmented, Select, useJob, useState } from "../kit/index.js";

const LEARNERS = { auto: "Automatic blend", cfrnet: "CFRNet (neural network)" };

export function Setup({ source, choices, onFitted, onBack }) {
  const [form, setForm] = useState(choices.form);
  const job = useJob("policy_explorer.fit", source, onFitted);
  const bound = (name) => ({ value: form[name], onChange: (value) => setForm({ ...form, [name]: value }) });
  const kinds = [
    { value: "same", label: "The same for all" },
    { value: "column", label: "A column", disabled: !choices.columns.length },
    { value: "outcome", label: "Its effect on an outcome", disabled: !choices.outcomes.length },
  ];
  const detail = {
    same: h(
      Field,
      { label: "Cost of one treatment", hint: "With 1, the budget counts cases." },
      h(NumberInput, bound("amount")),
    ),
    column: h(
      Field,
      { label: "Cost column", hint: "What treating each case would cost." },
      h(Select, { ...bound("column"), options: choices.columns }),
    ),
    outcome: h(
      Field,
      { label: "Cost outcome", hint: "What treating adds to it is the cost." },
      h(Select, { ...bound("outcome"), options: choices.outcomes }),
    ),
  }[form.cost];
  const learners = choices.learners.map((value) => ({ value, label: LEARNERS[value] ?? value }));
  const isReady = form[form.cost === "same" ? "amount" : form.cost] != null;
  return h(
    Card,
    { title: "Cost", term: "cost" },
    h(Field, { label: "What does a treatment cost?" }, h(Segmented, { ...bound("cost"), options: kinds })),
    h(
      "div.cp-policy-setup",
      detail,
      h(Field, { label: "Learner", term: "learner" }, h(Select, { ...bound("learner"), options: learners })),
    ),
    h(JobProgress, { job }),
    !job.running &&
      h(
        "div.cp-row",
        h(
          Button,
          { primary: true, disabled: !isReady, onClick: () => job.start({ source, form }) },
          "Find whom to treat",
        ),
        onBack && h(Button, { onClick: onBack }, "Back"),
      ),
  );
}
