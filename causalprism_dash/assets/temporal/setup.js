// The settings of a search: which column is what, how far to look back, and which rules to try.
import { Await, Button, Card, Checkbox, Chips, Field, h, JobProgress, NumberInput, Select } from "../kit/index.js";
import { TextInput, useCall, useState } from "../kit/index.js";

const DEFAULTS = { max_lag: 10, fdr: 0.01, adjust: true, exclude: [] };
const asLines = (names) => [names ?? []].flat().join("\n");
const asNames = (text) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

export function Setup({ source, options, result, job, onClose }) {
  const start = useCall("temporal_causes.form", { source, options, result: result ?? null });
  const close = onClose && h(Button, { quiet: true, icon: "close", label: "Close the settings", onClick: onClose });
  return h(
    Card,
    { title: "Look for causes", term: "temporal cause", actions: close },
    h(Await, { result: start }, (offered) => h(Form, { ...offered, source, job })),
  );
}

function Form({ columns, options, source, job }) {
  const [form, setForm] = useState({
    ...DEFAULTS,
    ...options,
    causes: asLines(options.causes),
    effects: asLines(options.effects),
  });
  const bind = (name) => ({ value: form[name], onChange: (value) => setForm((held) => ({ ...held, [name]: value })) });
  const others = (columns ?? []).filter((name) => ![form.series, form.time, form.event].includes(name));
  const onSubmit = (event) => {
    event.preventDefault();
    const exclude = form.event ? [] : form.exclude.filter((name) => others.includes(name));
    job.start({ source, options: { ...form, exclude, causes: asNames(form.causes), effects: asNames(form.effects) } });
  };
  const column = (name, label, term, placeholder) =>
    columns && h(Field, { label, term }, h(Select, { ...bind(name), options: columns, placeholder }));
  const rules = (name, label, placeholder) =>
    h(
      Field,
      { label, term: "temporal rule", hint: "One column or rule to a line. Leave it empty for all columns." },
      h(TextInput, { ...bind(name), multiline: true, rows: 2, placeholder }),
    );
  const soften = (on) => bind("noise").onChange(on ? (options.noise ?? "auto") : null);
  return h(
    "form.cp-stack",
    { onSubmit },
    h(
      "div.cp-grid",
      column("time", "Time", null, "The order of the rows"),
      column("series", "Series", "series", "One series"),
      column("event", "Kind of event", "kind of event", "None: rows are measurements"),
      h(
        Field,
        { label: "Longest delay", term: "longest delay", hint: "Steps, or a time such as 90min, 2h or 7D" },
        h(TextInput, { ...bind("max_lag"), required: true }),
      ),
    ),
    h(
      "details.cp-temporal-more",
      h("summary", "Rules and more settings"),
      h(
        "div.cp-stack",
        h(
          "div.cp-grid",
          rules("causes", "Causes", "pulse > 120 for 15min"),
          rules("effects", "Effects", "glucose < 70"),
        ),
        columns &&
          !form.event &&
          h(Field, { label: "Columns to ignore" }, h(Chips, { ...bind("exclude"), options: others })),
        h(
          "div.cp-grid",
          h(
            Field,
            { label: "Length of a step" },
            h(TextInput, { ...bind("step"), placeholder: "The usual time between rows" }),
          ),
          h(
            Field,
            { label: "False discovery rate", term: "fdr" },
            h(NumberInput, { ...bind("fdr"), min: 0, max: 0.5 }),
          ),
        ),
        h(Checkbox, { ...bind("adjust"), label: "Remove trends, seasons and factors that all variables share" }),
        h(Checkbox, {
          value: form.noise,
          onChange: soften,
          label: "Soften the rules' thresholds by each column's measurement error",
        }),
      ),
    ),
    h(JobProgress, { job }),
    !job.running && h("div.cp-row", h(Button, { primary: true, type: "submit", icon: "play" }, "Find causes")),
  );
}
