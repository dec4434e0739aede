import { Await, call, h, useCall, useJob, useLinked, useSaved, useState } from "../kit/index.js";
import { RoleForm } from "../roles/form.js";
import { RoleSummary } from "../roles/summary.js";

export default function RolePicker({ table, graph, earlier, roles, run, aio_id }) {
  const [result, setResult] = useLinked("result", earlier);
  const [editing, setEditing] = useState(false);
  const formKey = (handle) => `roles ${aio_id} ${table} ${handle}`;
  const [saved, setSaved, ready, problem] = useSaved(formKey(result), null);
  const job = useJob("role_picker.run", `${aio_id} ${table}`, async (handle) => {
    if (form) await call("kit.remember", { key: formKey(handle), value: form });
    setResult(handle);
    setEditing(false);
  });
  const isOpen = !result || editing || Boolean(job.status && job.status.state !== "cancelled");
  const start = useCall("role_picker.start", isOpen && { table, roles, result });
  const form = saved ?? start.value?.form;
  if (!isOpen) return h(RoleSummary, { result, onChange: () => setEditing(true) });
  const setForm = (change) => setSaved((held) => change(held ?? form));
  const fold = () => {
    if (job.status?.id) job.cancel();
    setEditing(false);
  };
  const shared = { table, graph, run, form, setForm, job, problem, onFold: result && !job.running && fold };
  return h(Await, { result: ready ? start : { loading: true } }, ({ columns }) => h(RoleForm, { ...shared, columns }));
}
