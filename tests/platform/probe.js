// A view that uses each shared piece once.
import { Button, Card, Dialog, download, Field, h, JobProgress, Menu, Plot, TextInput } from "../kit/index.js";
import { useJob, useLinked, useSaved, useState } from "../kit/index.js";

const FIGURE = { data: [{ type: "bar", y: [1, 2], marker: { color: "var(--cp-mark)" } }], layout: {} };

export default function Probe({ title, plot }) {
  const [word, setWord] = useLinked("word", "");
  const [note, setNote, ready] = useSaved(`note ${title}`, "");
  const [open, setOpen] = useState(false);
  const job = useJob("test_kit.wait", title, setWord);
  const items = [
    { label: "Open", onSelect: () => setOpen(true) },
    { label: "Export", onSelect: () => download("test_kit.export") },
  ];
  return h(
    Card,
    { title, term: "effect", actions: h(Menu, { label: `${title} menu`, items }) },
    h(Field, { label: `${title} word` }, h(TextInput, { value: word, onChange: setWord })),
    ready && h(Field, { label: `${title} note` }, h(TextInput, { value: note, onChange: setNote })),
    h(Button, { primary: true, onClick: () => job.start() }, `Run ${title}`),
    h(JobProgress, { job }),
    plot && h(Plot, { figure: FIGURE, height: 120, label: "Two bars" }),
    open && h(Dialog, { title: "A dialog", onClose: () => setOpen(false) }, "Text"),
  );
}
