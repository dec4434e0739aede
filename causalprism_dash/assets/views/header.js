// The dashboard's header: its pages, the data set in use, the theme and the user.
import { navigate, refresh, useRoute } from "../app/route.js";
import {
  Button,
  call,
  download,
  h,
  Icon,
  Menu,
  Notice,
  Select,
  useAction,
  useCall,
  useEffect,
  useLayoutEffect,
  useLocal,
} from "../kit/index.js";
import { appPath } from "../kit/server.js";

const ICON = new URL("../app/icon.svg", import.meta.url);

// A link to a page changes the page in place.
function useLinks(tabs) {
  useEffect(() => {
    const follow = (event) => {
      const link = event.target.closest("a[href]");
      const tab = link && tabs.find(({ name }) => link.href === location.origin + appPath(name));
      if (!tab || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      navigate(tab.name);
    };
    addEventListener("click", follow);
    addEventListener("popstate", refresh);
    refresh();
    return () => {
      removeEventListener("click", follow);
      removeEventListener("popstate", refresh);
    };
  }, []);
}

function ThemeSwitch() {
  const [dark, setDark] = useLocal("dark", matchMedia("(prefers-color-scheme: dark)").matches);
  useLayoutEffect(() => {
    document.documentElement.dataset.bsTheme = dark ? "dark" : "light";
  }, [dark]);
  const label = dark ? "Use the light theme" : "Use the dark theme";
  return h(Button, { quiet: true, icon: "moon", label, onClick: () => setDark(!dark) });
}

function ReportMenu({ writing }) {
  const items = [
    { label: "Download the report", onSelect: () => writing.run(false) },
    { label: "Download it with individual rows", onSelect: () => writing.run(true) },
  ];
  return h(Menu, { label: writing.busy ? "Writing…" : "Report", icon: "download", items, disabled: writing.busy });
}

export default function Header({ tabs }) {
  const { page, visit } = useRoute();
  const { value: { datasets = [], user, sign_out: signOut } = {}, error } = useCall(
    "dashboard.header",
    visit && { visit },
  );
  const switching = useAction((dataset) => call("dashboard.use", { dataset }).then(refresh));
  const writing = useAction((rows) => download("dashboard.report", { rows }));
  useLinks(tabs);
  useEffect(() => {
    document.title = [tabs.find(({ name }) => name === page)?.label, "CausalPrism"].filter(Boolean).join(" · ");
  }, [page]);
  const tab = ({ name, label }) =>
    h("a", { key: name, href: appPath(name), "aria-current": name === page ? "page" : undefined }, label);
  const options = datasets.map(({ id, name }) => ({ value: id, label: name }));
  const inUse = h(Select, { label: "Data set in use", value: datasets[0]?.id, options, onChange: switching.run });
  return h(
    "header.cp-header",
    h("span.cp-brand", h("img", { src: ICON, alt: "" }), "CausalPrism"),
    h("nav", { "aria-label": "Pages" }, tabs.map(tab)),
    h(
      "div.cp-actions",
      h(Notice, null, error ?? switching.error ?? writing.error),
      datasets.length > 0 && h("span.cp-in-use", h(Icon, { name: "table" }), inUse),
      datasets.length > 0 && h(ReportMenu, { writing }),
      h(ThemeSwitch),
      user && h("span.cp-muted", user),
      signOut && h("form", { method: "post", action: signOut }, h(Button, { small: true, type: "submit" }, "Sign out")),
    ),
  );
}
