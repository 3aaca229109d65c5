// Connects the page's controls to the service.
import { call, download, predict, setApiKey } from "./api.js";
import { redraw, showReview } from "./results.js";
import { Review } from "./review.js";
import { element, labelName, tone, verdictParts } from "./verdict.js";
import { say, switchLanguage, translatePage } from "./words.js";

const $ = (id) => document.getElementById(id);

let model;
let review;
let chosenFile;
let latestOpening = 0;

async function attempt(work) {
  try {
    await work();
    $("problem").hidden = true;
  } catch (error) {
    const needsKey = error.status === 401;
    $("key-form").hidden = !needsKey;
    $("problem").hidden = needsKey && !$("key").value;
    $("problem").textContent = say("failed", error.message);
  }
}

function on(id, type, work) {
  $(id).addEventListener(type, (event) => {
    event.preventDefault();
    attempt(() => work(event));
  });
}

async function connect() {
  model = await (await call("v1/model")).json();
  $("model").textContent = model.model;
  $("key-form").hidden = true;
}

async function checkText() {
  const text = $("text").value;
  if (!text.trim()) return $("verdict").replaceChildren();
  if (!model) await connect();
  const [prediction] = await predict([text]);
  if (text !== $("text").value) return; // A later keystroke has its own answer coming.
  const label = element("span", tone(model, prediction.label), labelName(prediction.label));
  $("verdict").replaceChildren(label, ...verdictParts(text, prediction, prediction.offensive));
}

function askFor(choice, columns = []) {
  $("choice-form").hidden = false;
  $("column-label").hidden = $("header-label").hidden = choice !== "column";
  $("sheet-label").hidden = choice !== "sheet";
  $("column").replaceChildren(...columns.map((name, index) => new Option(name, index + 1)));
}

async function readChosenFile() {
  const opening = ++latestOpening;
  await connect();
  const limit = model.limits.upload_bytes;
  if (chosenFile.size > limit) throw new Error(say("tooLarge", limit / 1e6));
  const query = new URLSearchParams({ name: chosenFile.name, header: !$("no-header").checked });
  for (const id of ["column", "sheet"]) if ($(id).value) query.set(id, $(id).value);
  $("choice-form").hidden = true;
  $("progress").removeAttribute("value");
  $("progress").hidden = false;
  $("results").inert = true; // A correction made now would vanish with the old file.
  try {
    const table = await (await call(`review/read?${query}`, chosenFile)).json();
    if (table.choices) return askFor("column", table.choices);
    const opened = new Review(query.get("name"), table, model);
    await opened.score((share) => {
      $("progress").value = share;
      return opening === latestOpening;
    });
    if (opening === latestOpening) showReview((review = opened));
  } catch (error) {
    if (error.message.includes("--sheet")) askFor("sheet");
    throw error;
  } finally {
    if (opening === latestOpening) {
      $("progress").hidden = true;
      $("results").inert = false;
    }
  }
}

async function open(file) {
  $("file").value = "";
  if (!file || (review?.unsaved && !confirm(say("unsaved")))) return;
  chosenFile = file;
  $("column").replaceChildren();
  $("sheet").value = "";
  $("no-header").checked = false;
  await readChosenFile();
}

async function save(ending, columns, rows) {
  const saved = JSON.stringify(review.corrections());
  await download(`${review.name.replace(/\.[^.]*$/, "")}-${ending}.csv`, columns, rows);
  if (saved === JSON.stringify(review.corrections())) review.unsaved = false;
}

on("text", "input", checkText);
on("file", "change", ({ target }) => open(target.files[0]));
on("choice-form", "submit", readChosenFile);
on("save-results", "click", () => save("results", ...review.results()));
on("save-corrections", "click", () => save("corrections", ["text", "label"], review.corrections()));
on("key-form", "submit", async () => {
  setApiKey($("key").value.trim());
  await connect();
  await checkText();
});
on("language", "click", () => {
  switchLanguage();
  translatePage();
  redraw();
  return checkText();
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  attempt(() => open(file));
});
addEventListener("beforeunload", (event) => {
  if (review?.unsaved) event.preventDefault();
});

translatePage();
attempt(connect);
