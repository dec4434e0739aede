// The ranking's table: one row for each subgroup.
import { Empty, h, Menu, useEffect, useMemo, useRef, useSize, useState } from "../kit/index.js";
import { clamp } from "../kit/maths.js";
import { ConditionCell, EffectCell, effectScale, MetricCell, RuleCell, ScoreCell } from "./cells.js";
import { NAMED_LEVELS } from "./distribution.js";
import { CovariateHeader, EffectHint, MetricHeader, PlainHeader } from "./headers.js";
import { MarkCell, useMarks } from "./marks.js";
import { SCORE } from "./ranking.js";
import { placeAfter, useWindow } from "./windowing.js";
import { RuleWords, title } from "./words.js";

const [LINE_HEIGHT, ROW_PADDING, RULE_MARGINS, MOST_LINES] = [17, 10, 74, 4];
const FIRST_MARKS = 25;
const WIDTHS = { effect: 304, evidence: 112, score: 150, metric: 128, narrowMetric: 92, folded: 26, expanded: 220 };

function covariateWidth(column) {
  const levels = column.levels ?? [];
  const named = clamp(4 + 5.6 * Math.max(...levels.map((level) => level.length)), 16, 50);
  const circles = 20 + (levels.length > NAMED_LEVELS ? 13 : named) * (levels.length + Boolean(column.more));
  return Math.max(circles, column.date ? 120 : 0, clamp(30 + 6.4 * column.label.length, 88, 150));
}

/** The rule that sets the height of all rows: the longest, apart from a few in a long list. */
function wordiest(rows) {
  const lengths = rows.map((row) => [title({ parts: row.parts }).length, row]).sort(([a], [b]) => b - a);
  return lengths[Math.floor(rows.length / 40)]?.[1];
}

/** Each column after the rule's: { key, width, head, cell(row) }. */
function tableColumns({ result, columns, metrics, parts, x, marks, arrangement, arrange, onFilter }) {
  const header = (metric, hint) => h(MetricHeader, { key: metric.key, metric, arrangement, arrange, onFilter }, hint);
  const score = parts.length > 0 && {
    width: WIDTHS.score,
    head: header({ key: SCORE, label: "Score", term: "score" }, h("span", "0 to 100")),
    cell: (row) => h(ScoreCell, { row, parts }),
  };
  const ofMetric = (metric) =>
    metric.key === "effect"
      ? {
          width: WIDTHS.effect,
          head: header(metric, h(EffectHint, { result, flipped: metric.flipped })),
          cell: (row) => h(EffectCell, { row, result, x }),
        }
      : {
          width: (metric.heading ?? metric.label).length > 8 ? WIDTHS.metric : WIDTHS.narrowMetric,
          head: header(metric),
          cell: (row) => h(MetricCell, { row, metric, isScored: metric.key in arrangement.weights }),
        };
  const ofCovariate = (column, place) => {
    const [folded, expanded] = [arrangement.folded, arrangement.expanded].map((names) => names.includes(column.name));
    const wide = Math.max(WIDTHS.expanded, 56 * (column.levels?.length ?? 0));
    return {
      width: folded ? WIDTHS.folded : expanded ? wide : covariateWidth(column) + (place ? 0 : 20),
      className: place ? "cp-covariate" : "cp-covariate cp-first",
      head: h(CovariateHeader, { key: `of ${column.name}`, column, folded, expanded, arrange, isFirst: !place }),
      cell: (row) => h(ConditionCell, { row, column, folded }),
    };
  };
  const evidence = {
    width: WIDTHS.evidence,
    head: h(PlainHeader, { key: "evidence", label: "Evidence", hint: "checks", term: "evidence mark" }),
    cell: (row) => h(MarkCell, { mark: marks.get(row.rule) }),
  };
  const [effect, ...others] = metrics.filter((metric) => !metric.hidden).map(ofMetric);
  return [score, effect, evidence, ...others, ...columns.map(ofCovariate)].filter(Boolean);
}

export function RankingTable({ found, revision, rows, allRows, selection, commands, empty, ...rest }) {
  const [measure, { width }] = useSize();
  const x = useMemo(() => effectScale(allRows, rest.result.overall), [allRows]);
  const [inSight, setInSight] = useState([]);
  // While there is a score, rows come into sight as the weights move, and that must not need the server.
  const wanted = rest.parts.length ? [] : inSight;
  const listed = rest.result.rows.slice(0, FIRST_MARKS).map((row) => row.rule);
  const chosen = allRows.some((row) => row.rule === selection.rule) ? [selection.rule] : [];
  const marks = useMarks(found, revision, [...chosen, ...wanted, ...listed]);
  const columns = tableColumns({ ...rest, x, marks });
  const others = columns.reduce((sum, column) => sum + column.width, 0);
  const longest = useMemo(() => wordiest(allRows), [allRows]);
  const [measureWords, words] = useSize();
  const ruleWidth = clamp(width - others, clamp(0.31 * width, 270, 460), 620);
  const lines = clamp(Math.round(words.height / LINE_HEIGHT), 2, MOST_LINES);
  const rowHeight = lines * LINE_HEIGHT + ROW_PADDING;
  const view = useWindow(rows, rowHeight, measure);
  const selected = rows.findIndex((row) => row.rule === selection.rule);
  const drawn = rows.slice(view.first, view.last + 1).map((row) => row.rule);
  useEffect(() => setInSight(drawn), [drawn.join()]);
  const toFocus = useRef(false);
  useEffect(() => view.reveal(selected), [selection.rule, selected < 0]);
  useEffect(() => view.reveal(0), [JSON.stringify(rest.arrangement.sort)]);
  useEffect(() => {
    const row = toFocus.current === selection.rule && view.element.current.querySelector("tr[aria-selected=true]");
    if (!row) return;
    row.focus({ preventScroll: true });
    toFocus.current = false;
  });

  const onKeyDown = (row, place) => (event) => {
    if (event.target !== event.currentTarget) return;
    const next = placeAfter(event.key, place, rows.length);
    const pick = () => selection[event.shiftKey ? "compare" : "select"](row.rule);
    const command = { Enter: pick, " ": pick, F2: () => commands.edit(row), Delete: () => commands.remove(row) }[
      event.key
    ];
    if (next === undefined && !command) return;
    event.preventDefault();
    toFocus.current = (event.key === "Delete" ? (rows[place + 1] ?? rows[place - 1]) : rows[next])?.rule ?? false;
    if (command) command();
    else selection.select(rows[next].rule);
  };
  const tabStop = selected >= view.first && selected <= view.last ? selected : view.first;
  const drawRow = (row, place) => {
    const isCompared = row.rule === selection.other;
    const compare = () => selection.compare(isCompared ? null : row.rule);
    const items = [
      { label: "Edit or rename", icon: "edit", onSelect: () => commands.edit(row) },
      {
        label: isCompared ? "Stop comparing" : "Compare with the selected",
        icon: "link",
        disabled: place === selected,
        onSelect: compare,
      },
      { label: "Remove", icon: "remove", onSelect: () => commands.remove(row) },
    ];
    const tabIndex = place === tabStop ? 0 : -1;
    const menu = h(Menu, {
      label: `Actions for subgroup ${place + 1}`,
      icon: "more",
      iconOnly: true,
      quiet: true,
      small: true,
      tabIndex,
      items,
    });
    return h(
      "tr",
      {
        key: row.rule,
        tabIndex,
        "data-rule": row.rule,
        "aria-rowindex": place + 2,
        "aria-selected": place === selected,
        onClick: (event) => (event.shiftKey || event.ctrlKey || event.metaKey ? compare() : selection.select(row.rule)),
        onDoubleClick: () => commands.edit(row),
        onKeyDown: onKeyDown(row, place),
      },
      h("td", h(RuleCell, { row, rank: place + 1, isCompared }, menu)),
      columns.map(({ className, cell }, key) => h("td", { key, className }, cell(row))),
      h("td"),
    );
  };

  const widths = [ruleWidth, ...columns.map((column) => column.width), undefined];
  const hint = rest.arrangement.sort ? "Sorted by your choice" : "Best first";
  const style = { minWidth: ruleWidth + others, "--cp-lines": lines, "--cp-row-height": `${rowHeight}px` };
  const head = h(
    "tr",
    h(PlainHeader, { label: "Subgroup", hint, term: "subgroup" }),
    columns.map((column) => column.head),
    h("td"),
  );
  return h(
    "div.cp-scroll.cp-ranking-table",
    view.frame,
    h(
      "table",
      { role: "grid", "aria-label": "Subgroups", "aria-rowcount": rows.length + 1, style },
      h(
        "colgroup",
        widths.map((width, key) => h("col", { key, style: { width } })),
      ),
      h("thead", head),
      h("tbody", view.rows(drawRow)),
    ),
    !rows.length && h(Empty, empty),
    longest &&
      h(
        "div.cp-rule-ruler",
        { ref: measureWords, style: { width: ruleWidth - RULE_MARGINS } },
        h(RuleWords, { row: longest }),
      ),
  );
}
