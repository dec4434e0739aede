// The what-if panel. Every knob is answered in the browser, from the equations that the server exports.
import { Await, Card, h, Notes, Notice, useCall, useLinked, useMemo, useState } from "../kit/index.js";
import { Board } from "../whatif/board.js";
import { ProfileMap } from "../whatif/map.js";
import { answer, SIDES, useProfiles } from "../whatif/profiles.js";
import { RowPicker } from "../whatif/rows.js";
import { Target } from "../whatif/target.js";
import { Tracker } from "../whatif/tracker.js";
import { Certainty, ProfileCard, reason } from "../whatif/verdict.js";

const HOW_TO =
  "Turn a knob or type a value, and its effects follow along the arrows. × lets a variable follow its causes again.";

export default function WhatIf({ model: given }) {
  const [handle] = useLinked("model", given);
  return handle ? h(Opened, { key: handle, handle }) : null;
}

function Opened({ handle }) {
  const result = useCall("what_if_panel.open_model", { model: handle });
  return h(Await, { result, text: "Opening the model" }, (model) => h(Panel, { model, handle }));
}

function Panel({ model, handle }) {
  const { profiles, settled, put, change } = useProfiles(model);
  const [picking, setPicking] = useState(null);
  const A = useMemo(() => answer(model, profiles.A), [profiles.A]);
  const answers = { A, B: useMemo(() => profiles.B && answer(model, profiles.B), [profiles.B]) ?? A };
  const card = (side) => {
    const handlers = {
      onSet: (profile) => put({ [side]: profile }),
      onCopy: () => put({ B: profiles.A }),
      onPick: () => setPicking(side),
    };
    return h(ProfileCard, { key: side, model, side, profile: profiles[side], answer: answers[side], ...handlers });
  };
  const pick = (profile) => {
    put({ [picking]: profile });
    setPicking(null);
  };
  const shared = { model, handle, settled, put };
  return h(
    "div.cp-what-if",
    h(
      "div.cp-what-if-grid",
      h(
        Card,
        { title: model.title ?? "What if?", term: "what if" },
        h(Notice, { tone: "info" }, model.disclaimer),
        h("div.cp-profiles", SIDES.map(card)),
        h(
          Notice,
          { tone: "warning" },
          !model.edges.some(({ to }) => to === model.outcome) &&
            `In this graph nothing leads to ${model.outcome}, so no change can move it.`,
        ),
        h("div.cp-reason", h("p", profiles.B ? reason(model, answers) : HOW_TO), h(Certainty, shared)),
        h(Board, { model, profiles, answers, change }),
        h(Notes, { notes: model.notes }),
      ),
      h(
        "div.cp-what-if-side",
        h(Target, shared),
        model.show_rows && h(ProfileMap, { ...shared, answers, compares: Boolean(profiles.B) }),
        h(Tracker, shared),
      ),
    ),
    picking && h(RowPicker, { model, handle, side: picking, onPick: pick, onClose: () => setPicking(null) }),
  );
}
