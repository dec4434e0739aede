// What would it take?
import { Button, call, Card, Chips, Field, h, memo, Notice, NumberInput, useAction, useState } from "../kit/index.js";
import { encode, towardsOutcome } from "./equations.js";
import { answer, asked, finestStep, outcomeOf, toStep, written, writtenOutcome } from "./profiles.js";

export const Target = memo(({ model, handle, settled, put }) => {
  const [target, setTarget] = useState(null);
  const [locked, setLocked] = useState(model.locked);
  const [found, setFound] = useState(null);
  const start = settled.B ?? settled.A;
  const isRisk = outcomeOf(model).kind !== "number";
  const question = JSON.stringify([start, target, locked]);
  const search = useAction(async () => {
    const args = { model: handle, profile: asked(model, start), target: isRisk ? target / 100 : target, locked };
    setFound({
      question,
      ...(await call("what_if_panel.suggest", args).then(
        (plan) => ({ plan }),
        ({ message }) => ({ message }),
      )),
    });
  });
  const onSubmit = (event) => {
    event.preventDefault();
    search.run();
  };
  const range = isRisk ? { min: 0, max: 100 } : {};
  const causes = towardsOutcome(model)
    .variables.map(({ name }) => name)
    .filter((name) => name !== model.outcome);
  const current = found?.question === question ? found : {};
  return h(
    Card,
    { title: "What would it take?", term: "target" },
    h(
      "form.cp-target",
      { onSubmit },
      h(
        Field,
        { label: isRisk ? "Target chance (%)" : `Target ${model.outcome}` },
        h(NumberInput, { value: target, onChange: setTarget, required: true, ...range }),
      ),
      h(Button, { type: "submit", disabled: search.busy }, "Find changes"),
    ),
    h(Notice, { tone: "warning" }, current.message),
    current.plan && h(Plan, { model, start, plan: current.plan, put }),
    causes.length > 0 &&
      h(
        Field,
        { label: "Lock what cannot change", term: "lock" },
        h(Chips, { value: locked, options: causes, onChange: setLocked }),
      ),
  );
});

function Plan({ model, start, plan, put }) {
  const variables = model.variables.filter(({ name }) => Object.hasOwn(plan, name));
  if (!variables.length) return h(Notice, { tone: "good" }, "This profile is on target already.");
  const before = answer(model, start);
  // A number goes on to the next value that its box can show, so that the target is still reached.
  const tidy = (variable) => {
    const { name, kind, levels, low, high } = variable;
    if (kind !== "number") return kind === "yes/no" ? levels[plan[name]] : plan[name];
    const stepped = toStep(
      plan[name],
      finestStep(variable),
      plan[name] > before.values.get(name)[0] ? Math.ceil : Math.floor,
    );
    return stepped < low || stepped > high ? plan[name] : stepped;
  };
  const profile = {
    ...start,
    changes: { ...start.changes, ...Object.fromEntries(variables.map((one) => [one.name, tidy(one)])) },
  };
  const after = answer(model, profile);
  const line = (variable) => {
    const [from, to] = [before.values.get(variable.name), encode(variable, profile.changes[variable.name])];
    return h(
      "li",
      { key: variable.name },
      `${variable.name}: ${written(variable, from)} → `,
      h("b", written(variable, to)),
    );
  };
  const rare = after.realism < model.realism.rare ? " Few real cases look like this." : "";
  const apply = h(Button, { small: true, primary: true, onClick: () => put({ B: profile }) }, "Apply to B");
  return h(
    Notice,
    { tone: "info", action: apply },
    h("ul.cp-plan", variables.map(line)),
    h("span.cp-hint", `Gives ${writtenOutcome(model, after.outcome)}.${rare}`),
  );
}
