// From a file or a table to a log. It starts at once where the columns have usual names.
import { Button, Card, Field, h, JobProgress, Select, TextInput, useEffect, useJob, useState } from "../kit/index.js";

const ROLES = { case: "Case id", activity: "Activity", time: "Time" };
const DATE_ORDERS = [
  { value: true, label: "Day first" },
  { value: false, label: "Month first" },
];

export function Reader({ source, names, start, onRead, onBack }) {
  const [reading, setReading] = useState(start);
  const job = useJob("case_table_builder.read", source, (log) => onRead(log, reading));
  const read = () => job.start({ source, reading });
  const isComplete = !names.length || Object.keys(ROLES).every((role) => reading[role]);
  useEffect(() => {
    if (isComplete && !onBack) read();
  }, []);
  if (job.running || job.status?.state === "done")
    return h(Card, { title: "Event log", term: "event log" }, h(JobProgress, { job }));
  const bound = (name) => ({ value: reading[name], onChange: (value) => setReading({ ...reading, [name]: value }) });
  const column = ([role, label]) =>
    h(Field, { key: role, label }, h(Select, { ...bound(role), options: names, placeholder: "Choose a column" }));
  return h(
    Card,
    { title: "Event log", term: "event log", subtitle: names.length > 0 && "Which column holds what?" },
    h(
      "div.cp-grid",
      names.length > 0 && Object.entries(ROLES).map(column),
      names.length > 0 &&
        h(
          Field,
          { label: "Dates like 01/02/2024" },
          h(Select, { ...bound("day_first"), options: DATE_ORDERS, placeholder: "As the file shows" }),
        ),
      h(Field, { label: "Time zone" }, h(TextInput, { ...bound("timezone"), placeholder: "Such as Europe/Amsterdam" })),
    ),
    h(JobProgress, { job }),
    h(
      "div.cp-row",
      h(Button, { primary: true, disabled: !isComplete, onClick: read }, "Read the log"),
      onBack && h(Button, { onClick: onBack }, "Back"),
    ),
  );
}
