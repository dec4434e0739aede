// Watches a component's store, and saves each new value with the data set. It shows nothing unless that fails.
import { currentPage, navigate } from "../app/route.js";
import { call, h, Notice, useAction, useEffect, useRef } from "../kit/index.js";
import { filing } from "../kit/jobs.js";

const { propsOf, storeId } = window.causalprism_dash;

export default function Keeper({ link, part, action, saving, known, refresh, open }) {
  const value = window.dash_component_api.useDashContext().useSelector(() => propsOf(storeId(part, link))?.data);
  const saved = useRef(known);
  const save = useAction(async (newest, page) => {
    await call(action, { ...saving, value: newest, page });
    if (refresh && page === currentPage()) navigate(open ?? page);
  });
  useEffect(() => {
    if (!value || value === saved.current) return;
    saved.current = value;
    const page = currentPage();
    filing.queue = filing.queue.then(() => save.run(value, page));
  }, [value]);
  return h(Notice, null, save.error);
}
