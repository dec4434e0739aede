// A file that can be read in several ways, as a question.
import { Button, h, Notice } from "../kit/index.js";

// The reader's advice on options is for those who write code. Here controls take its place.
export const causeOf = (text) => text.replace(/\. (Give|Add|Correct) [^"]*=.*$/s, ".");

export function Doubt({ doubt: { name, text, choices }, onAnswer }) {
  const answer = ([label, how]) => h(Button, { key: label, onClick: () => onAnswer(how) }, label);
  const answers = h("div.cp-row", Object.entries(choices).map(answer));
  return h(
    Notice,
    { tone: "warning" },
    h("div.cp-stack", h("strong", `How should ${name} be read?`), causeOf(text), answers),
  );
}
