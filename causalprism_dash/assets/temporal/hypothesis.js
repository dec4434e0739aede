// A form to test one's own cause, effect and window.
import { Button, Card, Field, h, JobProgress, Notice, NumberInput, TextInput } from "../kit/index.js";
import { useId, useJob, useState } from "../kit/index.js";

export function Hypothesis({ causes, effect, whole: { names, lags } }) {
  const inUnits = (steps) => +(steps * lags.size).toPrecision(6);
  const [form, setForm] = useState({ cause: "", start: inUnits(1), end: inUnits(lags.most) });
  const [answer, setAnswer] = useState(null);
  const job = useJob("temporal_causes.test", causes, setAnswer);
  const list = useId();
  const values = { effect, ...form };
  const bind = (name) => ({
    value: values[name],
    required: true,
    onChange: (value) => {
      setAnswer(null);
      setForm({ ...form, [name]: value });
    },
  });
  const onSubmit = (event) => {
    event.preventDefault();
    setAnswer(null);
    const [start, end] = [form.start, form.end].map((lag) => Math.max(1, Math.round(lag / lags.size)));
    job.start({ causes, cause: form.cause.trim(), effect: values.effect.trim(), start, end });
  };
  const lag = (name, label) => h(Field, { label }, h(NumberInput, { ...bind(name), min: 0, max: inUnits(lags.most) }));
  return h(
    Card,
    { title: "Test your own hypothesis", term: "own hypothesis" },
    h(
      "form.cp-temporal-hypothesis",
      { onSubmit },
      h(
        Field,
        { label: "Cause", term: "temporal rule" },
        h(TextInput, { ...bind("cause"), list, placeholder: "A column, or a rule" }),
      ),
      h(Field, { label: "Effect" }, h(TextInput, { ...bind("effect"), list })),
      lag("start", `From (${lags.unit})`),
      lag("end", `To (${lags.unit})`),
      h(Button, { primary: true, type: "submit", disabled: job.running }, "Test"),
      h(
        "datalist",
        { id: list },
        names.map((value) => h("option", { key: value, value })),
      ),
    ),
    h(JobProgress, { job }),
    answer &&
      h(
        Notice,
        { tone: answer.verdict === "accepted" ? "good" : "info" },
        h("p", answer.words),
        h("p.cp-hint", answer.details),
      ),
  );
}
