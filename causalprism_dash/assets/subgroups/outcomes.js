// Other outcomes and costs, as further metrics of the ranking.
import {
  Button,
  Chips,
  Dialog,
  Fragment,
  h,
  Notice,
  useAction,
  useEffect,
  useJob,
  useMemo,
  useState,
} from "../kit/index.js";

/** The rows with their effects on the chosen outcomes, a metric for each of those, and the job that estimates them. */
export function useOutcomes({ found, slot, names, rows, wholeFront }) {
  const [estimated, setEstimated] = useState({ rules: [], columns: [] });
  const job = useJob("subgroup_ranking.estimate_outcomes", slot, setEstimated);
  useEffect(() => {
    if (names.length) job.start({ found, whole_front: wholeFront });
  }, [rows, JSON.stringify(names)]);
  const extended = useMemo(() => {
    const columns = estimated.columns.filter(({ name }) => names.includes(name));
    const places = new Map(estimated.rules.map((rule, place) => [rule, place]));
    const extend = (row) => {
      const [values, intervals] = [{ ...row.values }, {}];
      for (const { name, estimates } of columns) {
        const [effect, low, high] = estimates[places.get(row.rule)] ?? [];
        values[`effect:${name}`] = effect;
        if (effect != null) intervals[`effect:${name}`] = { low, high };
      }
      return { ...row, values, intervals };
    };
    const metric = ({ name, yesNo }) => ({
      key: `effect:${name}`,
      label: `Effect on ${name}`,
      term: "other outcome",
      hint: "95% interval",
      format: yesNo ? "points" : "signed",
    });
    return { rows: columns.length ? rows.map(extend) : rows, metrics: columns.map(metric) };
  }, [rows, estimated, JSON.stringify(names)]);
  return { ...extended, job };
}

export function OutcomesDialog({ result, onChoose, onClose }) {
  const [names, setNames] = useState(result.outcomes);
  const saving = useAction(async () => {
    await onChoose(names);
    onClose();
  });
  const options = [...new Set([...result.otherOutcomes, ...result.outcomes])];
  const footer = h(
    Fragment,
    h(Button, { onClick: onClose }, "Cancel"),
    h(Button, { primary: true, disabled: saving.busy, onClick: saving.run }, "Show"),
  );
  const text = options.length
    ? "Each gets a column with the treatment’s effect on it, which can be sorted, inverted and weighed."
    : "Every number in this table is a covariate. To see the effect on one, leave it out and search again.";
  return h(
    Dialog,
    { title: "Other outcomes and costs", onClose, footer, width: 460 },
    h("p", text),
    h(Chips, { label: "Outcomes", options, value: names, onChange: setNames }),
    h(Notice, null, saving.error),
  );
}
