// One verdict as elements. Users' text only ever goes into text nodes.
import { say } from "./words.js";

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function highlighted(text, spans) {
  const characters = Array.from(text); // Spans count code points, and strings count UTF-16 units.
  const parts = [];
  let position = 0;
  for (const { start, end } of spans) {
    parts.push(characters.slice(position, start).join(""));
    parts.push(element("mark", "", characters.slice(start, end).join("")));
    position = end;
  }
  return [...parts, characters.slice(position).join("")];
}

// The class that colours a label. Of more than two labels, none is flagged.
export function tone({ labels }, label) {
  return (labels.length === 2 && ["NOT", "OFF"][labels.indexOf(label)]) || "";
}

export const labelName = (label) => (["NOT", "OFF"].includes(label) ? say(label) : label);

export function verdictParts(text, prediction, isFlagged) {
  const shown = isFlagged ? prediction : {};
  return [
    element("span", "score", prediction.score?.toFixed(2) ?? ""),
    element("span", "category", say(shown.category ?? "")),
    element("div", "text", ...highlighted(text, shown.spans ?? [])),
  ];
}
