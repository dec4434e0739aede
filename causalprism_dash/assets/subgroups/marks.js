// The mark for each subgroup's evidence. Marks arrive one by one, after the list is drawn.
import { Badge, call, h, Icon, useDebounced, useEffect, useState } from "../kit/index.js";

const IDLE_MS = 700;
const LOOKS = {
  "holds up": { tone: "good", icon: "check", text: "Holds up" },
  doubtful: { tone: "warning", icon: "warning", text: "Doubtful" },
  unclear: { text: "No clear effect" },
  unchecked: { text: "Not checked" },
};

/** Marks by rule, for the wanted rules and all that were wanted before. A new revision asks again. */
export function useMarks(found, revision, rules) {
  const [marks, setMarks] = useState(new Map());
  // Marks wait while the user selects or scrolls, so that they do not hold up the other views.
  const isIdle = useDebounced(rules, IDLE_MS).join() === rules.join();
  const next = isIdle && rules.find((rule) => marks.get(rule)?.revision !== revision);
  useEffect(() => {
    if (!next) return;
    call("subgroup_ranking.evidence_mark", { found, rule: next })
      .catch((error) => ({ grade: "unchecked", verdict: error.message }))
      .then((mark) => setMarks((known) => new Map(known).set(next, { ...mark, revision })));
  }, [next, revision]);
  return marks;
}

export function MarkCell({ mark }) {
  if (!mark) return h("span.cp-hint", { title: "Not checked yet. Select the subgroup to check it." }, "…");
  const { tone, icon, text } = LOOKS[mark.grade];
  return h(Badge, { tone, title: mark.verdict, "data-grade": mark.grade }, icon && h(Icon, { name: icon }), text);
}
