// Keys, the either-or of "None of these", and keeping ticks safe. Every page also works without this file.
"use strict";

const WAIT_MS = 20000;
const form = () => document.querySelector("form[data-keys]");
const boxes = () => [...document.querySelectorAll("fieldset:enabled input")];

// Unsent ticks outlive a reload and a visit to the previous answer.
function withDraft(action) {
  const item = document.querySelector("input[name=item]")?.value;
  if (!item || location.search === "?previous") return;
  try {
    action(sessionStorage, `${location.pathname} ${item}`);
  } catch {
    // A browser that blocks cookies blocks this storage too.
  }
}

function restoreDraft() {
  withDraft((store, key) => {
    const ticks = JSON.parse(store.getItem(key));
    if (ticks) boxes().forEach((box, n) => (box.checked = ticks[n]));
  });
}
restoreDraft();

document.addEventListener("change", ({ target }) => {
  const others = target.name === "none" ? "word" : "none";
  if (target.checked) for (const box of boxes()) if (box.name === others) box.checked = false;
  withDraft((store, key) => store.setItem(key, JSON.stringify(boxes().map((box) => box.checked))));
});

// An answer is sent in the background, so that a network cut leaves the page and its ticks in place.
let sending = false;
document.addEventListener("submit", async (event) => {
  const unsaved = event.target.querySelector(".unsaved");
  if (!unsaved) return;
  event.preventDefault();
  if (sending) return;
  sending = unsaved.hidden = true;
  const body = new URLSearchParams(new FormData(event.target));
  if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
  try {
    const response = await fetch(location.href, { method: "POST", body, signal: AbortSignal.timeout(WAIT_MS) });
    const next = new DOMParser().parseFromString(await response.text(), "text/html");
    // Anything else comes from a proxy whose server is down, or from a network's login page.
    if (response.status >= 500 || !next.querySelector("main.narrow")) throw new Error("not saved");
    withDraft((store, key) => store.removeItem(key));
    history.replaceState(null, "", response.url);
    // The last page sends its worker back to Prolific by a header, which only a real load obeys.
    if (response.headers.has("Refresh")) return location.reload();
    document.title = next.title;
    document.querySelector("main").replaceWith(next.querySelector("main"));
    restoreDraft();
    scrollTo(0, 0);
    // As after a real load, screen readers and the Tab key start from the top.
    Object.assign(document.querySelector("h1"), { tabIndex: -1 }).focus();
  } catch {
    unsaved.hidden = false;
    unsaved.scrollIntoView({ block: "nearest" });
  } finally {
    sending = false;
  }
});

document.addEventListener("keydown", (event) => {
  if (!form() || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter") {
    if (event.target.closest("a, button")) return;
    event.preventDefault();
    if (!event.repeat) form().querySelector("button.primary").click();
    return;
  }
  // By position, unless the key types a Latin letter: digits may need Shift, and other scripts have no N.
  const key = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : /^(?:Digit|Key)(.)$/.exec(event.code)?.[1];
  const box = boxes().find((input) => input.getAttribute("aria-keyshortcuts") === (key ?? event.key));
  if (box && !event.repeat) {
    event.preventDefault();
    box.click();
    // Screen readers announce the change, and Enter no longer goes to a link that had the focus.
    box.focus({ focusVisible: false });
  }
});
