// The editor of one axis: feature words, each with a weight.

import { $, asker, copyOf, element, phrase, reader } from "./explorer-page.js";

const folded = (name) => name.normalize("NFKC").trim().toLowerCase();
const featureWords = new Map([...$("feature-words").options].map(({ value }) => [folded(value), value]));

export function axisLabel(terms) {
  const parts = terms.map(([name, weight]) => {
    const size = Math.abs(weight);
    return `${weight < 0 ? "−" : "+"} ${size === 1 ? "" : `${size} × `}${name}`;
  });
  return parts.join(" ").replace(/^\+ /, "");
}

export class AxisEditor {
  #terms = new Map();
  #ask = asker();

  constructor(form, changed) {
    Object.assign(this, { changed, start: form.dataset.start });
    this.list = form.querySelector("ul");
    this.input = form.querySelector("input");
    this.offer = form.querySelector(".offer");
    form.addEventListener("submit", (event) => event.preventDefault());
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) this.#addTyped();
    });
    this.input.addEventListener("input", (event) => {
      const picked = !event.inputType || event.inputType === "insertReplacementText";
      if (picked && featureWords.has(folded(this.input.value))) this.#addTyped();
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

  async #addTyped() {
    const [, minus, typed] = this.input.value.normalize("NFKC").match(/^\s*([-−]?)(.*)/);
    const weight = minus ? -1 : 1;
    if (featureWords.has(folded(typed))) return this.#add(featureWords.get(folded(typed)), weight);
    if (!typed.trim()) return;
    const near = await this.#ask(`nearest?${new URLSearchParams({ word: typed, ...reader() })}`);
    if (!near) return;
    const buttons = near.words.map((name) => {
      const button = Object.assign(element("button", name), { type: "button" });
      button.addEventListener("click", () => this.#add(name, weight));
      return button;
    });
    this.offer.replaceChildren(phrase(buttons.length ? "nearest" : "unknown", typed), ...buttons);
  }

  #add(name, weight) {
    this.terms = this.#terms.set(name, weight);
    this.input.value = "";
    this.input.focus();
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
      if (!number.validity.valid) return;
      this.#terms.set(name, number.valueAsNumber);
      chip.classList.toggle("against", number.valueAsNumber < 0);
      this.changed();
    });
    remove.ariaLabel = phrase("remove", name);
    remove.addEventListener("click", () => {
      this.#terms.delete(name);
      chip.remove();
      this.input.focus();
      this.changed();
    });
    return chip;
  }
}
