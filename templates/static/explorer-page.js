// What the explorer's scripts share: the page's wording and templates, and talking to the server.

export const $ = (id) => document.getElementById(id);
export const copyOf = (id) => $(id).content.firstElementChild.cloneNode(true);
export const phrase = (key, ...values) => $("words").dataset[key].replace(/\{(\d)\}/g, (_, n) => values[n]);
export const whole = (number) => number.toLocaleString(document.documentElement.lang);
export const signed = (score) => (score < 0 ? "−" : "+") + Math.abs(score).toFixed(1);

export const reader = () => ({ model: $("model").value });

// Keeps a right-to-left name from reordering the words around it.
export const isolated = (name) => `\u2068${name}\u2069`;

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function wordButton(word, clicked, title = "") {
  const button = Object.assign(element("button", word), { type: "button", dir: "auto", title });
  button.addEventListener("click", clicked);
  return button;
}

export function sentimentOf(text) {
  return text.predicted ? phrase("predicted", phrase(text.sentiment)) : phrase(text.sentiment);
}

export function debounced(action, milliseconds = 180) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, milliseconds);
  };
}

// Until the first texts are indexed, the bar has no value and only shows that work goes on.
function showProgress({ preparing, done }) {
  const [note, bar] = $("waiting").firstChild.children;
  const text = preparing ? phrase("preparing", isolated(preparing)) : "";
  if (note.textContent !== text) note.textContent = text;
  if (done) bar.value = done;
  else bar.removeAttribute("value");
}

// Each asker's problem stays in view until that same asker succeeds.
const problems = new Map();

// A function that fetches JSON. It gives null when a later call overtook it or when it failed, and shows why.
export function asker(failed = () => {}) {
  let latest = 0;
  return async function ask(address, options) {
    const turn = ++latest;
    let answer;
    do {
      answer = await fetch(address, { ...options, headers: { Prefer: "respond-async" } })
        .then((response) => response.json())
        .catch(() => ({ error: phrase("offline") }));
      if (turn !== latest) return null;
      showProgress(answer);
    } while (answer.preparing);
    problems.set(ask, answer.error);
    $("problem").textContent = [...new Set(problems.values())].filter(Boolean).join(" ");
    $("problem").hidden = !$("problem").textContent;
    if (answer.error) failed();
    return answer.error ? null : answer;
  };
}
