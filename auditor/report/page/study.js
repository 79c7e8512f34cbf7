"use strict";
// A study's page is whole without this script, which folds long tables and cells, searches and copies.

const FIRST_ROWS = 12;
const LONG_CELL = 400;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function foldCell(text) {
  const button = element("button", { className: "more", textContent: "Show all" });
  button.onclick = () => (button.textContent = text.classList.toggle("folded") ? "Show all" : "Show less");
  text.classList.add("folded");
  text.after(button);
}

function makeSearchable(card) {
  const rows = [...card.querySelectorAll("tbody tr")];
  if (rows.length <= FIRST_ROWS) return;
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
  const search = element("input", { type: "search", placeholder: "Search this table", ariaLabel: "Search this table" });
  const tally = element("span", { className: "muted", role: "status" });
  const more = element("button", { className: "rest" });
  let most = FIRST_ROWS;

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let found = 0;
    rows.forEach((row, place) => {
      const matches = words.every((word) => texts[place].includes(word));
      found += matches;
      row.hidden = !matches || found > most;
    });
    tally.textContent = `${words.length ? `${found.toLocaleString("en")} of ` : ""}${rows.length.toLocaleString("en")} rows`;
    more.textContent = `Show all ${found.toLocaleString("en")} rows`;
    more.hidden = found <= most;
  }
  search.oninput = draw;
  more.onclick = () => { most = Infinity; draw(); };
  const bar = element("div", { className: "row" });
  bar.append(search, tally);
  card.querySelector(".scroll").before(bar);
  card.querySelector(".scroll").after(more);
  draw();
}

function offerPrompts(card) {
  const [choice, status, texts] = [card.querySelector("select"), card.querySelector("[role=status]"), card.querySelectorAll("textarea")];
  function show() {
    texts.forEach((text, place) => (text.hidden = place !== choice.selectedIndex));
    status.textContent = "";
  }
  choice.onchange = show;
  addEventListener("pageshow", show); // a reload can restore the choice
  card.querySelector("button").onclick = async () => {
    const text = texts[choice.selectedIndex];
    text.select();
    try {
      await navigator.clipboard.writeText(text.value);
      status.textContent = "Copied.";
    } catch {
      status.textContent = "The browser refused. The text is selected: copy it by hand.";
    }
  };
}

document.querySelectorAll(".listing").forEach(makeSearchable);
document.querySelectorAll("#prompts").forEach(offerPrompts);
for (const text of document.querySelectorAll("td > span")) if (text.textContent.length > LONG_CELL) foldCell(text);
