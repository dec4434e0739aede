// Long computations: start, follow, cancel and retry.
import { Button } from "./controls.js";
import { useLatest } from "./hooks.js";
import { Notice } from "./pieces.js";
import { h, useEffect, useState } from "./react.js";
import { call } from "./server.js";

const FIRST_POLL_MS = 60;
const SLOWEST_POLL_MS = 500;
const STARTING = { state: "queued", share: 0, message: "Starting" };
const SETTLING_MS = 50;
const isUnfinished = (status) => status?.state === "queued" || status?.state === "running";

/** The page's saves of new results. A job is forgotten only after them, so that no reload finds it in neither place. */
export const filing = { queue: Promise.resolve() };

/**
 * The job "module.function": { start(args), cancel, retry, running, status }. onDone gets its result.
 * The server files the job under `slot`, so a reloaded page picks it up where it was.
 */
export function useJob(name, slot, onDone) {
  const [status, setStatus] = useState(null);
  const place = { name, slot: String(slot) };
  const done = useLatest(onDone);
  const fail = (error) => setStatus({ state: "failed", message: error.message });

  useEffect(() => {
    let wanted = true;
    setStatus(null);
    call("kit.job_in_slot", place).then(
      (found) => wanted && setStatus((held) => held ?? found),
      () => {},
    );
    return () => {
      wanted = false;
    };
  }, [name, slot]);

  useEffect(() => {
    if (status?.state === "done") {
      Promise.resolve()
        .then(() => done.current?.(status.result))
        .then(() => new Promise((resolve) => setTimeout(resolve, SETTLING_MS)))
        .then(() => filing.queue)
        .then(() => call("kit.dismiss_job", { job: status.id }))
        .then(() => setStatus((held) => (held === status ? null : held)), fail);
    }
    if (!status?.id || !isUnfinished(status)) return undefined;
    const wait = Math.min((status.wait ?? FIRST_POLL_MS) * 1.3, SLOWEST_POLL_MS);
    const update = (found) => setStatus((held) => (held === status ? { ...found, wait } : held));
    // A server that is restarting will say what became of the job once it is back.
    const missed = (error) =>
      error.unreachable ? update({ ...status, message: "Waiting for the server" }) : fail(error);
    const timer = setTimeout(() => call("kit.job_status", { job: status.id }).then(update, missed), wait);
    return () => clearTimeout(timer);
  }, [status]);

  const begin = (action, args) => {
    setStatus(STARTING);
    return call(action, args).then(setStatus, fail);
  };
  return {
    status,
    running: isUnfinished(status),
    start: (args = {}) => begin("kit.start_job", { ...place, arguments: args }),
    retry: () => begin("kit.retry_job", { job: status.id }),
    cancel: () => call("kit.dismiss_job", { job: status.id }).then(() => setStatus(null), fail),
  };
}

/** A bar with a message, and a Cancel button if there is an onCancel. */
export function Progress({ share, message, onCancel }) {
  const percent = Math.round(100 * share);
  return h(
    "div.cp-progress",
    h("div.cp-progress-text", h("span", { role: "status" }, message), h("span.cp-muted", `${percent}%`)),
    h("progress", { max: 100, value: percent, "aria-label": "Progress" }),
    onCancel && h(Button, { small: true, onClick: onCancel }, "Cancel"),
  );
}

/** A job's progress while it runs, its reason if it failed, and otherwise nothing. */
export function JobProgress({ job }) {
  const { status } = job;
  if (job.running) return h(Progress, { ...status, onCancel: status.id && job.cancel });
  if (status?.state !== "failed") return null;
  const retry = status.retry && h(Button, { small: true, onClick: job.retry }, "Try again");
  return h(Notice, { action: retry }, status.message);
}
