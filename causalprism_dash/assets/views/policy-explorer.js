import { Await, h, useCall, useDebounced, useEffect, useLinked, useState } from "../kit/index.js";
import { Budget } from "../policy/budget.js";
import { Cases, GainCurves } from "../policy/charts.js";
import { Check, Drivers } from "../policy/checks.js";
import { Setup } from "../policy/setup.js";
import { Comparison, Rules } from "../policy/tables.js";

export default function PolicyExplorer({ source }) {
  const [fitted, setFitted] = useLinked("fitted policy");
  const [, setBudget] = useLinked("budget");
  const [editing, setEditing] = useState(false);
  const [fittedFrom, setFittedFrom] = useState(source);
  const newest = (fittedFrom === source && fitted) || source;
  const start = useCall("policy_explorer.start", { source: newest });
  const onFitted = (policy) => {
    setBudget(null);
    setFittedFrom(source);
    setFitted(policy);
    setEditing(false);
  };
  return h(Await, { result: start.loading ? { loading: true } : start }, (choices) => {
    if (choices.is_policy && !editing)
      return h(Policy, { key: newest, policy: newest, onChange: () => setEditing(true) });
    return h(Setup, { source: newest, choices, onFitted, onBack: editing && (() => setEditing(false)) });
  });
}

function Policy({ policy, onChange }) {
  const overview = useCall("policy_explorer.overview", { policy });
  return h(Await, { result: overview, text: "Judging the policy on held-out rows" }, (facts) =>
    h(Explorer, { policy, facts, onChange }),
  );
}

/** The slider moves `budget` in the browser. Once it rests, the host and the server hear of it. */
function Explorer({ policy, facts, onChange }) {
  const [shared, share] = useLinked("budget", facts.budget);
  const [, sharePolicy] = useLinked("policy");
  const [budget, setBudget] = useState(shared);
  const rested = useDebounced(budget, 200);
  useEffect(() => share(rested), [rested]);
  useEffect(() => setBudget((held) => (shared === rested ? held : shared)), [shared]);
  const chosen = useCall("policy_explorer.at", { policy, budget: shared });
  const rules = useCall("policy_explorer.rules", { policy, budget: shared });
  useEffect(() => chosen.value && sharePolicy(chosen.value.policy), [chosen.value]);
  const treat = chosen.value?.budget === budget ? chosen.value.treat : null;
  return h(
    "div.cp-policy",
    h(Budget, { policy, facts, budget, setBudget, chosen: { ...chosen, loading: !treat }, onChange }),
    h("div.cp-policy-halves", h(Cases, { facts, budget, treat }), h(GainCurves, { facts, budget })),
    h("div.cp-policy-halves", h(Comparison, { facts, chosen }), h(Rules, { rules })),
    h("div.cp-policy-checks", h(Check, { facts }), h(Drivers, { facts })),
  );
}
