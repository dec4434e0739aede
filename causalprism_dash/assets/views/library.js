// The workspace page.
import { addressOf, Delete, Publish, Rename } from "../app/library-dialogs.js";
import { navigate, refresh } from "../app/route.js";
import {
  Await,
  Badge,
  Button,
  call,
  Card,
  download,
  Empty,
  format,
  h,
  Menu,
  Notice,
  Progress,
  Table,
} from "../kit/index.js";
import { useAction, useCall, useEffect, useState } from "../kit/index.js";

const JOB_POLL_MS = 1500;
const when = (time) =>
  time ? new Date(1000 * time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" }) : "";

function ItemMenu({ item, name, publishable, ask, act }) {
  const items = [
    { label: "Rename", icon: "edit", onSelect: () => ask(Rename, item, name) },
    publishable && { label: "Publish", icon: "link", onSelect: () => ask(Publish, item, name) },
    { label: "Export", icon: "download", onSelect: () => act(() => download("workspace.export", item)) },
    { label: "Delete", icon: "remove", onSelect: () => ask(Delete, item, name) },
  ];
  return h(Menu, { label: `More for ${name}`, icon: "more", iconOnly: true, small: true, items });
}

function Analysis({ title, in_use: inUse, own_rules: rules }) {
  return h(
    "span.cp-library-title",
    title,
    inUse && h(Badge, { tone: "info" }, "current"),
    rules > 0 && h(Badge, null, `${format.count(rules, "rule")} of your own`),
  );
}

function DatasetCard({ dataset: { id, name, bytes, analyses }, ask, act }) {
  const open = (action, args, label) => {
    const onClick = () => act(async () => navigate((await call(action, args)) ?? "data"));
    return h(Button, { small: true, "aria-label": `Open ${label}`, onClick }, "Open");
  };
  const buttons = ({ handle, title, publishable }) => {
    const item = { dataset: id, result: handle };
    return h(
      "span.cp-library-buttons",
      open("workspace.open_result", item, title),
      h(ItemMenu, { item, name: title, publishable, ask, act }),
    );
  };
  const columns = [
    { label: "Analysis", render: (row) => h(Analysis, row) },
    { label: "Saved", render: (row) => h("span.cp-muted", when(row.time)) },
    { label: h("span.cp-unseen", "Actions"), numeric: true, render: buttons },
  ];
  const actions = h(
    "span.cp-library-buttons",
    open("dashboard.use", { dataset: id }, name),
    h(ItemMenu, { item: { dataset: id }, name, ask, act }),
  );
  return h(
    Card,
    { title: name, subtitle: format.bytes(bytes), actions, flush: true },
    analyses.length
      ? h(Table, { columns, rows: analyses, label: `Analyses of ${name}` })
      : h("p.cp-library-none", "No analyses yet."),
  );
}

function Links({ links, act }) {
  const revoke = (link) =>
    h(Button, { small: true, onClick: () => act(() => call("workspace.revoke", { token: link.token })) }, "Revoke");
  const columns = [
    { label: "Link", render: (link) => h("a", { href: addressOf(link), target: "_blank" }, link.title) },
    {
      label: "Rows",
      render: (link) => (link.shows_rows ? h(Badge, { tone: "warning" }, "shown") : h("span.cp-muted", "hidden")),
    },
    { label: "Published", render: (link) => h("span.cp-muted", when(link.time)) },
    { label: h("span.cp-unseen", "Actions"), numeric: true, render: revoke },
  ];
  return h(
    Card,
    { title: "Published links", flush: true },
    h(Table, { columns, rows: links, label: "Published links" }),
  );
}

function Storage({ contents: { used_bytes: used, most_bytes: most, loose_bytes: loose, datasets, jobs }, act }) {
  const progress = (job) =>
    h(Progress, { key: job.id, ...job, onCancel: () => act(() => call("kit.dismiss_job", { job: job.id })) });
  const tidy = h(Button, { small: true, onClick: () => act(() => call("workspace.tidy")) }, "Delete them");
  return h(
    Card,
    { title: "Storage" },
    h(Progress, { share: used / most, message: `${format.bytes(used)} of ${format.bytes(most)}` }),
    h(
      "p.cp-hint",
      "Nothing here expires. An export holds every data set and analysis, and opens in any other workspace.",
    ),
    h(
      "div.cp-row",
      h(
        Button,
        { icon: "download", disabled: !datasets.length, onClick: () => act(() => download("workspace.export")) },
        "Export everything",
      ),
      h("a.cp-button", { href: "data" }, "Import a file"),
    ),
    loose > 0 &&
      !jobs.length &&
      h(Notice, { tone: "info", action: tidy }, `Drafts that no data set lists take ${format.bytes(loose)}.`),
    jobs.length > 0 && h("div.cp-stack", h("h3", "Jobs under way"), jobs.map(progress)),
  );
}

export default function Library() {
  const contents = useCall("workspace.contents", {});
  const [question, setQuestion] = useState(null);
  const acting = useAction((change) => change().then(contents.reload));
  useEffect(() => {
    const timer = contents.value?.jobs.length ? setTimeout(contents.reload, JOB_POLL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [contents.value]);
  const handlers = { act: acting.run, ask: (dialog, item, name) => setQuestion({ dialog, item, name }) };
  const onClose = () => {
    setQuestion(null);
    contents.reload();
    refresh();
  };
  const nothing = h(
    Card,
    null,
    h(Empty, {
      title: "Nothing saved yet",
      text: "Each data set that you open, and each analysis that you run, is saved here.",
    }),
  );
  const show = (value) =>
    h(
      "div.cp-library",
      h(
        "div.cp-stack",
        h(Notice, null, acting.error),
        value.datasets.length
          ? value.datasets.map((dataset) => h(DatasetCard, { key: dataset.id, dataset, ...handlers }))
          : nothing,
        value.links.length > 0 && h(Links, { links: value.links, ...handlers }),
      ),
      h(Storage, { contents: value, ...handlers }),
    );
  return h("div", h(Await, { result: contents }, show), question && h(question.dialog, { ...question, onClose }));
}
