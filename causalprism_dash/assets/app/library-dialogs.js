// The questions that the workspace page asks before it changes something.
import { Button, call, Checkbox, Dialog, Field, Fragment, h, JobProgress, Notice } from "../kit/index.js";
import { TextInput, useAction, useJob, useState } from "../kit/index.js";
import { appPath } from "../kit/server.js";

export const addressOf = (link) => location.origin + appPath(link.path);

function Asking({ title, verb, danger, onConfirm, onClose, children }) {
  const confirming = useAction(() => onConfirm().then(onClose));
  const confirm = h(Button, { primary: !danger, danger, disabled: confirming.busy, onClick: confirming.run }, verb);
  const footer = h(Fragment, null, h(Button, { onClick: onClose }, "Cancel"), confirm);
  const onSubmit = (event) => {
    event.preventDefault();
    confirming.run();
  };
  return h(
    Dialog,
    { title, onClose, footer, width: 460 },
    h("form.cp-stack", { onSubmit }, children, h(Notice, null, confirming.error)),
  );
}

export function Rename({ item, name, onClose }) {
  const [text, setText] = useState(name);
  const onConfirm = () => call("workspace.rename", { ...item, name: text });
  return h(
    Asking,
    { title: "Rename", verb: "Save", onConfirm, onClose },
    h(Field, { label: "Name" }, h(TextInput, { value: text, onChange: setText })),
  );
}

export function Delete({ item, name, onClose }) {
  const along = item.result ? "with its edited rules and its links" : "with its analyses, edited rules and links";
  return h(
    Asking,
    {
      title: "Delete for good?",
      verb: "Delete",
      danger: true,
      onConfirm: () => call("workspace.delete", item),
      onClose,
    },
    h("p", h("strong", name), ` will be removed from the disk, ${along}. This cannot be undone.`),
  );
}

export function Publish({ item, name, onClose }) {
  const [withRows, setWithRows] = useState(false);
  const [link, setLink] = useState(null);
  const job = useJob("workspace.publish", item.result, setLink);
  const start = () => job.start({ ...item, with_rows: withRows });
  const footer = link
    ? h(Button, { primary: true, onClick: onClose }, "Done")
    : h(Button, { primary: true, disabled: job.running, onClick: start }, "Make a link");
  const address = (label, path) =>
    h(
      Field,
      { label },
      h(TextInput, { value: addressOf(link) + path, readOnly: true, onFocus: ({ target }) => target.select() }),
    );
  return h(
    Dialog,
    { title: "Publish a report", onClose, footer },
    h(
      "p",
      "Anyone who has the link and can reach this server can read about ",
      h("strong", name),
      ", until you revoke it.",
    ),
    link
      ? address("The report", "")
      : h(Checkbox, { value: withRows, onChange: setWithRows, label: "Let them download the rows of the table too" }),
    link?.shows_rows && address("The rows", "rows.csv"),
    h(JobProgress, { job }),
  );
}
