// The ways to bring data: a file, or an example.
import { Examples } from "../app/examples.js";
import { navigate } from "../app/route.js";
import { Button, Card, FileDrop, format, h, JobProgress, Notice, useJob } from "../kit/index.js";

// The reader's advice on options is for those who write code. Here the buttons take its place.
const causeOf = (text) => text.replace(/\. (Give|Add|Correct) [^"]*=.*$/s, ".");

function Doubt({ doubt: { name, text, choices }, onAnswer }) {
  const answer = ([label, how]) => h(Button, { key: label, onClick: () => onAnswer(how) }, label);
  const answers = h("div.cp-row", Object.entries(choices).map(answer));
  return h(
    Notice,
    { tone: "warning" },
    h("div.cp-stack", h("strong", `How should ${name} be read?`), causeOf(text), answers),
  );
}

export default function DataSources({ mostMegabytes, doubt }) {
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
  );
}
