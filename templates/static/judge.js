// Keys and the either-or of "None of these". Every page also works without this file.
"use strict";

// An item that came in reply to an answer reloads as a plain page, with no "send the form again?".
if (!document.querySelector("[role=alert], .retry")) history.replaceState(null, "", location.href);

const form = document.querySelector("form[data-keys]");

form?.addEventListener("change", ({ target }) => {
  if (!target.checked) return;
  const others = target.name === "none" ? "word" : "none";
  for (const box of form.querySelectorAll(`input[name=${others}]`)) box.checked = false;
});

document.addEventListener("keydown", (event) => {
  if (!form || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter") {
    if (event.target.closest("a, button")) return;
    event.preventDefault();
    if (!event.repeat) form.querySelector("button.primary").click();
    return;
  }
  // By position for digits, which need Shift on some layouts and are full-width under a Japanese IME.
  const key = /^Digit(\d)$/.exec(event.code)?.[1] ?? event.key.toUpperCase();
  const box = [...form.elements].find((input) => input.getAttribute("aria-keyshortcuts") === key);
  if (box && !event.repeat) {
    event.preventDefault();
    box.click();
    // Screen readers announce the change, and Enter no longer goes to a link that had the focus.
    box.focus({ focusVisible: false });
  }
});
