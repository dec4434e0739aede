// The selected subgroup's effect, checked on matched pairs.
import { Await, Card, Empty, h, Notice, useCall, useState } from "../kit/index.js";
import { useList, useSelection } from "../subgroups/list.js";
import { PairDots } from "../subgroups/pair-dots.js";
import { PairTable } from "../subgroups/pair-table.js";
import { LovePlot, OverlapChart } from "../subgroups/validation-charts.js";
import { SubgroupSelect } from "../subgroups/words.js";

const CARD = { title: "Check by matching", term: "matching", className: "cp-validation" };

function Evidence({ shown, result }) {
  const [pick, setPick] = useState({});
  const { rule, overlap, pairs, balance } = shown;
  if (!overlap) return h(Empty, { title: "Too few rows to check", text: shown.sentence });
  const linked = { pairs, picked: pick.rule === rule ? pick.pair : null, onPick: (pair) => setPick({ rule, pair }) };
  const arms = { treated: shown.treatedLabel, control: shown.controlLabel };
  return h(
    "div.cp-stack",
    h(Notice, { tone: shown.tone }, shown.sentence),
    h(
      "div.cp-panels",
      h(OverlapChart, { overlap }),
      pairs && h(PairDots, { ...linked, yesNo: result.yesNo }),
      balance && h(LovePlot, { balance }),
    ),
    pairs && h(PairTable, { ...linked, result, arms }),
  );
}

function Validation({ found, opening, list }) {
  const { value: result, revision } = list;
  const { rule, select } = useSelection(result.rows, opening);
  const matched = useCall("effect_validation.matched", rule && { found, rule, revision });
  const actions = h(SubgroupSelect, { label: "Subgroup to check", rows: result.rows, value: rule, onChange: select });
  return h(
    Card,
    { ...CARD, actions, "data-shown": matched.value?.rule },
    h(Await, { result: matched, text: "Matching rows" }, (shown) => h(Evidence, { shown, result })),
  );
}

export default function EffectValidation(props) {
  const list = useList(props.found);
  return list.value ? h(Validation, { ...props, list }) : h(Card, CARD, h(Await, { result: list }));
}
