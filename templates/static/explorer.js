// The explorer's page. The address holds the query, so that a view can be bookmarked and Back works.

import { AxisEditor, axisLabel, isFeatureWord, offerFeatureWords } from "./explorer-axis.js";
import { ColumnFilters } from "./explorer-columns.js";
import {
  $, asker, copyOf, debounced, element, isolated, phrase, reader, sentimentOf, signed, whole, wordButton,
} from "./explorer-page.js";
import { Plot } from "./explorer-plot.js";

const SIMILAR_WORDS = 5;
const main = document.querySelector("main");
const boxes = [...$("sentiments").querySelectorAll("input")];
const [askTexts, askMethod, askReading] = [asker(showNothing), asker(showNothing), asker()];
const editor = (id) => new AxisEditor($(id), axisChanged, neighbourList);
const axes = { x: editor("axis-x"), y: editor("axis-y") };
const columns = new ColumnFilters($("columns"), changed);
const plot = new Plot($("plot"), $("tip"), { picked: chooseText, selected: selectArea });
let area = null;
let bars = [];
let chosen = false;

function query() {
  const values = new URLSearchParams(reader());
  for (const [key, axis] of Object.entries(axes)) {
    for (const [name, weight] of axis.terms) values.append(key, `${weight}*${name}`);
  }
  for (const box of boxes) if (!box.checked) values.append("without", box.value);
  if ($("containing").value) values.set("containing", $("containing").value);
  for (const filter of columns.filters) values.append("where", filter);
  if ($("order").value) values.set("lowest", 1);
  for (const edge of area ?? []) values.append("area", edge);
  return values;
}

// Gives the two feature words to start from, or nothing if the method does not open.
async function openMethod() {
  main.ariaBusy = "true";
  const method = await askMethod(`method?${new URLSearchParams(reader())}`);
  if (!method) return null;
  offerFeatureWords(method.words);
  $("weighed").textContent = method.sampled ? phrase("weighed", ...method.sampled.map(whole)) : "";
  columns.offerValues();
  return { x: method.start[0], y: method.start[1] };
}

async function restore() {
  const values = new URLSearchParams(location.hash.slice(1));
  const model = values.get("model") ?? $("model").querySelector("[selected]").value;
  if (![...$("model").options].some(({ value }) => value === model)) $("model").add(new Option(model, model));
  $("model").value = model;
  const start = await openMethod();
  if (!start) return;
  for (const [key, axis] of Object.entries(axes)) {
    const terms = values.getAll(key).map((term) => [term.slice(term.indexOf("*") + 1), parseFloat(term)]);
    axis.terms = values.has("model") ? terms : [[start[key], 1]];
  }
  for (const box of boxes) box.checked = !values.getAll("without").includes(box.value);
  columns.filters = values.getAll("where");
  $("containing").value = values.get("containing") ?? "";
  $("order").value = values.get("lowest") ?? "";
  area = values.has("area") ? values.getAll("area").map(Number) : null;
  load();
}

function changed() {
  if (location.hash !== `#${query()}`) history.pushState(null, "", `#${query()}`);
  load();
}

function selectArea(selected) {
  area = selected;
  changed();
}

function axisChanged() {
  selectArea(null);
}

// A refused query must not leave the results of an earlier one looking like its own.
function showNothing() {
  main.ariaBusy = "false";
  for (const id of ["download", "more", "empty"]) $(id).hidden = true;
  for (const id of ["texts", "mix", "count", "sampled"]) $(id).replaceChildren();
  plot.show([], ["", ""], null, phrase("refused"));
}

async function load() {
  main.ariaBusy = "true";
  const asked = String(query());
  const view = await askTexts(`view?${asked}`);
  if (asked === String(query())) main.ariaBusy = "false";
  if (!view) return;
  const ranked = axes.x.terms.length > 0;
  $("download").href = `selection.csv?${asked}`;
  $("download").hidden = !view.selected;
  $("unselect").hidden = !area;
  $("empty").hidden = !ranked || view.selected > 0;
  $("count").textContent = ranked ? phrase("count", whole(view.selected), whole(view.total)) : phrase("choose");
  const sampled = view.points.length > 0 && view.points.length < view.matching;
  $("sampled").textContent = sampled ? phrase("sampled", whole(view.points.length), whole(view.matching)) : "";
  const note = ranked && axes.y.terms.length ? $("empty").textContent : phrase("choose");
  plot.show(view.points, [axisLabel(axes.x.terms), axisLabel(axes.y.terms)], area, note);
  $("mix").replaceChildren(...view.mixes.flatMap((mix, n) => mixRow(mix, n < view.mixes.length - 1)));
  $("texts").replaceChildren();
  $("texts").parentElement.scrollTop = 0;
  const [first] = addTexts(view);
  // Until a text is chosen or typed, the bars follow the top of the ranking.
  if (first && !chosen) readText(view.texts[0], first);
}

function addTexts({ texts, selected }) {
  const rows = texts.map(textRow);
  $("texts").append(...rows);
  $("more").hidden = $("texts").children.length >= selected;
  return rows;
}

function textRow(text) {
  const row = copyOf("row");
  const [score, button, facts] = row.children;
  score.textContent = signed(text.x);
  Object.assign(button, { textContent: text.text, dir: text.direction });
  facts.firstChild.classList.add(text.sentiment);
  facts.lastChild.textContent = (boxes.length > 1 ? `${sentimentOf(text)} · ` : "") + `ID ${text.id}`;
  button.addEventListener("click", async () => {
    await chooseText(text, row);
    document.querySelector(".reading").scrollIntoView({ block: "nearest" });
  });
  for (const type of ["pointerenter", "focusin"]) row.addEventListener(type, () => plot.mark(text, false));
  for (const type of ["pointerleave", "focusout"]) row.addEventListener(type, () => plot.mark(null));
  return row;
}

function mixRow(mix, isFirst) {
  const total = mix.reduce((sum, [, count]) => sum + count, 0);
  const bar = element("dd");
  for (const [sentiment, count] of mix) {
    const share = `${Math.round((100 * count) / total)}%`;
    const part = element("span", count >= 0.12 * total ? share : "\u00a0", sentiment);
    const title = `${phrase(sentiment)} ${share}`;
    Object.assign(part, { role: "img", ariaLabel: title, title }).style.flex = `${count} 1 0`;
    bar.append(part);
  }
  return [element("dt", phrase(isFirst ? "first" : "all", whole(total))), bar];
}

function chooseText(text, row) {
  chosen = true;
  return readText(text, row);
}

// Long texts come cut short, so the server looks them up by row.
function readText(text, row) {
  $("texts").querySelector(".read")?.classList.remove("read");
  row?.classList.add("read");
  return read({ row: text.row });
}

// The words of one text must never stand under another, however slow its reading is.
function clearReading() {
  for (const id of ["bars", "neighbours", "unread"]) $(id).replaceChildren();
  $("similar").hidden = true;
}

async function read(what = { text: $("text").value }) {
  clearReading();
  const body = new URLSearchParams({ ...what, ...reader() });
  const reading = await askReading("reading", { method: "POST", body });
  if (!reading || ("text" in what && what.text !== $("text").value)) return;
  if ("row" in what) {
    if (document.activeElement === $("text")) return read(); // never overwrite what is being typed
    $("text").value = reading.text;
  }
  $("text").dir = reading.text.trim() ? reading.direction : "auto";
  const near = reading.neighbours;
  $("neighbours").replaceChildren(...(near.length ? neighbourList(reading.text.trim(), near) : []));
  bars = reading.bars;
  $("bars").replaceChildren(...bars.map(barRow));
  const unknown = reading.unknown.length ? phrase("unknownWords", reading.unknown.join(" · ")) : "";
  $("unread").textContent = bars.length || !reading.text.trim() ? unknown : phrase(reading.refused ? "onlyCorpus" : "unread");
  $("similar").hidden = !(bars[0]?.weight > 0);
}

function neighbourList(typed, words) {
  const show = (word) => {
    $("containing").value = word.includes(" ") ? `"${word}"` : word;
    changed();
  };
  const buttons = words.map((word) => wordButton(word, () => show(word), phrase("containing", word)));
  return [phrase("neighbours", isolated(typed)), ...buttons];
}

function barRow({ word, weight, drivers }) {
  const row = copyOf("bar");
  const [button, track, number, words] = row.children;
  Object.assign(button, { textContent: word, title: phrase("along", word) });
  button.addEventListener("click", () => rankAlong([[word, 1]]));
  track.firstChild.style.width = `${weight > 0 ? (100 * weight) / bars[0].weight : 0}%`;
  number.textContent = weight.toFixed(2);
  words.textContent = drivers.join(" · ");
  return row;
}

function rankAlong(terms) {
  chosen = true;
  axes.x.terms = terms;
  $("order").value = "";
  axisChanged();
  document.querySelector(".ranking").scrollIntoView({ block: "nearest" });
}

$("filters").addEventListener("submit", (event) => event.preventDefault());
$("containing").addEventListener("input", debounced(changed));
$("sentiments").addEventListener("change", changed);
$("order").addEventListener("change", changed);
$("unselect").addEventListener("click", () => {
  selectArea(null);
  $("order").focus();
});
$("model").addEventListener("change", async () => {
  clearReading();
  const start = await openMethod();
  if (!start) return;
  for (const [key, axis] of Object.entries(axes)) {
    if (!axis.terms.every(([name]) => isFeatureWord(name))) axis.terms = [[start[key], 1]];
  }
  axisChanged();
  read();
});
$("text").addEventListener("focus", () => (chosen = true));
$("text").addEventListener("input", clearReading);
$("text").addEventListener("input", debounced(read));
$("similar").addEventListener("click", () => {
  const strongest = bars.slice(0, SIMILAR_WORDS).filter(({ weight }) => weight > 0);
  rankAlong(strongest.map(({ word, weight }) => [word, +(weight / bars[0].weight).toFixed(1)]));
});
$("more").addEventListener("click", async () => {
  if (main.ariaBusy === "true") return;
  const page = await askTexts(`texts?${query()}&skip=${$("texts").children.length}`);
  if (page) addTexts(page)[0]?.querySelector("button").focus();
});
addEventListener("popstate", async () => {
  await restore();
  read();
});
restore();
