// The checks that need a choice or some time. Each is a job, and what it finds is saved with the result.
import { Button, Chips, Field, FileDrop, Fragment, h, JobProgress, Select, useJob } from "../kit/index.js";
import { Section, TextTable } from "./pieces.js";

export function NegativeControl({ result, about, shown, onDone }) {
  const job = useJob("evidence_panel.set_control", result, onDone);
  const choice = { value: shown.control, options: about.controls, placeholder: "None", disabled: job.running };
  const isInRule = shown.control && !shown.checks["Negative control"];
  if (!about.controls.length) return null;
  return h(
    Fragment,
    null,
    h(
      Field,
      { label: "Negative control", term: "negative control" },
      h(Select, { ...choice, onChange: (column) => job.start({ result, column }) }),
    ),
    isInRule && h("p.cp-hint", "This subgroup is made from that column, so it cannot serve here."),
    h(JobProgress, { job }),
  );
}

export function Stability({ result, shown, onDone }) {
  const job = useJob("evidence_panel.search_again", result, onDone);
  if (shown.stability) return h("p.cp-stability", shown.stability);
  const start = h(Button, { small: true, icon: "play", onClick: () => job.start({ result }) }, "Check stability");
  const offer = h("div.cp-row", start, h("span.cp-hint", "Searches again on twenty random halves of the rows."));
  return h(Fragment, null, !job.running && offer, h(JobProgress, { job }));
}

export function OtherOutcomes({ result, about, shown, list }) {
  const job = useJob("evidence_panel.fit_outcomes", result, (names) =>
    list.change("subgroup_ranking.choose_outcomes", { names }),
  );
  const onChange = (columns) => job.start({ result, columns });
  const none = h(
    "p.cp-hint",
    "Columns that you leave out as measured after the treatment, such as a cost, appear here.",
  );
  return h(
    Section,
    { title: "What else does it change?", term: "other outcomes" },
    about.outcomes.length
      ? h(Chips, { label: "Other outcomes", value: shown.chosenOutcomes, options: about.outcomes, onChange })
      : none,
    h(JobProgress, { job }),
    shown.outcomes && h(TextTable, { rows: shown.outcomes, label: "Effects on other outcomes" }),
  );
}

export function NewData({ result, about, shown, onDone }) {
  const job = useJob("evidence_panel.try_new_data", result, onDone);
  const loaded = {
    label: "A loaded data set",
    placeholder: "Or use a loaded data set",
    value: null,
    options: about.datasets,
  };
  const sources = h(
    "div.cp-row.cp-new-data",
    h(FileDrop, { label: "Choose a file with the same columns", onUploaded: (file) => job.start({ result, file }) }),
    about.datasets.length > 0 &&
      h(Select, { ...loaded, onChange: (dataset) => dataset && job.start({ result, dataset }) }),
  );
  return h(
    Section,
    { title: "Does it hold on new data?", term: "new data" },
    shown.newData && h("p.cp-hint", `Estimated afresh on ${shown.newData.name}.`),
    shown.newData && h(TextTable, { rows: shown.newData.rows, label: "The subgroups on new data" }),
    !job.running && sources,
    h(JobProgress, { job }),
  );
}
