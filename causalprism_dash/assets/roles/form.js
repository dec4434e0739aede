// The unfolded RolePicker.
import {
  Button,
  Card,
  Checkbox,
  Chips,
  Field,
  format,
  h,
  JobProgress,
  Notes,
  Notice,
  NumberInput,
} from "../kit/index.js";
import { Segmented, Select, Stat, useCall, useDebounced, useEffect, useLinked } from "../kit/index.js";
import { Definition } from "./definition.js";

const DIRECTIONS = [
  { value: "benefit", label: "Gain most" },
  { value: "harm", label: "Gain least" },
  { value: "both", label: "Both" },
];

const isChosen = (role) => role.how === "rule" || role.column != null;
const isUnfinished = (role) =>
  ({ rule: !role.text, levels: !role.treated?.length, threshold: role.threshold == null || role.threshold === "" })[
    role.how
  ];

function Covariates({ columns, form, change, used, hasGraph }) {
  const taken = [form.treatment.column, form.outcome.column, form.weights, form.cluster, form.propensity];
  const names = columns.map(({ name }) => name).filter((name) => !taken.includes(name));
  const isUnused = (name) =>
    used && !used.covariates.includes(name) && !used.roles.exclude.includes(name) && !form.exclude.includes(name);
  const options = names.map((name) => ({
    value: name,
    label: name,
    ...(isUnused(name) && { disabled: true, title: "Left out: see the notes" }),
  }));
  const kept = names.filter((name) => !form.exclude.includes(name) && !isUnused(name));
  const keep = (chosen) => change({ exclude: names.filter((name) => !chosen.includes(name) && !isUnused(name)) });
  return h(
    "div.cp-stack.cp-role-covariates",
    h(
      Field,
      { label: `Covariates (${format.count(kept.length)} of ${format.count(names.length)})`, term: "covariate" },
      h(Chips, { value: kept, options, onChange: keep }),
    ),
    h(
      "div.cp-row",
      h(
        "span.cp-hint",
        "Untick every column that was measured after the treatment, or that the treatment could have changed.",
      ),
      h(
        "span.cp-actions",
        h(Button, { small: true, quiet: true, onClick: () => keep(names) }, "Tick all"),
        h(Button, { small: true, quiet: true, onClick: () => keep([]) }, "Untick all"),
      ),
    ),
    hasGraph &&
      h(Checkbox, {
        value: form.by_graph,
        onChange: (on) => change({ by_graph: on }),
        label: "Adjust only for what the saved causal graph calls safe",
      }),
    h(Notice, { tone: "warning" }, used?.not_drawn),
  );
}

function Search({ form, change }) {
  const percent = form.min_coverage == null ? null : Number((100 * form.min_coverage).toPrecision(10));
  return h(
    "div.cp-stack",
    h(
      "div.cp-role-pair",
      h(
        Field,
        { label: "Least coverage (%)", term: "coverage" },
        h(NumberInput, {
          value: percent,
          min: 0.1,
          max: 99,
          onChange: (value) => change({ min_coverage: value && value / 100 }),
        }),
      ),
      h(
        Field,
        { label: "Most conditions", term: "length" },
        h(Select, {
          value: form.max_length,
          options: [1, 2, 3, 4, 5, 6, 7, 8],
          onChange: (value) => change({ max_length: value }),
        }),
      ),
    ),
    h(
      Field,
      { label: "Look for those who", term: "subgroup" },
      h(Segmented, { value: form.look_for, options: DIRECTIONS, onChange: (value) => change({ look_for: value }) }),
    ),
  );
}

function Design({ columns, form, change }) {
  const namesOf = (fits) => columns.filter(fits).map(({ name }) => name);
  const choice = (role, label, fits) =>
    h(
      Field,
      { label, term: role },
      h(Select, {
        value: form[role],
        options: namesOf(fits),
        placeholder: "None",
        onChange: (name) => change({ [role]: name }),
      }),
    );
  return h(
    "details.cp-role-more",
    { open: Boolean(form.weights || form.cluster || form.propensity) || undefined },
    h("summary.cp-hint", "Weights, clusters and seed"),
    h(
      "div.cp-grid",
      choice("weights", "Weights", ({ kind }) => kind === "number"),
      choice("cluster", "Clusters", ({ kind }) => kind !== "yes/no"),
      choice("propensity", "Known propensity", ({ low, high }) => low >= 0 && high <= 1),
      h(
        Field,
        { label: "Seed", term: "seed" },
        h(NumberInput, { value: form.seed, min: 0, step: 1, onChange: (seed) => change({ seed }) }),
      ),
    ),
  );
}

function Arms({ checked: { arms, yes_no: yesNo, notes } }) {
  const stat = (arm, { label, rows, mean }) =>
    h(Stat, {
      label: `${arm}: ${label}`,
      value: format.count(rows, "row"),
      hint: `Raw mean outcome ${yesNo ? format.percent(mean) : format.number(mean)}`,
    });
  return h("div.cp-stats", stat("Treated", arms[0]), stat("Control", arms[1]), h(Notes, { notes }));
}

export function RoleForm({ table, graph, run, columns, form, setForm, job, problem, onFold }) {
  const change = (changes) => setForm((held) => ({ ...held, ...changes }));
  const isComplete = [form.treatment, form.outcome].every((role) => isChosen(role) && !isUnfinished(role));
  const { min_coverage, max_length, look_for, ...roles } = form;
  const settled = useDebounced(isComplete && roles, 150);
  const check = useCall("role_picker.check", isComplete && settled && { table, graph, form: settled });
  const [, setRoles] = useLinked("roles");
  useEffect(() => setRoles(check.value?.roles ?? null), [check.value]);
  const definition = (role) =>
    h(Definition, { table, role, columns, value: form[role], onChange: (value) => change({ [role]: value }) });
  const better = [
    { value: "higher", label: "Higher" },
    { value: "lower", label: "Lower" },
  ];
  const start = () => job.start({ table, graph, form, make: run });
  return h(
    Card,
    {
      title: "Which column is what?",
      actions: onFold && h(Button, { small: true, onClick: onFold }, "Back to the result"),
    },
    h(
      "fieldset.cp-role-form",
      { disabled: job.running, "aria-label": "Roles" },
      h("div.cp-stack", definition("treatment")),
      h(
        "div.cp-stack",
        definition("outcome"),
        h(
          Field,
          { label: "Which is better?", term: "better" },
          h(Segmented, { value: form.better, options: better, onChange: (value) => change({ better: value }) }),
        ),
      ),
      run === "subgroups" && h(Search, { form, change }),
      h(Covariates, { columns, form, change, used: check.value, hasGraph: Boolean(graph) }),
      h(Design, { columns, form, change }),
    ),
    h(Notice, null, check.error ?? problem),
    h(JobProgress, { job }),
    h(
      "div.cp-role-foot",
      check.value
        ? h(Arms, { checked: check.value })
        : h("span.cp-hint", !isComplete && "Define a treatment and an outcome to go on."),
      h(
        Button,
        { primary: true, icon: "play", disabled: !isComplete || Boolean(check.error) || job.running, onClick: start },
        run === "subgroups" ? "Find subgroups" : "Estimate the effect",
      ),
    ),
  );
}
