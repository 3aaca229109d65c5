// Shows a review: summary, histogram, filters, and one page of rows at a time.
import { element, labelName, tone, verdictParts } from "./verdict.js";
import { say } from "./words.js";

const PAGE_ROWS = 50;
const BINS = 50;
const $ = (id) => document.getElementById(id);

let review;
let shown = [];
let first = 0;

export function showReview(scored) {
  review = scored;
  $("threshold").value = review.threshold;
  $("notes").textContent = review.notes.join("; ");
  $("threshold").hidden = $("threshold-label").hidden = review.threshold === null;
  $("category").hidden = !review.model.categories.length;
  $("show").value = "all";
  $("category").value = $("search").value = "";
  $("results").hidden = false;
  filter();
}

export function redraw() {
  if (!review) return;
  drawChoices();
  drawSummary();
  drawHistogram();
  drawRows();
}

function filter() {
  shown = review.filtered($("show").value, $("category").value, $("search").value);
  first = 0;
  redraw();
}

function drawChoices() {
  const chosen = $("show").value;
  const options = review.model.labels.map((label, index) => new Option(labelName(label), index));
  $("labels").replaceChildren(...options);
  $("show").value = chosen;
}

function drawSummary() {
  const offensive = review.rows.filter((row) => review.isFlagged(row)).length;
  const corrected = review.corrections().length;
  const counts = review.threshold === null ? [corrected] : [offensive, corrected];
  const sentence = review.threshold === null ? "plainSummary" : "summary";
  $("summary").textContent = say(sentence, review.name, review.rows.length, ...counts);
  $("threshold-label").textContent = say("threshold", review.threshold ?? 0);
  $("save-corrections").disabled = !corrected;
}

function drawHistogram() {
  const counts = Array(BINS).fill(0);
  for (const { prediction } of review.rows) {
    if (prediction.label) counts[Math.min(Math.floor(prediction.score * BINS), BINS - 1)]++;
  }
  const bars = counts.map((count, bin) => {
    // On a log scale, or the harmless texts would flatten all other bars.
    const height = (60 * Math.log1p(count)) / Math.log1p(Math.max(...counts, 1));
    const bar = document.createElementNS($("histogram").namespaceURI, "rect");
    const label = (bin + 0.5) / BINS >= (review.threshold ?? 1) ? "OFF" : "NOT";
    const attributes = { x: (400 * bin) / BINS, y: 60 - height, width: 7, height, class: label };
    for (const [name, value] of Object.entries(attributes)) bar.setAttribute(name, value);
    return bar;
  });
  $("histogram").replaceChildren(...bars);
}

function drawRows() {
  const items = shown.slice(first, first + PAGE_ROWS).map((row, index) => {
    const label = review.label(row);
    const name = label ? labelName(label) : say("tooLong");
    const button = element("button", tone(review.model, label), name, row.correction ? " ✎" : "");
    button.dataset.place = first + index;
    return element("li", "", button, ...verdictParts(row.text, row.prediction, review.isFlagged(row)));
  });
  $("rows").replaceChildren(...items);
  $("place").textContent = say("{}–{} / {}", first + !!items.length, first + items.length, shown.length);
  $("previous").disabled = first === 0;
  $("next").disabled = first + PAGE_ROWS >= shown.length;
}

function focusRow(wanted) {
  const place = Math.max(0, Math.min(wanted, shown.length - 1));
  first = place - (place % PAGE_ROWS);
  drawRows();
  $("rows").querySelector(`[data-place="${place}"]`)?.focus();
}

// A corrected row stays in view until the filter changes, so a slip can be undone.
function correct(place) {
  review.correct(shown[place]);
  drawSummary();
  focusRow(place);
}

$("rows").addEventListener("click", ({ target }) => {
  if (target.dataset.place) correct(Number(target.dataset.place));
});
document.addEventListener("keydown", (event) => {
  const busy = event.target.matches("input:not([type=file]), textarea, select");
  if (!review || busy || event.ctrlKey || event.metaKey || event.altKey) return;
  const place = Number(event.target.dataset.place ?? NaN);
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  if (step) focusRow(Number.isNaN(place) ? first : place + step);
  else if (event.key.toLowerCase() === "x" && !Number.isNaN(place)) correct(place);
  else return;
  event.preventDefault();
});
$("threshold").addEventListener("input", ({ target }) => {
  review.threshold = target.valueAsNumber;
  filter();
});
for (const id of ["show", "category", "search"]) $(id).addEventListener("input", filter);
$("previous").addEventListener("click", () => focusRow(first - PAGE_ROWS));
$("next").addEventListener("click", () => focusRow(first + PAGE_ROWS));
