import { Await, h, useCall, useJob, useLinked, useState } from "../kit/index.js";
import { Findings } from "../temporal/findings.js";
import { Setup } from "../temporal/setup.js";

export default function TemporalCauses({ source, ...rest }) {
  const kind = useCall("temporal_causes.kind", { source });
  return h(Await, { result: kind.loading ? { loading: true } : kind }, (name) =>
    name === "causes" ? h(Findings, { key: source, causes: source }) : h(FromData, { key: source, source, ...rest }),
  );
}

function FromData({ source, earlier, options, aio_id }) {
  const [, publish] = useLinked("causes");
  const [result, setResult] = useState(earlier);
  const [editing, setEditing] = useState(false);
  const job = useJob("temporal_causes.find", `${aio_id} ${source}`, (handle) => {
    setResult(handle);
    publish(handle);
    setEditing(false);
  });
  const isOpen = !result || editing || job.running;
  const onClose = result && !job.running && (() => setEditing(false));
  return h(
    "div.cp-stack",
    isOpen && h(Setup, { source, options, result, job, onClose }),
    result && h(Findings, { key: result, causes: result, onSettings: !isOpen && (() => setEditing(true)) }),
  );
}
