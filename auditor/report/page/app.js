// The header, the list of tasks, the address bar and the keyboard.

const PAGE = 150;
const tasks = report.tasks.toSorted((a, b) => b.risk - a.risk);
const state = { shown: tasks, drawn: 0, task: null, item: null };
const links = new Map();

// Tasks can share an id, which is itself a finding; the later ones are told apart by a number.
const byLink = new Map();
for (const task of report.tasks) {
  task.link = linkTo(task.id);
  for (let copy = 2; byLink.has(task.link); copy++) task.link = `${linkTo(task.id)}&copy=${copy}`;
  byLink.set(task.link, task);
}

function linkTo(id) {
  return `#task=${encodeURIComponent(id).replaceAll("'", "%27")}`;
}

function select(name, all, options) {
  // After a choice by mouse the keys go back to the review; a keyboard user keeps the focus.
  let byPointer = false;
  const events = {
    pointerdown: () => (byPointer = true),
    keydown: () => (byPointer = false),
    change: (event) => { filter(); if (byPointer) event.target.blur(); },
  };
  return h("select", { id: name, "aria-label": name, disabled: !options.length, ...events },
    h("option", { value: "" }, all), options.map((option) => h("option", { value: option }, option)));
}

const search = h("input", { id: "search", type: "search", placeholder: "Search ids, scenarios, findings  /", "aria-label": "Search", input: filter });
const filters = {
  severity: select("severity", "Any severity", ["flagged", "error", "warning", "note"]),
  check: select("check", "Any check", distinct(tasks.flatMap((task) => task.findings.map((place) => shared(place).check)))),
  split: select("split", "Any split", distinct(tasks.flatMap((task) => task.splits ?? []))),
  decision: select("decision", "Any decision", ["undecided", "confirmed", "dismissed"]),
};
const [list, tally, progress] = [h("div", { id: "list" }), h("p.muted", { id: "tally" }), h("span.muted.push", { id: "progress" })];
const detail = h("main.stack", { id: "task" });
const review = h("div", { id: "review" }, h("aside", {}, h("div.filters", {}, search, Object.values(filters), tally), list), detail);
const other = h("div.view");
const views = { tasks: "Tasks", policy: "Policy", ...(Object.keys(report.runs).length && { runs: "Runs" }), about: "Judges and the set" };
const tabs = Object.entries(views).map(([name, title]) => h("a", { href: `#${name}` }, title));

// The local judge's fit is no verdict on the outcome, and some of its counts rest on matched words.
const headlineJudge = report.judges.find((judge) => judge !== "local") ?? "local";
function qualifier(metric, judge = headlineJudge, estimates = report.estimates[judge]) {
  if (metric === "fit" && judge === "local") return " (traced only)";
  return estimates?.includes(metric) ? " (estimate)" : "";
}
const metricName = (metric) => metric + qualifier(metric);

function header() {
  const { metrics, summary } = report;
  const models = report.judges.filter((judge) => judge !== "local");
  const figures = [
    [figure(metrics.fit), metricName("fit")], [figure(metrics.policy), "policy"], [figure(metrics.complexity, 1), metricName("complexity")],
    [percent(metrics.coverage), metricName("coverage")], [String(summary.flagged), "flagged"], [percent(summary.do_nothing), "pass by doing nothing"],
  ];
  const gaps = Object.entries(summary.not_assessed).map(([metric, number]) => `${metric} on ${count(number, "task")}`);
  const rater = h("input", { id: "rater", size: 10, placeholder: "Your name", "aria-label": "Your name", value: decisions.name, input: () => decisions.rename(rater.value) });
  return h("header.stack", {},
    h("div.row", {}, h("h1", {}, report.source),
      h("span.muted", {}, `${count(summary.tasks, "task")} · judged by ${models.join(", ") || "local"} · ${report.policy.rule_pack ? `rules: ${report.policy.rule_pack}` : "no rule pack"}`),
      gaps.length > 0 && h("span.muted.push", {}, `Not assessed: ${gaps.join(", ")}`)),
    h("div.row.figures", {}, figures.map(([value, name]) => h("span", {}, h("b", {}, value), h("span.muted", {}, name)))),
    report.incomplete.slice(0, 3).map((reason) => h("p.banner", {}, `Incomplete: ${reason}`)),
    report.gaps.slice(0, 3).map((gap) => h("p.banner", {}, `Not checked: ${gap}`)),
    h("p.muted", { id: "scope" }, report.scope_lines.join(" ")),
    h("nav.row", {}, tabs, progress, rater, h("button", { id: "export", click: () => download() }, "Export decisions ", h("kbd", {}, "e"))));
}

function matches(task, words) {
  const { severity, check, split, decision } = filters;
  const level = severity.value === "flagged" ? "" : severity.value;
  const fitting = (finding) => (!level || finding.severity === level) && (!check.value || finding.check === check.value);
  if (words.length) task.text ??= [task.id, ...[...task.scenario, ...task.outcome].map((p) => shared(p)[1]), ...task.findings.map((p) => shared(p).message)].join(" ").toLowerCase();
  return (severity.value !== "flagged" || task.flagged)
    && (!(level || check.value) || task.findings.map(shared).some(fitting))
    && (!split.value || task.splits?.includes(split.value))
    && (!decision.value || decisions.status(task) === decision.value)
    && (!state.item || shared(task.items).includes(state.item))
    && words.every((word) => task.text.includes(word));
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const exact = (task) => task.id === search.value.trim();
  state.shown = tasks.filter((task) => matches(task, words)).sort((a, b) => exact(b) - exact(a));
  state.drawn = 0;
  links.clear();
  list.replaceChildren();
  drawUpTo(PAGE);
  const clear = () => { state.item = null; filter(); };
  tally.replaceChildren(`${state.shown.length.toLocaleString("en")} of ${count(tasks.length, "task")}, by risk`,
    ...(state.item ? [` · item ${state.item} `, h("button", { click: clear }, "Clear")] : []));
}

function listEntry(task) {
  const gravest = task.findings.map(shared).find((finding) => finding.severity !== "note");
  const gaps = Object.keys(task.not_assessed).join(", ");
  const quiet = gaps ? `Not assessed: ${gaps}` : "No errors or warnings";
  const status = decisions.status(task);
  const entry = h("a", { href: task.link, title: task.id, "aria-current": task === state.task && "true" },
    h("b", {}, /^\d+$/.test(task.id) ? `Task ${task.id}` : task.id),
    h(status === "confirmed" ? "span.error" : "span.good", {}, status === "undecided" ? "" : status),
    h(`span.risk.${task.flagged ? gravest?.severity ?? "warning" : "muted"}`, { title: "Risk" }, figure(task.risk)),
    h("small.muted", {}, gravest ? `${gravest.check}: ${gravest.message}` : quiet));
  links.set(task, entry);
  return entry;
}

// Only what can be seen is drawn, so that thousands of tasks filter at once.
function drawUpTo(end) {
  list.querySelector("button")?.remove();
  for (const task of state.shown.slice(state.drawn, end)) list.append(listEntry(task));
  state.drawn = Math.max(state.drawn, Math.min(end, state.shown.length));
  if (state.drawn < state.shown.length) list.append(h("button", { click: () => drawUpTo(state.drawn + PAGE) }, "Show more"));
}

function open(task) {
  const previous = state.task;
  state.task = task;
  drawUpTo(state.shown.indexOf(task) + 1);
  for (const changed of [previous, task]) links.get(changed)?.replaceWith(listEntry(changed));
  links.get(task)?.scrollIntoView({ block: "nearest" });
  const [decision, status] = [decisions.entries(task).find((entry) => entry.broken !== null), decisions.status(task)];
  const reason = h("input", { id: "reason", placeholder: "Reason, then Enter to dismiss", "aria-label": "Reason", value: decision?.reason, required: true,
    keydown: (event) => event.key === "Enter" && !event.isComposing && dismiss() });
  const button = (id, title, key, click) => h("button", { id, click }, `${title} `, h("kbd", {}, key));
  const scores = Object.entries(task.scores).map(([metric, score]) => `${metric}${qualifier(metric, headlineJudge, task.estimates ?? [])} ${score ?? "n/a"}`);
  detail.replaceChildren(...h("div", {},
    h("div.row", {}, h("a", { id: "back", href: "#tasks" }, "‹ Tasks"), h("h2", {}, `Task ${task.id}`),
      decision && h({ confirmed: "b.error", dismissed: "b.good", undecided: "b.warning" }[status], { id: "status" },
        status === "undecided" ? "new findings since its dismissal" : status),
      h("span.muted", {}, [`risk ${figure(task.risk)}`, ...scores, ...(task.splits ?? [])].join(" · "))),
    h("div.row.actions", {}, button("confirm", "Confirm", "c", () => decide(true)), button("dismiss", "Dismiss", "d", dismiss), reason,
      decision && button("undo", "Undo", "u", undo), button("previous", "Previous", "k", () => step(-1)), button("next", "Next", "j", () => step(1))),
    taskBody(task)).children);
  detail.scrollTop = 0;
  for (const pane of detail.querySelectorAll(".panes > .card")) {
    pane.scrollTop = Math.max(0, (pane.querySelector("mark, .cited")?.offsetTop ?? 0) - pane.clientHeight / 2);
  }
  showProgress();
}

function showProgress() {
  const done = tasks.filter((task) => decisions.status(task) !== "undecided").length;
  progress.textContent = store.unsaved.size ? "This browser cannot store decisions: export before you leave." : `${done} decided`;
}

function step(by) {
  const next = state.shown[state.shown.indexOf(state.task) + by];
  if (!next) return;
  history.replaceState(null, "", next.link);
  route();
}

function decide(broken) {
  decisions.decide([state.task], broken, document.getElementById("reason").value.trim());
  if (broken !== null) step(1);
}

function undo() {
  const task = decisions.undo();
  if (task) open(task);
}

function dismiss() {
  const reason = document.getElementById("reason");
  if (reason.value.trim()) decide(false);
  else reason.focus();
}

function route() {
  const address = new URLSearchParams(location.hash.slice(1));
  const view = Object.keys(views).find((name) => address.has(name)) ?? "tasks";
  tabs.forEach((tab) => (tab.hash === `#${view}` ? tab.setAttribute("aria-current", "page") : tab.removeAttribute("aria-current")));
  [review.hidden, other.hidden] = [view !== "tasks", view === "tasks"];
  if (view !== "tasks") {
    other.replaceChildren(h("main.reading", {}, { policy: policyView, runs: runsView, about: aboutView }[view]()));
    other.scrollTop = 0;
    return;
  }
  if (address.has("item")) {
    state.item = address.get("item");
    state.task = null;
    filter();
  }
  const asked = byLink.get(location.hash) ?? byLink.get(linkTo(address.get("task") ?? ""));
  review.classList.toggle("open", Boolean(asked));
  open(asked ?? state.task ?? state.shown[0] ?? tasks[0]);
  if (asked) detail.scrollIntoView(); // on a narrow window the whole page scrolls
}

const keys = {
  j: () => step(1), n: () => step(1), k: () => step(-1), c: () => decide(true), d: dismiss, u: undo,
  e: () => download(), "/": () => search.focus(),
};
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (typing && (event.key === "Escape" || (event.key === "Enter" && event.target === search))) {
    event.target.blur();
    if (event.key === "Enter" && state.shown.length) location.hash = state.shown[0].link;
  }
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(keys, event.key)) return;
  // Nothing is decided unseen: not a task that is out of sight, nor a run of them under a held key.
  if ("cdu".includes(event.key) && (event.repeat || !detail.offsetParent)) return;
  if (review.hidden && event.key !== "e") return;
  event.preventDefault();
  keys[event.key]();
});
list.addEventListener("scroll", () => list.scrollTop + 2 * list.clientHeight > list.scrollHeight && drawUpTo(state.drawn + PAGE));
addEventListener("hashchange", route);

decisions.changed = () => {
  const { scrollTop } = detail;
  open(state.task);
  detail.scrollTop = scrollTop;
};
document.body.className = "app";
document.body.append(header(), review, other);
filter();
showProgress();
route();
