// The state of a file under review: its rows, the threshold and the corrections.
import { predict } from "./api.js";
import { tone } from "./verdict.js";

const TEXTS_PER_CALL = 500;
const CHARACTERS_PER_CALL = 100_000;
const NEAR_THRESHOLD = 0.1;

const searchable = (text) =>
  text.toLocaleLowerCase("tr").normalize("NFD").replace(/\p{M}/gu, "").replaceAll("ı", "i");

export class Review {
  unsaved = false;

  constructor(name, { columns, rows, texts, notes }, model) {
    this.name = name;
    this.columns = columns;
    this.notes = notes;
    this.model = model;
    this.threshold = model.threshold;
    this.rows = rows.map((cells, index) => ({ cells, text: texts[index], prediction: {} }));
  }

  async score(onProgress) {
    const limit = this.model.limits.characters;
    const scorable = this.rows.filter(({ text }) => text.length <= limit || [...text].length <= limit);
    for (let start = 0, end = 0; start < scorable.length; start = end) {
      const last = Math.min(start + TEXTS_PER_CALL, scorable.length);
      for (let size = 0; end < last && size < CHARACTERS_PER_CALL; end++) size += scorable[end].text.length;
      const part = scorable.slice(start, end);
      const predictions = await predict(part.map((row) => row.text));
      part.forEach((row, index) => {
        row.prediction = predictions[index];
        row.searchable = searchable(row.text);
      });
      if (onProgress(end / scorable.length) === false) return;
    }
    // A text that could not be scored needs a person most, so it comes first.
    this.ranked = this.rows.toSorted((a, b) => (b.prediction.score ?? 2) - (a.prediction.score ?? 2));
  }

  // Until the slider moves, labels are the service's own, with its policy's thresholds.
  predicted({ prediction }) {
    if (!prediction.label || this.threshold === this.model.threshold) return prediction.label;
    return this.model.labels[Number(prediction.score >= this.threshold)];
  }

  label(row) {
    return row.correction ?? this.predicted(row);
  }

  isFlagged(row) {
    return tone(this.model, this.label(row)) === "OFF";
  }

  correct(row) {
    const { labels } = this.model;
    const label = labels.at(labels.indexOf(this.label(row) ?? labels[0]) + 1 - labels.length);
    row.correction = label === this.predicted(row) ? undefined : label;
    this.unsaved = this.corrections().length > 0;
  }

  corrections() {
    return this.rows.filter((row) => row.correction).map((row) => [row.text, row.correction]);
  }

  filtered(show, category, search) {
    const wanted = searchable(search);
    const shown = {
      all: () => true,
      unsure: (row) =>
        this.threshold === null
          ? row.prediction.score < 0.5
          : Math.abs(row.prediction.score - this.threshold) < NEAR_THRESHOLD,
      corrected: (row) => row.correction,
    }[show] ?? ((row) => this.label(row) === this.model.labels[show]);
    return this.ranked.filter(
      (row) =>
        shown(row) &&
        (!category || row.prediction.category === category) &&
        (!wanted || row.searchable?.includes(wanted)),
    );
  }

  results() {
    const taken = this.columns.map((name) => name.toLowerCase());
    const free = (name) => (taken.includes(name) ? free(`nezaket_${name}`) : name);
    const rows = this.rows.map((row) => [
      ...row.cells,
      this.label(row) ?? "",
      String(row.prediction.score ?? ""),
      (this.isFlagged(row) && row.prediction.category) || "",
      row.correction ? "yes" : "",
    ]);
    return [[...this.columns, ...["label", "score", "category", "corrected"].map(free)], rows];
  }
}
