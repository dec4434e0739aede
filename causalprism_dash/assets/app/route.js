// Moving between the dashboard's pages. The server draws whichever page the store "cp-route" names.
import { appPath } from "../kit/server.js";

let visits = 0;

export const currentPage = () => location.pathname.slice(appPath().length) || "data";

/** Draw the present page again. */
export function refresh() {
  window.dash_clientside.set_props("cp-route", { data: { page: currentPage(), visit: ++visits } });
}

export function navigate(page) {
  if (page !== currentPage()) history.pushState(null, "", appPath(page));
  refresh();
}

/** The page on show, and a number that rises each time that it is drawn. */
export function useRoute() {
  const { useSelector } = window.dash_component_api.useDashContext();
  return useSelector(() => window.causalprism_dash.propsOf("cp-route")?.data) ?? { page: currentPage(), visit: 0 };
}
