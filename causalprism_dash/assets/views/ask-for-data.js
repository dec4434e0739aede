import { Examples } from "../app/examples.js";
import { Card, Empty, h } from "../kit/index.js";

export default function AskForData({ page, loaded }) {
  const title = loaded ? `${loaded} is not a table` : "No data yet";
  const upload = h("a.cp-button.cp-primary", { href: "data" }, "Upload a file");
  const text = "Bring a table of your own, or start with an example.";
  return h(Card, null, h(Empty, { title, text }, upload, h(Examples, { page })));
}
