// State: from the server, shared with linked views, and saved.
import { useCallback, useContext, useEffect, useLayoutEffect, useRef, useState } from "./react.js";
import { call } from "./server.js";
import { storage } from "./storage.js";

const { Link, storeId, propsOf } = window.causalprism_dash;
const next = (change, value) => (typeof change === "function" ? change(value) : change);

/** A ref that always holds the newest value, for handlers that outlive a render. */
export function useLatest(value) {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

/**
 * An action's answer: { value, error, loading, reload }. It asks again when `args` change, and not at all while they are
 * falsy. The last value stays while the next one loads.
 */
export function useCall(name, args) {
  const [round, setRound] = useState(0);
  const [answer, setAnswer] = useState({});
  const question = args ? JSON.stringify([name, args, round]) : null;
  useEffect(() => {
    if (!question) return undefined;
    let wanted = true;
    call(name, args).then(
      (value) => wanted && setAnswer({ question, value }),
      (error) => wanted && setAnswer({ question, error: error.message }),
    );
    return () => {
      wanted = false;
    };
  }, [question]);
  const reload = useCallback(() => setRound((count) => count + 1), []);
  if (!question) return { loading: false, reload };
  const loading = answer.question !== question;
  return { value: answer.value, error: loading ? undefined : answer.error, loading, reload };
}

/** Wrap an async handler: { run, busy, error }. `run` never rejects. */
export function useAction(handler) {
  const [state, setState] = useState({ busy: false });
  const latest = useLatest(handler);
  const run = useCallback(async (...args) => {
    setState({ busy: true });
    try {
      const value = await latest.current(...args);
      setState({ busy: false });
      return value;
    } catch (error) {
      setState({ busy: false, error: error.message });
    }
  }, []);
  return { ...state, run };
}

/** Like useState, for the dcc.Store that linked views and the host share. Without such a store it is local state. */
export function useLinked(part, fallback = null) {
  const aioId = useContext(Link);
  const [local, setLocal] = useState(null);
  const store = () => (aioId == null ? undefined : propsOf(storeId(part, aioId)));
  const shared = window.dash_component_api.useDashContext().useSelector(() => store()?.data);
  const latestFallback = useLatest(fallback);
  const set = useCallback(
    (change) => {
      const changed = (value) => next(change, value ?? latestFallback.current);
      if (store()) window.dash_clientside.set_props(storeId(part, aioId), { data: changed(store().data) });
      else setLocal(changed);
    },
    [part, aioId],
  );
  return [(shared === undefined ? local : shared) ?? fallback, set];
}

const unsaved = new Map();
const saving = new Map();

// One request at a time for each key, so that an older value never overtakes a newer one.
function save(key, value) {
  unsaved.set(key, value);
  if (saving.has(key)) return saving.get(key);
  const drain = async () => {
    while (unsaved.has(key)) {
      const newest = unsaved.get(key);
      unsaved.delete(key);
      await call("kit.remember", { key, value: newest });
    }
  };
  saving.set(
    key,
    drain().finally(() => saving.delete(key)),
  );
  return saving.get(key);
}

/** Like useState, saved in the user's workspace: [value, set, ready, error]. `error` says why a save failed. */
export function useSaved(key, initial) {
  const [state, setState] = useState({});
  const latest = useLatest(state.key === key ? (state.value ?? initial) : initial);
  useEffect(() => {
    const settle = (found) => setState((held) => (held.key === key ? held : { key, ...found }));
    let wanted = true;
    Promise.allSettled([saving.get(key)])
      .then(() => call("kit.recall", { key }))
      .then(
        (value) => wanted && settle({ value }),
        (error) => wanted && settle({ error: error.message }),
      );
    return () => {
      wanted = false;
    };
  }, [key]);
  const set = useCallback(
    (change) => {
      const value = next(change, latest.current);
      latest.current = value;
      setState({ key, value });
      save(key, value).catch((error) => setState((held) => ({ ...held, error: error.message })));
    },
    [key],
  );
  return [latest.current, set, state.key === key, state.error];
}

/** Like useState, kept in this browser alone, so that a change makes no request. */
export function useLocal(key, initial) {
  const name = `causalprism ${key}`;
  const [value, setValue] = useState(() => JSON.parse(storage[name] ?? "null") ?? initial);
  const first = useRef(value);
  useEffect(() => {
    if (value !== first.current) storage[name] = JSON.stringify(value ?? null);
    first.current = value;
  }, [value]);
  return [value, setValue];
}

/** A JSON value, once it has stayed the same for a moment. */
export function useDebounced(value, milliseconds = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [JSON.stringify(value)]);
  return settled;
}

/** [ref, { width, height }] of the element that is given the ref. */
export function useSize() {
  const [element, setElement] = useState(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    if (!element) return undefined;
    const measure = () => {
      const { clientWidth: width, clientHeight: height } = element;
      setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, [element]);
  return [setElement, size];
}
