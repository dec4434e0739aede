// A verdict on the selected subgroup's effect, with every check beneath it.
import { NegativeControl, NewData, OtherOutcomes, Stability } from "../evidence/further.js";
import { Finding, Section, TextTable } from "../evidence/pieces.js";
import { Await, Badge, Card, Empty, h, Notice, Plot, useCall, useDebounced, useState } from "../kit/index.js";
import { useList, useSelection } from "../subgroups/list.js";
import { SubgroupSelect } from "../subgroups/words.js";

const CARD = { title: "Can I trust this number?", term: "evidence", className: "cp-evidence" };
const GRADES = { "holds up": ["good", "Holds up"], doubtful: ["warning", "Doubtful"], unclear: ["info", "Unclear"] };
const PLOT_HEIGHT = 190;
// These checks are the slowest answer to a selection, so the linked views go first.
const YIELD_MS = 250;

function Checks({ shown, asking }) {
  const { checks, figures } = shown;
  const finding = (name) => h(Finding, { check: checks[name] });
  const plot = (name, label) => figures[name] && h(Plot, { figure: figures[name], height: PLOT_HEIGHT, label });
  return h(
    "div.cp-evidence-grid",
    h(
      Section,
      { title: "Do the methods agree?", term: "agreement" },
      plot("agreement", "The effect by four methods"),
      finding("Agreement of methods"),
      finding("Influential rows"),
    ),
    h(
      Section,
      { title: "Are the arms alike?", term: "effective rows" },
      plot("balance", "Balance of the covariates before and after weighting"),
      finding("Overlap"),
      finding("Balance"),
    ),
    h(
      Section,
      { title: "Could a hidden cause explain it?", term: "robustness value" },
      plot("contour", "The effect that is left under a hidden confounder of each strength"),
      finding("Hidden confounding"),
    ),
    h(
      Section,
      { title: "Do fake effects vanish?", term: "placebo" },
      plot("placebo", "The effects of fake treatments beside the real one"),
      finding("Placebo"),
      h(NegativeControl, { ...asking, shown }),
      finding("Negative control"),
    ),
  );
}

function Evidence({ shown, asking }) {
  if (shown.tooFew) return h(Empty, { title: "Too few rows to judge", text: shown.tooFew });
  const [tone, label] = GRADES[shown.grade];
  const conditions = shown.conditions.length > 0;
  return h(
    "div.cp-stack",
    h(
      Notice,
      { tone },
      h("p.cp-verdict-text", h(Badge, { tone }, label), " ", shown.verdict),
      h("p.cp-hint", shown.untestable),
    ),
    h(Checks, { shown, asking }),
    h(
      "div.cp-evidence-grid.cp-evidence-further",
      h(
        Section,
        { title: "Is the subgroup real?", term: "stability" },
        h(Finding, { check: shown.checks["How the rule was chosen"] }),
        h("p", shown.heterogeneity),
        conditions && h(TextTable, { rows: shown.conditions, label: "What each condition adds" }),
        conditions && h(Stability, { ...asking, shown }),
      ),
      asking.about.mined && h("div.cp-stack", h(OtherOutcomes, { ...asking, shown }), h(NewData, { ...asking, shown })),
    ),
  );
}

function Panel({ result, opening, about, rows, list }) {
  const { rule, select } = useSelection(rows, opening);
  const [revision, setRevision] = useState(0);
  const asked = useDebounced(rule, YIELD_MS);
  const answer = useCall("evidence_panel.show", asked && { result, rule: asked, revision: [revision, list?.revision] });
  const shown = { ...answer, loading: answer.loading || asked !== rule };
  const asking = { result, about, list, onDone: () => setRevision((count) => count + 1) };
  const actions = h(SubgroupSelect, { label: "Subgroup to judge", rows, value: rule, onChange: select });
  return h(
    Card,
    { ...CARD, actions, "data-shown": shown.value?.rule },
    h(Await, { result: shown, text: "Weighing the evidence" }, (value) => h(Evidence, { shown: value, asking })),
  );
}

function OfSubgroups(props) {
  const list = useList(props.result);
  return list.value ? h(Panel, { ...props, list, rows: list.value.rows }) : h(Card, CARD, h(Await, { result: list }));
}

export default function EvidencePanel({ rules, ...props }) {
  const about = useCall("evidence_panel.about", { result: props.result });
  if (!about.value || about.loading) return h(Card, CARD, h(Await, { result: { ...about, value: undefined } }));
  const rows = rules.map((rule) => ({ rule, name: rule }));
  return h(about.value.mined ? OfSubgroups : Panel, { ...props, rows, about: about.value });
}
