// The user's list of subgroups and the selection, as every view of one result shares them.
import { call, useEffect, useLinked } from "../kit/index.js";

export const EVERYONE = "everyone";
const lists = new Map();

function createList(found) {
  const listeners = new Set();
  let state = { loading: true, revision: 0 };
  let newest = 0;
  async function refresh() {
    const revision = ++newest;
    const answer = await call("subgroup_ranking.shortlist", { found }).then(
      (value) => ({ value }),
      (error) => ({ error: error.message }),
    );
    if (revision !== newest) return;
    state = { ...answer, loading: false, revision };
    for (const listener of listeners) listener();
  }
  function subscribe(listener) {
    if (!listeners.size) refresh();
    listeners.add(listener);
    return () => listeners.delete(listener);
  }
  async function change(name, args) {
    const rules = await call(name, { found, ...args });
    await refresh();
    return rules;
  }
  return { subscribe, change, read: () => state };
}

/** Like useCall's result, with change(action, args), which edits the list and gives the rules that it added. */
export function useList(found) {
  if (!lists.has(found)) lists.set(found, createList(found));
  const { subscribe, read, change } = lists.get(found);
  return { ...window.React.useSyncExternalStore(subscribe, read), change };
}

/** The selected rule and the one compared with it. `rule` is null for a moment, until the first has been chosen. */
export function useSelection(rows, opening, remembered) {
  const [selection, setSelection] = useLinked("selection");
  const [compared, setCompared] = useLinked("compared");
  const text = typeof selection?.rule === "string" ? selection.rule || EVERYONE : null;
  const select = (rule) => setSelection({ rule });
  const first = rows.some((row) => row.rule === remembered) ? remembered : (rows[0]?.rule ?? EVERYONE);
  // The page opens on a placeholder, unless the host has chosen meanwhile.
  useEffect(() => {
    if (text === null || (text === opening && text !== first)) select(first);
  }, [text === null]);
  const other = typeof compared?.rule === "string" && compared.rule !== text ? compared.rule : null;
  return { rule: text, other, select, compare: (rule) => setCompared(rule ? { rule } : null) };
}
