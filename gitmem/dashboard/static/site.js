// Search for an exported site. TEXTS has one entry for each row of the list, in the same order.
"use strict";

const STEP = 50;
const FILTERS = ["role", "tag", "env", "state"];

function startOfWord(word) {
  return new RegExp(`(?<![a-z0-9])${word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}`);
}

function enhance(form, list) {
  const entries = TEXTS.map((text, number) => ({ ...text, row: list.children[number] }));
  const more = document.getElementById("more");
  let shown = STEP;

  // As on the server: each word must begin a word, and a hit in the title comes first.
  function matching() {
    const words = form.elements.q.value.toLowerCase().split(/\s+/).filter(Boolean).map(startOfWord);
    const chosen = FILTERS.map((name) => [name, form.elements[name].value]).filter(([, it]) => it);
    const inTitle = (entry) => words.every((word) => word.test(entry.title));
    const found = entries.filter(
      (entry) =>
        chosen.every(([name, value]) => entry[name].includes(value)) &&
        words.every((word) => word.test(entry.title) || word.test(entry.body)),
    );
    return [...found.filter(inTitle), ...found.filter((entry) => !inTitle(entry))];
  }

  function show() {
    const found = matching();
    list.replaceChildren(...found.slice(0, shown).map((entry) => entry.row));
    list.hidden = !found.length;
    more.hidden = found.length <= shown;
    document.getElementById("nothing").hidden = found.length > 0;
    const noun = found.length === 1 ? "learning" : "learnings";
    document.getElementById("tally").textContent = `${found.length.toLocaleString("en")} ${noun}`;
  }

  for (const [name, value] of new URLSearchParams(location.search)) {
    if (name === "q" || FILTERS.includes(name)) form.elements[name].value = value;
  }
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    shown = STEP;
    show();
    const filled = [...new FormData(form)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(filled)}`);
  });
  more.addEventListener("click", () => {
    shown += STEP;
    show();
  });
  show();
}

if (TEXTS.length) enhance(document.querySelector("form"), document.getElementById("rows"));
