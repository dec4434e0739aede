// An effect's causes, each as a bar over the lags at which it acts.
import { Badge, Empty, format, h, Table } from "../kit/index.js";
import { powerOfTen } from "../kit/maths.js";

const isAccepted = (row) => row.verdict === "accepted";

function ticks({ most, size }) {
  const longest = most * size;
  const power = powerOfTen(longest / 4);
  const gaps = [1, 2, 3, 5, 10].map((factor) => factor * power).filter((gap) => gap >= size);
  const gap = gaps.find((one) => longest / one <= 5) ?? size;
  return Array.from({ length: Math.floor(longest / gap + 1e-9) + 1 }, (_, count) => count * gap);
}

export function Bars({ rows, effect, lags, relation, onPick }) {
  if (!rows.length) {
    return h(Empty, {
      title: "No cause stands out",
      text: `Nothing that was recorded acts on ${effect} within ${lags.words}.`,
    });
  }
  const share = (steps) => `${(100 * steps) / (lags.most + 0.5)}%`;
  const marks = (text) =>
    ticks(lags).map((tick) =>
      h("span.cp-lag-tick", { key: tick, style: { left: share(tick / lags.size) } }, text && format.short(tick)),
    );
  const bar = (row) => {
    const look = !isAccepted(row) ? "cp-lag-doubted" : row.strength > 0 ? "cp-lag-raises" : "cp-lag-lowers";
    const style = { left: share(row.start - 0.5), width: share(row.end - row.start + 1) };
    return h(
      "div.cp-lag-track",
      { title: row.words.Delay },
      marks(false),
      h("span.cp-lag-bar", { className: look, style }),
      h("span.cp-unseen", row.words.Delay),
    );
  };
  const name = (row) =>
    h(
      "div.cp-lag-name",
      { className: !isAccepted(row) && "cp-muted", "data-cause": row.cause },
      h("span.cp-clip", { title: row.cause }, row.cause),
      h(
        "span.cp-hint",
        isAccepted(row) ? row.words.Delay : row.verdict,
        isAccepted(row) && row.rare && h(Badge, { tone: "info" }, "rare"),
        isAccepted(row) && row.changes && h(Badge, { tone: "warning" }, "changes"),
      ),
    );
  const ifAccepted = (key) => (row) => (isAccepted(row) ? row.words[key] : "–");
  const columns = [
    { label: "Cause", render: name },
    { label: h("div.cp-lag-axis", h("span", `Delay (${lags.unit})`), h("div", marks(true))), render: bar },
    { label: "Strength", term: "strength of a cause", numeric: true, render: ifAccepted("Strength") },
    { label: "fdr", term: "fdr", numeric: true, render: ifAccepted("fdr") },
  ];
  const isPicked = (row) => row.row === relation?.row;
  return h(
    "div.cp-lag-bars",
    h(Table, { columns, rows, label: `Causes of ${effect}`, onPick, isPicked, maxHeight: 440 }),
  );
}
