import { Examples } from "../app/examples.js";
import { Card, Empty, h } from "../kit/index.js";

export default function AskForData({ page, loaded }) {
  if (loaded) {
    const build = h("a.cp-button.cp-primary", { href: "policy" }, "Build a case table");
    const text = "This question needs one row for each case. The case table then serves every page.";
    return h(Card, null, h(Empty, { title: `${loaded} is an event log`, text }, build));
  }
  const upload = h("a.cp-button.cp-primary", { href: "data" }, "Upload a file");
  const text = "Bring a table of your own, or start with an example.";
  return h(Card, null, h(Empty, { title: "No data yet", text }, upload, h(Examples, { page })));
}
