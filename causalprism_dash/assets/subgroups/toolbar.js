// The controls in the ranking's head.
import { Button, format, Fragment, h, Menu, Segmented, TextInput } from "../kit/index.js";

function columnItems({ metrics, columns, arrangement, arrange }, commands) {
  const names = columns.map((column) => column.name);
  const allFolded = names.every((name) => arrangement.folded.includes(name));
  const toggle = ({ key, label, hidden }) => ({
    label: `${hidden ? "Show" : "Hide"} ${label}`,
    onSelect: () => arrange.setIn("hidden", key, !hidden),
  });
  return [
    { label: "Other outcomes and costs…", onSelect: commands.outcomes },
    {
      label: allFolded ? "Unfold all covariates" : "Fold all covariates",
      onSelect: () => arrange.update({ folded: allFolded ? [] : names }),
    },
    ...metrics.filter(({ key }) => key !== "effect").map(toggle),
  ];
}

export function Toolbar({ result, selected, commands, ...rest }) {
  const { arrangement, arrange } = rest;
  const scopes = [
    { value: false, label: `Shortlist (${format.count(result.rows.length)})` },
    { value: true, label: `Whole front (${format.count(result.frontSize)})`, disabled: !result.frontSize },
  ];
  const filters = Object.values(arrangement.limits).filter(Boolean).length + arrangement.onlyDiffering;
  const scored = Object.keys(arrangement.weights).length > 0;
  const toggleScore = () =>
    scored ? arrange.update({ weights: {}, sort: null }) : arrange.combine("effect", "coverage");
  const files = [
    { label: "Import rules…", icon: "upload", onSelect: commands.import },
    ...["csv", "json", "sql"].map((suffix) => ({
      label: `Export ${suffix.toUpperCase()}`,
      icon: "download",
      onSelect: () => commands.export(suffix),
    })),
  ];
  const search = { type: "search", label: "Search subgroups", placeholder: "Search", value: arrangement.search };
  const icon = (name, label, onClick, enabled) =>
    h(Button, { quiet: true, icon: name, label, onClick, disabled: !enabled });
  return h(
    Fragment,
    h(Segmented, {
      label: "Which subgroups",
      options: scopes,
      value: arrangement.wholeFront,
      onChange: (wholeFront) => arrange.update({ wholeFront }),
    }),
    h(TextInput, { ...search, onChange: (text) => arrange.update({ search: text }) }),
    h(
      Button,
      { quiet: !filters, icon: "filter", "aria-pressed": filters > 0, onClick: commands.filter },
      filters ? `Filter (${filters})` : "Filter",
    ),
    h(Button, { quiet: !scored, icon: "settings", "aria-pressed": scored, onClick: toggleScore }, "Weigh"),
    h(Menu, { label: "Columns", quiet: true, items: columnItems(rest, commands) }),
    h(
      "span.cp-tools",
      icon("undo", "Undo", () => commands.undo(true), result.canUndo),
      icon("redo", "Redo", () => commands.undo(false), result.canRedo),
      icon("edit", "Edit the selected subgroup", () => commands.edit(selected), selected),
      icon("remove", "Remove the selected subgroup", () => commands.remove(selected), selected),
      h(Menu, { label: "Import and export", icon: "download", iconOnly: true, quiet: true, items: files }),
    ),
    h(Button, { icon: "add", onClick: () => commands.edit({}) }, "Add subgroup"),
  );
}
