// A result: its headline, and the panels around the chosen effect and cause.
import { Graph, Legend } from "../graph/drawing.js";
import { Await, Button, Card, download, Empty, format, h, Menu, Notes, Notice, Plot } from "../kit/index.js";
import { Select, useAction, useCall, useLinked } from "../kit/index.js";
import { Bars } from "./bars.js";
import { Hypothesis } from "./hypothesis.js";
import { Timeline } from "./timeline.js";

const MOST_LABELLED_EDGES = 14;

export function Findings({ causes, onSettings }) {
  const overview = useCall("temporal_causes.overview", { causes });
  return h(Await, { result: overview }, (whole) => h(Panels, { causes, whole, onSettings }));
}

function Panels({ causes, whole, onSettings }) {
  const [selection, select] = useLinked("relation");
  const effect = (whole.effects.find(({ name }) => name === selection?.effect) ?? whole.effects[0]).name;
  const listed = useCall("temporal_causes.relations", { causes, effect });
  const named = listed.value?.filter(({ cause }) => cause === selection?.cause) ?? [];
  const relation = named.find(({ start }) => start === selection.start) ?? named[0] ?? listed.value?.[0];
  const pick = ({ cause, start }) =>
    select({ effect, cause, ...(listed.value.filter((one) => one.cause === cause).length > 1 && { start }) });
  const options = whole.effects.map(({ name, count }) => ({
    value: name,
    label: `${name} (${format.count(count, "cause")})`,
  }));
  const chooser = h(Select, {
    label: "Effect",
    value: effect,
    options,
    onChange: (name) => select({ effect: name, cause: null }),
  });
  return h(
    "div.cp-temporal",
    { "data-effect": effect },
    h(Headline, { causes, whole, onSettings }),
    h(
      "div.cp-temporal-pair",
      h(
        Card,
        { title: "Causes", term: "temporal cause", actions: chooser, flush: true },
        h(Await, { result: listed }, (rows) => h(Bars, { rows, effect, lags: whole.lags, relation, onPick: pick })),
      ),
      h(Profile, { causes, relation }),
    ),
    h(Timeline, { key: effect, causes, effect }),
    h(
      "div.cp-temporal-pair",
      h(Relations, { whole, effect, relation, select }),
      h("div.cp-stack", h(Hypothesis, { causes, effect, whole }), h(Scores, whole.null)),
    ),
  );
}

function Headline({ causes, whole, onSettings }) {
  const saving = useAction((everything) => download("temporal_causes.export", { causes, everything }));
  const items = [
    { label: "Accepted relations (CSV)", onSelect: () => saving.run(false) },
    { label: "All hypotheses (CSV)", onSelect: () => saving.run(true) },
  ];
  const facts = [
    `${format.count(whole.steps, "step")}${whole.stepLength ? ` of ${whole.stepLength}` : ""} in ${format.count(whole.seriesCount)} series`,
    `delays of up to ${whole.lags.words}`,
    `false discovery rate ${+(100 * whole.fdr).toPrecision(3)}%`,
  ];
  return h(
    Card,
    null,
    h(
      "div.cp-temporal-headline",
      h(
        "div",
        h("p", h("strong", whole.headline)),
        h("p.cp-hint", facts.join(" · ")),
        h(Notes, { notes: whole.notes }),
      ),
      h(
        "div.cp-actions",
        onSettings && h(Button, { icon: "settings", onClick: onSettings }, "Settings"),
        h(Menu, { label: "Export", icon: "download", items }),
      ),
    ),
    h(Notice, null, saving.error),
  );
}

function Profile({ causes, relation }) {
  const drawn = useCall("temporal_causes.profile", relation && { causes, row: relation.row });
  const title = relation && `${relation.words.Effect} after ${relation.cause}`;
  return h(
    Card,
    { title: "Lag profile", term: "lag profile", className: "cp-temporal-profile" },
    relation
      ? h(Await, { result: drawn }, ({ figure, text }) =>
          h("div.cp-temporal-plot", h(Plot, { figure, label: title }), h("p", text)),
        )
      : h(Empty, { title: "No cause to show", text: "Choose another effect." }),
  );
}

function Relations({ whole, effect, relation, select }) {
  const labelled = whole.edges.length <= MOST_LABELLED_EDGES;
  const edges = whole.edges.map((edge) => ({
    ...edge,
    label: labelled
      ? edge.delay
          .replace(" to ", "–")
          .replace(/ minutes?/, "\u202fmin")
          .replace(/ hours?/, "\u202fh")
      : undefined,
    selected: edge.to === effect && edge.from === relation?.cause,
  }));
  const nodes = [...new Set(edges.flatMap(({ from, to }) => [from, to]))].map((id) => ({ id, strong: id === effect }));
  const onNode = ({ id }) => whole.effects.some(({ name }) => name === id) && select({ effect: id, cause: null });
  const onEdge = ({ from, to }) => select({ effect: to, cause: from });
  const entries = [
    [{ sign: 1 }, "raises"],
    [{ sign: -1 }, "lowers"],
    [{ dashed: true }, "changes over time"],
  ];
  const subtitle = whole.cut && `The ${edges.length} clearest`;
  return h(
    Card,
    { title: "All relations", term: "graph of relations", subtitle, className: "cp-temporal-graph" },
    edges.length
      ? h(Graph, {
          label: "Accepted relations",
          nodes,
          edges,
          gap: labelled ? 110 : 52,
          maxHeight: 560,
          onNode,
          onEdge,
        })
      : h(Empty, { title: "No relation was accepted", text: "A longer delay or more data may show one." }),
    edges.length > 0 && h(Legend, { entries }),
  );
}

function Scores({ figure, empirical, spread }) {
  const width = spread > 1 ? `${format.number(spread, 3)} times as wide as theory says` : "as wide as theory says";
  const text = empirical
    ? `The null was fitted to the centre of the scores, and is ${width}.`
    : "There are too few scores to fit a null, so each hypothesis is judged against theory.";
  return h(
    Card,
    { title: "Scores against chance", term: "empirical null" },
    h(Plot, { figure, height: 170, label: "Histogram of all scores, with the null distribution" }),
    h("p.cp-hint", text),
  );
}
