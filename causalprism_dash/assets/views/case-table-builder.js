import { Definition, withActivity } from "../cases/definition.js";
import { Preview } from "../cases/preview.js";
import { Process } from "../cases/process.js";
import { Reader } from "../cases/reader.js";
import { Await, h, Notice, useCall, useEffect, useLinked, useSaved, useState } from "../kit/index.js";

const BLANK = { decision: [], treatment: [], ends: [], within: "1h", outcomes: [], exclude: [] };

export default function CaseTableBuilder({ source, first, reading }) {
  const columns = useCall("case_table_builder.columns", { source, reading });
  const [read, setRead, ready] = useSaved(`log ${source}`, {});
  const [rereading, setRereading] = useState(false);
  const onRead = (log, options) => {
    setRead({ log, options });
    setRereading(false);
  };
  return h(Await, { result: ready ? columns : { loading: true } }, (found) => {
    if (found.is_log) return h(Builder, { source, log: source, first });
    if (read.log && !rereading) return h(Builder, { source, log: read.log, first, onReread: () => setRereading(true) });
    const start = { ...reading, ...found.usual, ...read.options };
    return h(Reader, {
      key: source,
      source,
      names: found.names,
      start,
      onRead,
      onBack: read.log && (() => setRereading(false)),
    });
  });
}

function Builder({ source, log, first, onReread }) {
  const process = useCall("case_table_builder.process", { log });
  const [form, setForm, ready, problem] = useSaved(`case table ${source}`, { ...BLANK, ...first });
  const [, shareLog] = useLinked("log");
  useEffect(() => shareLog(log), [log]);
  const onPick = (role, activity) => setForm((held) => withActivity(held, role, activity));
  return h(Await, { result: ready ? process : { loading: true } }, (facts) =>
    h(
      "div.cp-cases",
      h(Process, { facts, form, onPick, onReread }),
      h(Notice, null, problem),
      h("div.cp-cases-halves", h(Definition, { facts, form, setForm }), h(Preview, { log, form })),
    ),
  );
}
