// Filters on the other columns of the corpus's file. Each is a string such as "brand=Acme".

import { $, asker, copyOf, debounced, phrase, reader, whole } from "./explorer-page.js";

export class ColumnFilters {
  #filters = new Set();
  #ask = asker();

  constructor(form, changed) {
    Object.assign(this, { changed, form, list: form.querySelector("ul") });
    const offerSoon = debounced(() => this.offerValues());
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#addTyped();
    });
    $("column").addEventListener("change", () => this.offerValues());
    $("value").addEventListener("input", (event) => {
      const picked = !event.inputType || event.inputType === "insertReplacementText";
      if (picked) this.#addTyped();
      else offerSoon();
    });
  }

  get filters() {
    return [...this.#filters];
  }

  set filters(filters) {
    this.#filters = new Set(filters);
    this.list.replaceChildren(...this.filters.map((filter) => this.#chip(filter)));
  }

  async offerValues() {
    if (this.form.hidden) return;
    const asked = new URLSearchParams({ column: $("column").value, typed: $("value").value, ...reader() });
    const answer = await this.#ask(`values?${asked}`);
    if (!answer) return;
    const { values, total } = answer;
    $("values").replaceChildren(...values.map(([value, count]) => new Option(`${value} (${whole(count)})`, value)));
    $("unlisted").textContent = total > values.length ? phrase("unlisted", whole(values.length), whole(total)) : "";
  }

  #addTyped() {
    if (!$("value").value.trim()) return;
    this.filters = [...this.#filters, `${$("column").value}=${$("value").value.trim()}`];
    $("value").value = "";
    this.offerValues();
    this.changed();
  }

  #chip(filter) {
    const chip = copyOf("filter");
    const [label, remove] = chip.children;
    label.textContent = filter.replace("=", ": ");
    remove.ariaLabel = phrase("remove", label.textContent);
    remove.addEventListener("click", () => {
      this.filters = this.filters.filter((other) => other !== filter);
      $("value").focus();
      this.changed();
    });
    return chip;
  }
}
