// The ways to bring data: a file, or an example.
import { Doubt } from "../app/doubt.js";
import { Examples } from "../app/examples.js";
import { navigate } from "../app/route.js";
import { Card, FileDrop, format, h, JobProgress, useJob } from "../kit/index.js";

const STEPS = {
  "Bring a table": "One row for each customer, patient or case. Check how each column was read.",
  "Say which column is what": "Choose the treatment and the outcome, and leave out what was measured afterwards.",
  "See for whom it works": "Get subgroups in plain words, each with an interval and the checks behind it.",
};

function Steps() {
  const step = ([title, text]) => h("li", { key: title }, h("strong", title), h("span.cp-hint", text));
  return h("ol.cp-steps", { "aria-label": "How it works" }, Object.entries(STEPS).map(step));
}

export default function DataSources({ mostMegabytes, doubt, isFirst }) {
  const reading = useJob("loading.open_file", "upload", navigate);
  const hint = `CSV, Excel, Parquet, Stata, an XES log or a saved workspace, up to ${format.bytes(mostMegabytes * 1e6)}`;
  const drop = h(FileDrop, {
    label: "Drop a file here, or choose one",
    hint,
    onUploaded: (file) => reading.start({ file }),
  });
  const progress = h(JobProgress, { job: reading });
  const question = doubt && h(Doubt, { doubt, onAnswer: (how) => reading.start({ file: doubt.file, reading: how }) });
  return h(
    "div.cp-sources",
    h(
      Card,
      { title: "Your file" },
      reading.running ? h("div.cp-drop", progress) : h("div.cp-stack", drop, progress, question),
    ),
    h(Card, { title: "Examples", subtitle: "Simulated, so the true answers are known" }, h(Examples)),
    isFirst && h(Steps),
  );
}
