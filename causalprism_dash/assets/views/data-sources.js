// The ways to bring data: a file, or an example.
import { Examples } from "../app/examples.js";
import { refresh } from "../app/route.js";
import { Card, FileDrop, format, h, JobProgress, useJob } from "../kit/index.js";

export default function DataSources({ mostMegabytes }) {
  const reading = useJob("loading.open_file", "upload", refresh);
  const hint = `CSV, Excel, Parquet, Stata, an XES log or a saved workspace, up to ${format.bytes(mostMegabytes * 1e6)}`;
  const drop = h(FileDrop, { label: "Drop a file here, or choose one", hint, onUploaded: (file) => reading.start({ file }) });
  const progress = h(JobProgress, { job: reading });
  return h(
    "div.cp-sources",
    h(Card, { title: "Your file" }, reading.running ? h("div.cp-drop", progress) : h("div.cp-stack", drop, progress)),
    h(Card, { title: "Examples", subtitle: "Simulated, so the true answers are known" }, h(Examples)),
  );
}
