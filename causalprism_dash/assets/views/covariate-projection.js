// Rows on a map, with one or two subgroups marked, to merge or split.
import { Await, Button, Card, Checkbox, Empty, Field, format, Fragment, h, Help, Notice } from "../kit/index.js";
import { Select, useAction, useCall, useLocal, useRef } from "../kit/index.js";
import { DotMap, MapLegend } from "../subgroups/dot-map.js";
import { useList, useSelection } from "../subgroups/list.js";
import { SubgroupSelect } from "../subgroups/words.js";

const CARD = { title: "Map of rows", term: "projection", className: "cp-projection" };
const COLOURINGS = ["Subgroup", "Arm", "Outcome", "Effect"].map((label) => ({ value: label.toLowerCase(), label }));
const BASES = [
  { value: false, label: "Rules’ covariates" },
  { value: true, label: "All covariates" },
];

function Projection({ found, aio_id, opening, list }) {
  const result = list.value;
  const { rule, other, select, compare } = useSelection(result.rows, opening);
  const [look, setLook] = useLocal(`projection ${aio_id} ${found}`, { colouring: "subgroup", allCovariates: false });
  const setter = (name) => (value) => setLook({ ...look, [name]: value });
  const dots = useCall("covariate_projection.dots", { found, all_covariates: look.allCovariates });
  const members = useCall("covariate_projection.members", rule && { found, rule, other });
  const tried = useRef();
  const editing = useAction(async (name, args) => {
    tried.current = `${rule} ${other}`;
    const [first, second] = await list.change(`covariate_projection.${name}`, args);
    select(first);
    compare(second);
  });

  const actions = h(
    Fragment,
    h(
      Button,
      {
        small: true,
        disabled: editing.busy || !rule,
        title: "Split the selected subgroup where its effect differs most",
        onClick: () => editing.run("split", { rule }),
      },
      "Split",
    ),
    h(
      Button,
      {
        small: true,
        disabled: editing.busy || !other,
        title: other ? "Add the narrowest rule that covers both" : "First choose a subgroup to compare with",
        onClick: () => editing.run("merge", { rule, other }),
      },
      "Merge",
    ),
  );
  const both = {
    error: dots.error ?? members.error,
    loading: dots.loading || members.loading,
    value: dots.value && members.value && { dots: dots.value, ...members.value },
  };
  const draw = (value) => {
    const shown = { ...value, ...look, result, isComparing: Boolean(other) };
    const count = value.codes.length < value.dots.rows ? `${format.count(value.codes.length)} of ` : "";
    const facts = `${count}${format.count(value.dots.rows, "row")} · stress ${value.dots.stress.toFixed(2)}`;
    const hide = h(Checkbox, { label: "Hide other rows", value: look.hideOthers, onChange: setter("hideOthers") });
    return h(
      Fragment,
      h(MapLegend, shown),
      h(DotMap, shown),
      h("div.cp-map-foot", hide, h("span.cp-hint", facts, h(Help, { term: "stress" }))),
    );
  };
  const choice = (name, options, naming) =>
    h(Field, naming, h(Select, { options, value: look[name], onChange: setter(name) }));
  return h(
    Card,
    { ...CARD, actions, "data-shown": both.value?.rule },
    h(
      "div.cp-map-controls",
      h(SubgroupSelect, { label: "Subgroup to mark", rows: result.rows, value: rule, onChange: select }),
      h(SubgroupSelect, {
        label: "Subgroup to compare with",
        placeholder: "Compare with…",
        rows: result.rows,
        value: other,
        onChange: compare,
      }),
    ),
    h(Notice, null, tried.current === `${rule} ${other}` && editing.error),
    h(Await, { result: both, text: "Laying out the rows" }, draw),
    h(
      "div.cp-map-controls",
      choice("colouring", COLOURINGS, { label: "Colour by", term: look.colouring === "effect" && "modelled effect" }),
      choice("allCovariates", BASES, { label: "Lay out by" }),
    ),
  );
}

export default function CovariateProjection(props) {
  const list = useList(props.found);
  if (list.value?.covariates.length) return h(Projection, { ...props, list });
  const nothing = () => h(Empty, { title: "Nothing to map", text: "This study has no covariates." });
  return h(Card, CARD, h(Await, { result: list }, nothing));
}
