import { Await, call, h, Icon, Notice, useAction, useCall } from "../kit/index.js";
import { navigate } from "./route.js";

/** The built-in examples, or those that suit one `page`. Choosing one opens it on its page. */
export function Examples({ page }) {
  const examples = useCall("loading.examples", {});
  const opening = useAction(async (name) => navigate(await call("loading.open_example", { name })));
  const tile = ({ name, title, description }) =>
    h(
      "button.cp-example",
      { key: name, type: "button", disabled: opening.busy, onClick: () => opening.run(name) },
      h("strong", title, h(Icon, { name: "forward" })),
      h("span.cp-hint", description),
    );
  const tiles = (all) => h("div.cp-examples", all.filter(({ question }) => !page || question === page).map(tile));
  return h("div.cp-stack", h(Await, { result: examples }, tiles), h(Notice, null, opening.error));
}
