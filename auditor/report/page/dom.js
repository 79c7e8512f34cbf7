"use strict";
// Every string becomes a text node, so nothing in a benchmark can act as markup.

const report = JSON.parse(document.getElementById("data").textContent);
const unpacked = [];
const shared = (place) => (unpacked[place] ??= JSON.parse(report.shared[place]));

function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child !== false && child != null) element.append(child);
  return element;
}

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const figure = (value, places = 2) => (value == null ? "n/a" : value.toFixed(places));
const percent = (value) => (value == null ? "n/a" : `${(100 * value).toFixed(value > 0 && value < 0.01 ? 1 : 0)}%`);
const card = (title, ...children) => h("section.card", {}, h("h3", {}, title), children);
const terms = (pairs, style = "") => h("dl", {}, pairs.map(([term, text]) => [h("dt", {}, term), h(`dd${style}`, {}, text)]));
const tight = (text) => text.trim().replace(/\n\s*\n/g, "\n");
// A policy is Markdown. Its marks of emphasis are dropped; nothing in it is rendered.
const unstarred = (text) => text.replace(/\*\*(\S(?:.*?\S)?)\*\*/g, "$1");
const withCode = (text) => text.split(/`([^`]+)`/).map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));

// A quote matches whatever its case and punctuation, as it does when the audit verifies it.
function highlighted(text, quotes) {
  const spans = [];
  for (const piece of quotes.flatMap((quote) => quote.split(/\.{3}|…/))) {
    const words = piece.match(/[\p{L}\p{N}]+/gu)?.slice(0, 300);
    const hit = words && new RegExp(`(?<![\\p{L}\\p{N}])${words.join("[^\\p{L}\\p{N}]+")}`, "iu").exec(text);
    if (hit) spans.push([hit.index, hit.index + hit[0].length]);
  }
  const parts = [];
  let at = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (end <= at) continue;
    parts.push(text.slice(at, Math.max(start, at)), h("mark", {}, text.slice(Math.max(start, at), end)));
    at = end;
  }
  return [...parts, text.slice(at)];
}
