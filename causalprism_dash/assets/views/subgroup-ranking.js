// Subgroups as rows: to compare, rank, edit, import and export.
import { Await, Button, Card, download, format, h, Help, JobProgress, Loading, Notes, Notice } from "../kit/index.js";
import { useAction, useCall, useLayoutEffect, useLocal, useMemo, useState } from "../kit/index.js";
import { intervalText } from "../subgroups/cells.js";
import { FilterDialog, ImportDialog } from "../subgroups/dialogs.js";
import { Editor } from "../subgroups/editor.js";
import { FrontScatter } from "../subgroups/front.js";
import { EVERYONE, useList, useSelection } from "../subgroups/list.js";
import { OutcomesDialog, useOutcomes } from "../subgroups/outcomes.js";
import {
  arranger,
  describeMetrics,
  filtered,
  FIRST_ARRANGEMENT,
  NO_FILTERS,
  scoreParts,
  sorted,
} from "../subgroups/ranking.js";
import { RankingTable } from "../subgroups/table.js";
import { Toolbar } from "../subgroups/toolbar.js";
import { Weights } from "../subgroups/weights.js";
import { RuleWords } from "../subgroups/words.js";

function Summary({ result, wholeFront, onOverall }) {
  const { overall, yesNo } = result;
  const effect = h("strong", format.effect(overall.effect, yesNo));
  const button = { type: "button", title: "Select everyone", onClick: onOverall };
  return h(
    "div.cp-ranking-summary",
    h(
      "span.cp-overall-effect",
      h("button.cp-heading", button, h("span", "Overall effect ", effect)),
      h("span.cp-muted", ` (${intervalText(overall, yesNo)})`),
      h(Help, { term: "interval" }),
    ),
    h(
      "span",
      wholeFront && "In the shortlist: ",
      result.headline,
      !result.inSample && h(Help, { term: "held-out rows" }),
    ),
    h(Notes, { notes: result.notes }),
  );
}

/** A selected rule that is not in the shortlist, such as one that the host has set or that is only on the front. */
function Unlisted({ row, result, onAdd }) {
  const effect = `${format.effect(row.values.effect, result.yesNo)} in ${format.count(row.values.rows, "row")}`;
  const add = h(Button, { small: true, onClick: onAdd }, "Add to the shortlist");
  return h(
    "div.cp-unlisted",
    h("span.cp-clip", h("span.cp-muted", "Selected: "), h(RuleWords, { row }), `: ${effect}`),
    add,
  );
}

function Ranking({ found, aio_id, opening, list }) {
  const result = list.value;
  const [saved, setArrangement] = useLocal(`ranking ${aio_id} ${found}`, {});
  const arrangement = { ...FIRST_ARRANGEMENT, ...saved };
  const arrange = useMemo(
    () => arranger((change) => setArrangement((old) => change({ ...FIRST_ARRANGEMENT, ...old }))),
    [],
  );
  const [dialog, setDialog] = useState(null);
  const front = useCall("subgroup_ranking.front", arrangement.wholeFront && { found, revision: list.revision });
  const { rows: listed, columns, leftOut } = front.value ?? result;
  const wholeFront = Boolean(front.value);
  const outcomes = useOutcomes({ found, slot: `${aio_id} ${found}`, names: result.outcomes, rows: listed, wholeFront });
  const allRows = outcomes.rows;

  const linked = useSelection(result.rows, opening, arrangement.selected);
  useLayoutEffect(() => arrange.update({ selected: linked.rule }), [linked.rule]);
  // The host may spell a listed rule in another way.
  const known = [...result.rows, ...allRows].find((row) => row.rule === linked.rule);
  const foreign = useCall(
    "subgroup_ranking.preview",
    !known && linked.rule && linked.rule !== EVERYONE && { found, text: linked.rule },
  );
  const current = known ?? (foreign.loading ? undefined : foreign.value?.row);
  const selection = { ...linked, rule: current?.rule ?? linked.rule };

  const metrics = describeMetrics(result.metrics.toSpliced(2, 0, ...outcomes.metrics), allRows, arrangement);
  const parts = scoreParts(metrics, arrangement.weights);
  const { search, onlyDiffering, limits } = arrangement;
  const passing = useMemo(() => filtered(allRows, metrics, arrangement), [allRows, search, onlyDiffering, limits]);
  const rows = sorted(passing, metrics, parts, arrangement.sort);

  async function change(name, args) {
    const [first] = await list.change(`subgroup_ranking.${name}`, args);
    if (first) selection.select(first);
    return first;
  }
  const working = useAction((work) => work());
  async function remove({ rule }) {
    const place = rows.findIndex((row) => row.rule === rule);
    if (rule === selection.rule) selection.select((rows[place + 1] ?? rows[place - 1])?.rule ?? EVERYONE);
    if (rule === selection.other) selection.compare(null);
    await change("edit", { add: {}, remove: [rule] });
  }
  const commands = {
    edit: (row) => setDialog({ row }),
    filter: () => setDialog("filter"),
    outcomes: () => setDialog("outcomes"),
    import: () => setDialog("import"),
    remove: (row) => working.run(() => remove(row)),
    undo: (back) => working.run(() => change("undo", { back })),
    export: (suffix) => {
      const args = { found, suffix, rules: rows.map((row) => row.rule), whole_front: wholeFront };
      return working.run(() => download("subgroup_ranking.export", args));
    },
  };
  const save = (rule, name, asCopy) =>
    change("edit", { add: { [rule]: name }, remove: dialog.row.rule && !asCopy ? [dialog.row.rule] : [] });

  const shared = { result, metrics, columns, arrangement, arrange };
  const clear = h(Button, { onClick: () => arrange.update(NO_FILTERS) }, "Clear filters");
  const empty = allRows.length
    ? { title: "No subgroup passes the filters", children: clear }
    : { title: "No subgroups to show", text: "Add a rule of your own, or search again with a lower coverage." };
  const onClose = () => setDialog(null);
  const selected = allRows.find((row) => row.rule === selection.rule);
  const isUnlisted = current?.parts.length > 0 && !result.rows.some((row) => row.rule === current.rule);
  const addCurrent = () => working.run(() => change("edit", { add: { [current.rule]: null }, remove: [] }));
  return h(
    Card,
    {
      title: "Subgroups",
      flush: true,
      className: "cp-ranking",
      actions: h(Toolbar, { ...shared, commands, selected }),
    },
    h(Summary, { result, wholeFront, onOverall: () => selection.select(EVERYONE) }),
    h(Notice, null, working.error ?? front.error ?? foreign.error),
    leftOut > 0 &&
      h(
        Notice,
        { tone: "info" },
        `The last ${format.count(leftOut, "subgroup")} did not fit. found.front in Python has all.`,
      ),
    h(JobProgress, { job: outcomes.job }),
    parts.length > 0 && h(Weights, { parts, metrics, arrange }),
    h(
      "div.cp-ranking-body",
      { "aria-busy": front.loading },
      front.loading && !front.value
        ? h(Loading, { text: "Loading the front" })
        : h(RankingTable, {
            ...shared,
            found,
            revision: list.revision,
            rows,
            allRows,
            parts,
            selection,
            commands,
            empty,
            onFilter: commands.filter,
          }),
      front.value && h(FrontScatter, { ...shared, rows: passing, selection }),
    ),
    isUnlisted && h(Unlisted, { row: current, result, onAdd: addCurrent }),
    dialog === "filter" && h(FilterDialog, { ...shared, count: rows.length, onClose }),
    dialog === "import" && h(ImportDialog, { onImport: (text) => change("import_rules", { text }), onClose }),
    dialog === "outcomes" &&
      h(OutcomesDialog, { result, onChoose: (names) => change("choose_outcomes", { names }), onClose }),
    dialog?.row && h(Editor, { found, result, row: dialog.row, onSave: save, onClose }),
  );
}

export default function SubgroupRanking(props) {
  const list = useList(props.found);
  if (list.value) return h(Ranking, { ...props, list });
  return h(
    Card,
    { title: "Subgroups", className: "cp-ranking" },
    h(Await, { result: list, text: "Loading the subgroups" }),
  );
}
