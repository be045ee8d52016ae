// The editor of one axis: feature words, each with a weight.

import { $, asker, copyOf, element, isolated, phrase, reader, wordButton } from "./explorer-page.js";

let featureWords = new Set();

export function offerFeatureWords(words) {
  featureWords = new Set(words);
  const options = document.createDocumentFragment();
  for (const value of words) options.append(Object.assign(element("option"), { value }));
  $("feature-words").replaceChildren(options);
}

export const isFeatureWord = (name) => featureWords.has(name);

export function axisLabel(terms) {
  const parts = terms.map(([name, weight]) => {
    const size = Math.abs(weight);
    return `${weight < 0 ? "−" : "+"} ${size === 1 ? "" : `${size} × `}${isolated(name)}`;
  });
  return parts.join(" ").replace(/^\+ /, "");
}

export class AxisEditor {
  #terms = new Map();
  #ask = asker();
  #reading = Promise.resolve();

  constructor(form, changed, neighbourList) {
    Object.assign(this, { changed, neighbourList });
    this.list = form.querySelector("ul");
    this.input = form.querySelector("input");
    this.offer = form.querySelector(".offer");
    form.addEventListener("submit", (event) => event.preventDefault());
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.#addTyped();
    });
    this.input.addEventListener("input", (event) => {
      const picked = !event.inputType || event.inputType === "insertReplacementText";
      if (picked && featureWords.has(this.input.value)) this.#addTyped();
    });
  }

  // A weight of 0 keeps its word in view, and out of the query.
  get terms() {
    return [...this.#terms].filter(([, weight]) => weight);
  }

  set terms(terms) {
    this.#terms = new Map(terms);
    this.list.replaceChildren(...[...this.#terms].map(([name, weight]) => this.#chip(name, weight)));
  }

  // The box is free at once and entries are read in turn, so that quick typing loses nothing.
  #addTyped() {
    const typed = this.input.value;
    if (!typed.trim()) return;
    this.input.value = "";
    this.input.focus();
    this.#reading = this.#reading.then(() => this.#read(typed));
  }

  // The server reads what was typed, so the box takes all that `legivec rank` does.
  async #read(typed) {
    document.querySelector("main").ariaBusy = "true";
    const read = await this.#ask(`axis?${new URLSearchParams({ typed, ...reader() })}`);
    if (read?.terms) return this.#add(read.terms);
    this.input.value = `${typed} ${this.input.value}`.trim();
    document.querySelector("main").ariaBusy = "false";
    if (!read) return;
    const buttons = read.near.map((name) => wordButton(name, () => this.#replace(read.unknown, name)));
    this.offer.replaceChildren(phrase(buttons.length ? "nearest" : "unknown", isolated(read.unknown)), ...buttons);
    if (read.neighbours.length) this.offer.append(element("br"), ...this.neighbourList(read.unknown, read.neighbours));
  }

  #replace(unknown, name) {
    const typed = this.input.value.normalize("NFKC").toLowerCase().replace(/[\s_]+/g, " ");
    const place = typed.lastIndexOf(unknown);
    this.input.value = place < 0 ? name : typed.slice(0, place) + name + typed.slice(place + unknown.length);
    this.#addTyped();
  }

  #add(terms) {
    const sums = new Map();
    for (const [name, weight] of terms) sums.set(name, (sums.get(name) ?? 0) + weight);
    this.terms = [...this.#terms, ...sums];
    this.offer.replaceChildren();
    this.changed();
  }

  #chip(name, weight) {
    const chip = copyOf("term");
    const [label, number, remove] = chip.children;
    label.textContent = name;
    chip.classList.toggle("against", weight < 0);
    Object.assign(number, { value: weight, ariaLabel: phrase("weight", name) });
    number.addEventListener("input", () => {
      const refusal = phrase("badWeight", isolated(name), this.#terms.get(name));
      this.offer.textContent = number.validity.valid ? "" : refusal;
      if (!number.validity.valid) return;
      this.#terms.set(name, number.valueAsNumber);
      chip.classList.toggle("against", number.valueAsNumber < 0);
      this.changed();
    });
    remove.ariaLabel = phrase("remove", name);
    remove.addEventListener("click", () => {
      this.#terms.delete(name);
      chip.remove();
      this.offer.replaceChildren();
      this.input.focus();
      this.changed();
    });
    return chip;
  }
}
